// @ts-check
// The card that says what is pointed at, and writes out its arithmetic.

import { button, el, iconButton } from "../core/dom.js";
import { setWords } from "../glossary/terms.js";
import { keyOf } from "./diagram.js";

/** @typedef {import("./writing.js").Token} Token */

const PAGES = { inspect: "Inspect", embeddings: "Embeddings", spectral: "Spectral" };

export class AccountCard {
  /**
   * @param {object} actions
   * @param {(by: number) => void} actions.walk to the next stage, or the one before
   * @param {(change: (value: number) => number) => void} actions.edit the chosen feature
   * @param {(page: string) => void} actions.open
   * @param {() => void} actions.centre
   */
  constructor({ walk, edit, open, centre }) {
    this.title = el("h4");
    this.words = el("p.gv-meaning");
    this.sum = el("div.gv-sum");
    this.remark = el("p.gv-note.gv-remark");
    this.count = el("span.gv-note");
    const onchange = () => edit(() => this.input.valueAsNumber);
    this.input = el("input", {
      type: "number",
      step: "any",
      min: -99,
      max: 99,
      "aria-label": "Feature",
      onchange,
    });
    const by = (/** @type {number} */ step) => () => edit((value) => value + step);
    this.editor = el(
      "div.gv-picker.gv-needs-python",
      "Change it:",
      button("− 1", by(-1)),
      this.input,
      button("+ 1", by(1)),
    );
    this.centre = button("Centre on this node", centre);
    const links = Object.entries(PAGES).map(([page, name]) => button(name, () => open(page)));
    for (const link of links) link.classList.add("gv-needs-python");
    this.onwards = el(
      "footer",
      this.centre,
      el("span.gv-note.gv-needs-python", "Look closer:"),
      links,
    );
    const next = button("Next step", () => walk(1));
    next.classList.add("gv-next");
    const steps = el(
      "div.gv-controls",
      this.count,
      iconButton("Previous step", "M15 6l-6 6 6 6", () => walk(-1)),
      next,
    );
    this.said = el(
      "div.gv-said",
      this.words,
      el("div.gv-worked", this.sum, this.editor),
      this.remark,
    );
    this.element = el(
      "section.gv-pane.gv-account",
      el("header", this.title, steps),
      this.said,
      this.onwards,
    );
  }

  /**
   * @param {import("./explain.js").Explanation} shown
   * @param {{place: string, feature: ?number, movable: boolean}} state
   */
  draw({ title, words, sum, remark }, { place, feature, movable }) {
    setWords(this.title, title);
    setWords(this.words, words);
    this.remark.textContent = remark ?? "";
    this.count.textContent = place;
    this.sum.replaceChildren(...terms(sum).map((term) => el("span.gv-term", term.map(written))));
    this.sum.classList.toggle("gv-long", this.sum.textContent.length > 75);
    this.editor.hidden = feature === null;
    this.centre.hidden = !movable;
    if (feature !== null && document.activeElement !== this.input)
      this.input.value = Number(feature.toFixed(3));
  }
}

/** A line may break only between terms. @param {Token[]} sum */
function terms(sum) {
  const /** @type {Token[][]} */ found = [];
  for (const [i, token] of sum.entries()) {
    const starts = typeof token === "string" && ["+", "/", "=", "≈", "→"].includes(token);
    if (!i || starts || sum[i - 1] === ",") found.push([]);
    found[found.length - 1].push(token);
  }
  return found;
}

/** @param {Token} token */
function written(token) {
  if (typeof token === "string") return el("span", token);
  const { text, role, label, cell } = token;
  const from = { "data-of": cell && keyOf(cell) };
  return el(`span.gv-figure.gv-role-${role}`, from, el("b", text), label && el("small", label));
}
