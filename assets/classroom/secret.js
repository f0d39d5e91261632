// @ts-check
// Takes the secret out of the address bar before anything is drawn. lecturer.js trades it for a
// cookie. It stands after a #, so it is in no request line, and so in no proxy's log.

(() => {
  function take() {
    if (!location.hash) return;
    document.documentElement.dataset.secret = location.hash.slice(1);
    history.replaceState(null, "", location.pathname);
  }

  take();
  addEventListener("hashchange", take);
})();
