// @ts-check
// The graph at full size, which can be edited, and flipped to its adjacency matrix.

import { classColour, css } from "../core/colours.js";
import { button, el } from "../core/dom.js";
import { rounded } from "./diagram.js";
import { Picture } from "./picture.js";

/** @typedef {import("./diagram.js").Diagram} Diagram */

const MOST_CLASSES = 3; // in the legend

export class GraphPanel {
  flipped = false;
  editing = false;
  /** @type {?number} the first end of an edge that is being edited */
  held = null;
  /** @type {?Picture} */
  #picture = null;
  /** @type {HTMLElement[]} */
  #entries = [];

  /** @param {() => void} redraw @param {(from: number, to: number) => void} toggle an edge */
  constructor(redraw, toggle) {
    this.toggle = toggle;
    this.flip = button("Matrix", () => {
      this.flipped = !this.flipped;
      redraw();
    });
    this.edit = button("Edit edges", () => {
      [this.editing, this.held] = [!this.editing, null];
      redraw();
    });
    this.edit.classList.add("gv-needs-python");
    this.matrix = el("div.gv-adjacency", { role: "group", "aria-label": "Adjacency matrix" });
    this.drawing = el("div.gv-full-size");
    this.legend = el("p.gv-note");
    const side = el("div.gv-beside", this.flip, this.edit, this.legend);
    this.element = el("section.gv-pane.gv-graph-card", this.drawing, this.matrix, side);
  }

  /** @param {Diagram} d */
  build(d) {
    this.#picture = new Picture(d, null);
    this.drawing.replaceChildren(this.#picture.element);
    this.edit.hidden = !d.data.editable;
    const marks = () => d.rows.map((row) => el("b", { "data-node": row }, d.marks[row]));
    const heads = marks();
    this.#entries = d.rows.flatMap((to) =>
      d.rows.map((from) => {
        const onclick = () => this.editing && from !== to && this.toggle(from, to);
        return el("span", { onclick, "data-from": from, "data-to": to });
      }),
    );
    const count = d.rows.length;
    const rows = d.rows.flatMap((to) => [
      heads[to],
      ...this.#entries.slice(to * count, (to + 1) * count),
    ]);
    this.matrix.style.gridTemplate = `repeat(${count + 1}, 1fr) / repeat(${count + 1}, 1fr)`;
    this.matrix.replaceChildren(el("i"), ...marks(), ...rows);
  }

  /** A click on a node while editing. @param {number} row */
  hold(row) {
    const first = this.held;
    this.held = first === null ? row : null;
    if (first !== null && first !== row) this.toggle(first, row);
  }

  /** @param {Diagram} d @param {import("./explain.js").Explanation} shown */
  draw(d, { sent, node, field }) {
    const messages = sent.flatMap((each) => each.messages);
    const lit = this.editing ? this.held : node;
    this.#picture?.draw(d);
    this.#picture?.light(
      this.editing ? [] : messages,
      new Set(lit === null || lit === undefined ? [] : [lit]),
      this.editing ? null : field?.[0],
    );
    [this.drawing.hidden, this.matrix.hidden] = [this.flipped, !this.flipped];
    [this.flip.ariaPressed, this.edit.ariaPressed] = [`${this.flipped}`, `${this.editing}`];
    this.element.classList.toggle("gv-editing", this.editing);
    const { how, senders, factors } = d.stages[1] ?? {};
    const scaled = !this.editing && (how === "mean" || how === "gcn");
    /** @type {(from: number, to: number) => boolean} */
    const joins = (from, to) =>
      d.data.edges.some(
        (/** @type {number[]} */ [a, b]) =>
          (a === from && b === to) || (!d.data.directed && a === to && b === from),
      );
    for (const entry of this.flipped ? this.#entries : []) {
      const [from, to] = [Number(entry.dataset.from), Number(entry.dataset.to)];
      const value = scaled
        ? (factors[to][senders[to].indexOf(from)] ?? 0)
        : +(joins(from, to) || (d.plain && !this.editing && from === to));
      entry.textContent = rounded(value).replace(/^0\./, ".");
      entry.classList.toggle("gv-joined", value > 0);
      entry.classList.toggle(
        "gv-used",
        messages.some((m) => m.from === from && m.to === to),
      );
    }
    this.legend.replaceChildren(...this.#words(d, scaled));
  }

  /** @param {Diagram} d @param {boolean} scaled */
  #words(d, scaled) {
    if (this.editing)
      return [`Choose ${this.flipped ? "an entry" : "two nodes"} to add or remove an edge.`];
    if (this.flipped)
      return [
        scaled
          ? "The adjacency matrix, scaled: how much a row’s node takes from each column’s."
          : "The adjacency matrix: 1 where a row’s node receives from a column’s.",
      ];
    const /** @type {number[]} */ present = [...new Set(d.data.targets)].filter(
        (c) => d.data.classNames[c],
      );
    const keys = present.slice(0, MOST_CLASSES).map((index) => {
      const style = { background: css(classColour(index), 0.6) };
      return el("span", el("i", { style }), d.data.classNames[index]);
    });
    const marks = [
      d.data.level !== "graph" && el("span", el("i.gv-given"), "Training node"),
      !d.data.upTo?.partial && el("span", el("i.gv-wrong"), "Mistake"),
    ];
    return [...keys, ...(d.data.ofLinks ? [] : marks.filter(Boolean))];
  }
}
