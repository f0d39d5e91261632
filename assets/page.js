// @ts-check
// Runs on every page before Streamlit does, and mends what Streamlit has no setting for.

(() => {
  /** These change with every edit or drag, and Back should not have to undo each. */
  const PASSING =
    "graph epoch pause item node sentence colour pins sweep filter signal edits".split(" ");

  /** Streamlit empties the query first, and then changes the page. Back must not stop between. */
  let leaving = false;

  /** @type {(from: URL, to: URL) => boolean} */
  function isAnotherView(from, to) {
    const [old, now] = [from.searchParams, to.searchParams];
    if (from.pathname.endsWith("/lessons") && old.has("lesson")) return false; // it only leads on
    if (from.pathname !== to.pathname) return !leaving || from.search !== to.search;
    if (!old.has("seed")) return false; // a short link is being spelled out
    if (!to.search) return true; // or the next page's query would be written over this one's
    if (["view", "lesson", "step"].some((key) => old.get(key) !== now.get(key))) return true;
    if (now.get("data") === "mine" && now.get("graph") !== old.get("graph")) return false;
    return [...old].some(([key, was]) => !PASSING.includes(key) && (now.get(key) ?? was) !== was);
  }

  const push = history.pushState.bind(history);
  history.pushState = (state, title, address) => {
    const [from, to] = [new URL(location.href), new URL(address ?? "", location.href)];
    const another = isAnotherView(from, to);
    if (another) push(state, title, address);
    else history.replaceState(state, title, address);
    leaving = from.pathname === to.pathname && (another ? !to.search : leaving);
  };

  // The navigation does not say which page of a group is open. assets/styles/app/1-page.css does.
  new MutationObserver(() => {
    const [name] = document.title.split(" · ");
    document.documentElement.style.setProperty("--gv-page", JSON.stringify(name));
  }).observe(document.head, { childList: true, subtree: true, characterData: true });

  /** @type {(selector: string) => ?HTMLElement} */
  const inToolbar = (selector) => document.querySelector(`.st-key-toolbar ${selector}`);

  // A button of the toolbar that has no room for its word says it on hover.
  addEventListener("pointerover", ({ target }) => {
    if (!(target instanceof Element)) return;
    const button = target.closest(".st-key-toolbar :is(button, a)");
    const word = button?.querySelector('[data-testid="stMarkdownContainer"]');
    if (word) button?.setAttribute("title", word.clientWidth ? "" : (word.textContent ?? ""));
  });

  // A panel that fills the screen hides the toolbar. If it has no player, a clicker works that.
  addEventListener("gv-clicker", (event) => {
    const by = /** @type {CustomEvent<number>} */ (event).detail;
    const slider = /** @type {?HTMLInputElement} */ (inToolbar('input[type="range"]'));
    if (!by) inToolbar(".st-key-play button")?.click();
    else if (by > 0 && slider?.value === slider?.max) inToolbar(".st-key-step button")?.click();
    else {
      const key = { key: by > 0 ? "ArrowRight" : "ArrowLeft", bubbles: true };
      for (const type of ["keydown", "keyup"]) slider?.dispatchEvent(new KeyboardEvent(type, key));
    }
  });

  addEventListener("gv-project", () => {
    const copyStatus = () => {
      const panel = /** @type {?HTMLElement} */ (document.querySelector(".gv-projected"));
      const status = inToolbar(".st-key-epoch-place p")?.textContent ?? "";
      panel?.style.setProperty("--gv-status", JSON.stringify(status));
      if (panel) setTimeout(copyStatus, 200);
    };
    copyStatus();
  });

  /** @param {string} text */
  async function writeText(text) {
    /** @param {ClipboardEvent} event */
    const fill = (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", fill, true);
    getSelection()?.selectAllChildren(document.body); // Safari copies only with a selection
    const copied = document.execCommand("copy");
    getSelection()?.removeAllRanges();
    document.removeEventListener("copy", fill, true);
    if (!copied) throw new Error("The browser refused to copy.");
  }

  // On plain http, as in a classroom, browsers leave out what the copy buttons use.
  if (!navigator.clipboard) Object.defineProperty(navigator, "clipboard", { value: { writeText } });
})();
