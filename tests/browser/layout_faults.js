// What is wrong with the layout of the app's page, in words.
(() => {
  const shown = (selector) =>
    [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility());
  const box = (element) => element.getBoundingClientRect();
  const faults = (words, selector, isWrong) =>
    shown(selector)
      .filter(isWrong)
      .map((one) => `${words}: ${one.textContent.slice(0, 40)}`);
  const holders = '[data-testid="stMain"], .st-key-toolbar, [role="radiogroup"], .gv-panel';
  return [
    ...faults("More than one row", ".st-key-toolbar", (bar) => bar.offsetHeight > 65),
    ...faults("Too low", ".gv-view", (view) => box(view).top > 0.45 * innerHeight),
    ...faults("Squeezed", ".gv-frame", (chart) => chart.clientHeight < 100),
    ...faults(
      "Too wide",
      `${holders}, .gv-fill, .gv-step td`,
      (one) => one.scrollWidth > one.clientWidth + 1,
    ),
  ];
})();
