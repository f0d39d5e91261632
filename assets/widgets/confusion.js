// A confusion matrix: true classes down, predicted ones across.

import { classColour, css } from "../core/colours.js";
import { el } from "../core/dom.js";
import { key } from "./legend.js";

const MOST_ROOMY = 3; // classes, up to which the columns are named and zeros are written

export class Confusion {
  element = el("table.gv-confusion", { "aria-label": "Confusion matrix" });

  /** @param {(truth: number, guess: number) => void} chosen called on a click in a cell */
  constructor(chosen) {
    // On the table, and on the press: cells are replaced several times a second in training.
    this.element.addEventListener("pointerdown", ({ target }) => {
      if (target.dataset.truth) chosen(Number(target.dataset.truth), Number(target.dataset.guess));
    });
  }

  /** `counts` is flat, by true and then predicted class, over the class indices in `classes`. */
  draw(counts, classes, names) {
    const swatch = (index, text) => key("disc", text, css(classColour(index)));
    const indices = Array.from(classes);
    const roomy = indices.length <= MOST_ROOMY;
    this.element.classList.toggle("gv-roomy", roomy);
    const heads = indices.map((c) =>
      el("th", { scope: "col", title: names[c] }, swatch(c, roomy && el("span", names[c]))),
    );
    const rows = indices.map((truth, i) => {
      const line = counts.subarray(i * indices.length, (i + 1) * indices.length);
      const total = line.reduce((sum, count) => sum + count, 0) || 1;
      const cells = indices.map((guess, j) => {
        const tint = `${Math.round(36 * Math.sqrt(line[j] / total))}%`;
        const attributes = {
          title: `${line[j]} of ${names[truth]} taken for ${names[guess]}`,
          style: { background: `color-mix(in srgb, currentColor ${tint}, transparent)` },
          "data-truth": truth,
          "data-guess": guess,
        };
        const count = line[j] || roomy ? String(line[j]) : "";
        return el(truth === guess ? "td.gv-right" : "td", attributes, count);
      });
      const head = el(
        "th",
        { scope: "row", title: names[truth] },
        swatch(truth, el("span", names[truth])),
      );
      return el("tr", head, cells);
    });
    const corner = el("th", { scope: "col" }, "true ↓ predicted →");
    this.element.replaceChildren(el("tr", corner, heads), ...rows);
  }
}
