// @ts-check
// Gives the glossary's symbols their colours and meanings in the maths of Streamlit's Markdown.

import { define } from "./symbols.js";
import { symbolOf } from "./terms.js";

/** @type {Record<string, string>} */
const ACCENTS = { "^": "\u0302", "~": "\u0303", ˉ: "\u0304" };

/** As the glossary spells it. @param {Element} letter one of KaTeX's */
function nameOf(letter) {
  const accent = letter.closest(".accent")?.querySelector(".accent-body")?.textContent ?? "";
  const next = letter.nextElementSibling;
  const primed = next?.matches(".msupsub") && next.textContent?.includes("′") ? "′" : "";
  const name = `${letter.textContent}${ACCENTS[accent] ?? ""}${primed}`;
  return name.replace("∥", "‖").normalize("NFC");
}

/** @param {Element} maths */
function mark(maths) {
  const seen = new Set();
  for (const letter of maths.querySelectorAll(".mord:not(.mathit, :has(*)), .mrel")) {
    const defined = symbolOf(nameOf(letter));
    if (defined) define(letter, defined, !seen.has(defined));
    seen.add(defined);
  }
}

export function explainInlineMaths() {
  const all = document.getElementsByClassName("katex-html");
  new MutationObserver(() => {
    for (const maths of all) if (!maths.querySelector(".gv-symbol")) mark(maths);
  }).observe(document.body, { childList: true, subtree: true });
}
