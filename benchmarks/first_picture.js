// @ts-check
// Notes when a published page has painted its first picture, and all that it had fetched by then.

const firstPicture = new Promise((resolve, reject) => {
  setTimeout(() => reject(new Error(`${location.href} drew no picture in a minute.`)), 60_000);
  new MutationObserver((_, observer) => {
    if (!document.querySelector('.site-picture[aria-busy="false"] .gv-panel')) return;
    observer.disconnect();
    const loads = ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type));
    const bytes = loads.reduce((sum, /** @type {any} */ load) => sum + load.transferSize, 0);
    // The second frame begins once the first has been painted.
    requestAnimationFrame(() =>
      requestAnimationFrame(() => resolve({ bytes, milliseconds: performance.now() })),
    );
  }).observe(document, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
});

firstPicture.catch(() => {}); // only whoever waits for it hears of that
Object.assign(window, { firstPicture });
