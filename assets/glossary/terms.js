// @ts-check
// The glossary's terms, which every page carries: see gnnviz/figures/glossary.py.

/** @typedef {{name: string, meaning: string, everyday: boolean}} Term */

/** @typedef {import("./symbols.js").Defined} Defined */

/** @type {{pattern: RegExp, terms: Map<string, Term>, symbols: Defined[]} | undefined} */
let glossary;

/** @param {string} words */
const keyOf = (words) => words.toLowerCase().replaceAll(" ", "-");

function read() {
  const text = document.getElementById("gv-glossary")?.textContent;
  /** @type {{pattern: string, terms: [string[], string, boolean][], symbols?: Defined[]}} */
  const { pattern, terms, symbols = [] } = text ? JSON.parse(text) : { pattern: "(?!)", terms: [] };
  const entries = terms.flatMap(([spellings, meaning, everyday]) =>
    spellings.map((name) => /** @type {const} */ ([keyOf(name), { name, meaning, everyday }])),
  );
  return { pattern: new RegExp(pattern, "gi"), terms: new Map(entries), symbols };
}

/** @param {string} words */
export function termOf(words) {
  glossary ??= read();
  return glossary.terms.get(keyOf(words));
}

/** @param {string} name */
export function symbolOf(name) {
  glossary ??= read();
  return glossary.symbols.find(([known]) => known === name);
}

/** The text, with the first mention of each term marked. @param {string} text */
export function withTerms(text) {
  glossary ??= read();
  /** @type {(string | HTMLElement)[]} */
  const parts = [];
  const seen = new Set();
  let end = 0;
  for (const { 0: words, 1: spelling, index } of text.matchAll(glossary.pattern)) {
    const term = termOf(spelling);
    if (!term || term.everyday || seen.has(term.meaning)) continue;
    seen.add(term.meaning);
    const mark = Object.assign(document.createElement("span"), { textContent: words, tabIndex: 0 });
    mark.className = "gv-defined";
    mark.dataset.term = spelling;
    parts.push(text.slice(end, index), mark);
    end = index + words.length;
  }
  return [...parts, text.slice(end)];
}

/** Leaves the same text alone, so that a term keeps the focus. @param {Element} element @param {?string} [text] */
export function setWords(element, text) {
  if (element.textContent !== text) element.replaceChildren(...withTerms(text ?? ""));
}
