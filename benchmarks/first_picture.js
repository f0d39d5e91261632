// @ts-check
// Notes when a published page has painted its first picture, and all that it had fetched by then.

new MutationObserver((_, observer) => {
  if (!document.querySelector('.site-picture[aria-busy="false"] .gv-panel')) return;
  observer.disconnect();
  const entries = ["navigation", "resource"].flatMap((type) => performance.getEntriesByType(type));
  const bytes = entries.reduce((sum, /** @type {any} */ entry) => sum + entry.transferSize, 0);
  // The second frame begins once the first has been painted.
  requestAnimationFrame(() =>
    requestAnimationFrame(() =>
      Object.assign(window, { firstPicture: { bytes, milliseconds: performance.now() } }),
    ),
  );
}).observe(document, { subtree: true, childList: true, attributeFilter: ["aria-busy"] });
