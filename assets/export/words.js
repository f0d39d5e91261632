// @ts-check
// What the app says above a view, read from the page so that a saved one says the same.

/** @param {string} selector */
const texts = (selector) =>
  Array.from(document.querySelectorAll(selector), (element) =>
    (element instanceof HTMLInputElement ? element.value : element.textContent).trim(),
  ).filter(Boolean);

const EXPLANATION = ":is(.st-key-explanation, .st-key-tabs) [data-testid=stMarkdown]";

export function wordsOnPage() {
  const chosen = texts(".st-key-toolbar [role=combobox]");
  return {
    title: [document.title.replace(/ · gnnviz$/, ""), ...chosen].join(" · "),
    summary: texts(".st-key-epoch-place p")[0] ?? "",
    caption: texts(`${EXPLANATION} p`).join(" "),
    equation: document.querySelector(".gv-equation"),
  };
}
