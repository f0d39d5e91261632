// @ts-check
// The stages from left to right, each a small graph above its table, and grouped into layers.

import { el, svg } from "../core/dom.js";
import { symbol, written } from "../glossary/symbols.js";
import { withTerms } from "../glossary/terms.js";
import { keyOf, rounded, upTo } from "./diagram.js";
import { EncodingNetwork } from "./encoding.js";
import { Overview } from "./overview.js";
import { Picture } from "./picture.js";
import { depictedBy, equationOf, layerTitle, letterOf, symbolOf, titleOf } from "./words.js";

/**
 * @typedef {import("./diagram.js").Diagram} Diagram
 * @typedef {import("./diagram.js").Cell} Cell
 * @typedef {import("./diagram.js").Part} Part
 */

const MOST_WRITTEN = 4; // columns, beyond which a table is a heat map
const [NARROWEST, USUAL, WIDEST] = [26, 37, 66]; // pixels of a cell
const PHONE = 600;

export class Strip {
  /** @type {Map<string, {cell: Cell, element: HTMLElement}>} */
  cells = new Map();
  /** @type {Map<number, Picture>} */
  #pictures = new Map();
  /** @type {{stage: number, part: Part, element: HTMLElement}[]} */
  #letters = [];
  /** @type {{stage: number, from: number, to: number, element: SVGElement}[]} */
  #wires = [];
  /** @type {HTMLElement[]} */
  #stages = [];
  #loss = el("b");

  /** @param {Diagram} d */
  constructor(d) {
    const firsts = upTo(d.stages.length).filter(
      (s) => d.stages[s].layer !== d.stages[s - 1]?.layer,
    );
    const layers = firsts.map((first, i) => {
      const members = upTo(firsts[i + 1] ?? d.stages.length).slice(first);
      const equation = written(equationOf(d, first));
      const marks = d.marks.map((mark, row) => el("span", { "data-node": row }, mark));
      const named = i < 2 || d.isWhole(first) || d.stages[first].layer === "Prediction";
      return el(
        "section.gv-layer",
        el("header", el("b", layerTitle(d, first)), el("span.gv-formula", equation)),
        el(
          "div.gv-stages",
          !named && el("div.gv-names.gv-again", marks),
          members.map((s) => this.#stage(d, s)),
        ),
      );
    });
    this.encoding = d.stages[1]?.kind === "iteration" ? new EncodingNetwork(d) : null;
    if (this.encoding) layers.splice(1, 0, this.encoding.element);
    /** @type {HTMLElement} */
    this.element = el("div.gv-strip", layers);
    this.element.style.setProperty("--gv-rows", `${Math.max(d.rows.length, 6)}`);
    this.overview = new Overview(this.element);
  }

  /** @param {Diagram} d @param {number} stage @param {Part} part */
  #letter(d, stage, part) {
    if (!letterOf(d, stage, part)) return "";
    const element = symbol(symbolOf(d, stage, part));
    this.#letters.push({ stage, part, element });
    return element;
  }

  /** @param {Diagram} d @param {number} s */
  #stage(d, s) {
    const { kind } = d.stages[s];
    let above = el("div.gv-total");
    if (kind === "loss") above.append(d.isWhole(s) ? "" : "mean", this.#loss);
    else if (!d.isWhole(s)) {
      const picture = new Picture(d, s);
      this.#pictures.set(s, picture);
      above = picture.element;
    }
    const parts = d.stages[s].written;
    const title = el(
      "span",
      { title: titleOf(d, s) },
      parts ? written(parts) : withTerms(titleOf(d, s)),
    );
    this.#stages[s] = el(
      "div.gv-stage",
      { "data-kind": kind },
      el("div.gv-title", title, this.#letter(d, s, "values")),
      el("div.gv-above", above),
      this.#link(d, s),
      this.#table(d, s, "values"),
    );
    return this.#stages[s];
  }

  /** What stands between a table and the one before. @param {Diagram} d @param {number} s */
  #link(d, s) {
    const { kind, senders } = d.stages[s];
    if (s === 0) {
      const names = d.headings.map((name, row) =>
        el("span", { "data-node": row, title: name }, name),
      );
      return el("div.gv-link.gv-names", names);
    }
    if (kind === "weights") {
      const weights = el(
        "div.gv-learned",
        this.#letter(d, s, "weights"),
        this.#table(d, s, "weights"),
      );
      return el("div.gv-link.gv-product", el("i", "×"), weights, el("i", "="));
    }
    const starts = kind === "iteration" && d.stages[s - 1].kind !== kind;
    if (starts)
      return el(
        "div.gv-link.gv-names",
        d.marks.map((m, row) => el("span", { "data-node": row }, m)),
      );
    if (d.stages[s - 1].kind === "iteration" && kind !== "iteration")
      return el("div.gv-link", el("i", "⋯"));
    if (!senders || d.source(s) !== s - 1) return el("div.gv-link", el("i.gv-onward", "→"));
    const wires = d.rows.flatMap((to) =>
      senders[to].map((/** @type {number} */ from) => {
        const element = svg("path", {
          d: `M0 ${from + 0.5}C.4 ${from + 0.5} .6 ${to + 0.5} 1 ${to + 0.5}`,
        });
        this.#wires.push({ stage: s, from, to, element });
        return element;
      }),
    );
    const box = {
      viewBox: `0 0 1 ${d.rows.length}`,
      preserveAspectRatio: "none",
      "aria-hidden": true,
      "data-depicts": `edges senders edges-${s}`,
    };
    const height = `calc(${d.rows.length} * var(--gv-row))`;
    return el("div.gv-link", svg("svg.gv-wires", { ...box, style: { height } }, wires));
  }

  /** @param {Diagram} d @param {number} stage @param {Part} part */
  #table(d, stage, part) {
    const { columns, kind, width } = d.stages[stage];
    const heat = columns.length > MOST_WRITTEN;
    const rows = upTo(d.rowCount(stage, part)).map((row) => {
      const cells = upTo(columns.length).map((column) => {
        const cell = { stage, part, row, column };
        const attributes = {
          role: "gridcell",
          tabindex: row || column ? -1 : 0,
          "data-cell": keyOf(cell),
        };
        const element = el("div.gv-cell", attributes);
        this.cells.set(keyOf(cell), { cell, element });
        return element;
      });
      return el("div", { role: "row" }, cells);
    });
    const size = width > columns.length ? `${columns.length} of ${width}` : `${width} columns`;
    const headings = heat ? [size] : kind === "loss" ? [""] : columns;
    const head = el(
      "div.gv-heads",
      headings.map((/** @type {string} */ text) => el("span", { title: text }, text)),
    );
    const name = `${layerTitle(d, stage)}: ${part === "weights" ? "Weights" : titleOf(d, stage)}`;
    const grid = el(
      "div",
      { role: "grid", "aria-label": name, "data-depicts": depictedBy(d, stage, part) },
      rows,
    );
    return el(
      `div.gv-tensor.gv-role-${part}${heat ? ".gv-heat" : ""}`,
      part === "values" && head,
      grid,
    );
  }

  /** One row if the numbers fit. If not, a phone scrolls the strip and other screens wrap it. */
  fit() {
    const { element } = this;
    /** @param {number} cell */
    const needed = (cell) => {
      element.style.setProperty("--gv-cell", `${cell}px`);
      return element.offsetWidth;
    };
    element.dataset.fit = "measured";
    const [least, most] = [needed(NARROWEST), needed(WIDEST)];
    element.dataset.fit = "scrolled";
    const room = element.clientWidth;
    const share = Math.min(1, (room - least - 2) / (most - least || 1));
    const cell = share < 0 ? USUAL : NARROWEST + share * (WIDEST - NARROWEST);
    // A lesson's first stages have the cards beside them, and so the whole height.
    const tallest =
      innerHeight / (element.closest(".gv-few-stages") && innerWidth > PHONE ? 11 : 17);
    let chosen = Math.floor(Math.min(cell, Math.max(USUAL, tallest)));
    // In a wide font, the width does not grow in step with the cell.
    element.dataset.fit = "measured";
    while (needed(chosen) > room && share >= 0 && chosen > NARROWEST) chosen--;
    element.dataset.fit = share >= 0 ? "whole" : room < PHONE ? "scrolled" : "wrapped";
    this.overview.mark();
  }

  /** Brings a stage and its source into a strip that scrolls. @param {Cell} cell @param {boolean} backward */
  reveal({ stage, part }, backward) {
    const { element } = this;
    const table = /** @type {Element} */ (this.#stages[stage].lastElementChild);
    const [own, room] = [table, element].map((each) => each.getBoundingClientRect());
    const fromTheRight = backward && part === "values";
    const by = fromTheRight ? own.left - room.left - 14 : own.right - room.right + 3;
    element.scrollBy({ left: by });
  }

  /**
   * @param {Diagram} d @param {import("./explain.js").Explanation} shown
   * @param {boolean} renewed whether the numbers have changed, and not just what is pointed at
   */
  draw(d, { cells, target, field, sent, node }, renewed) {
    const lit = new Map(cells.map((cell) => [keyOf(cell), cell]));
    for (const [key, { cell, element }] of this.cells) {
      // A gradient's sum may use a value of the forward pass, which its cell then shows.
      const read = lit.get(key) ?? cell;
      if (renewed || lit.has(key) || element.classList.contains("gv-used")) {
        const text = d.text(read);
        if (element.textContent !== text) element.textContent = text;
        element.style.background = d.colour(read);
        element.classList.toggle("gv-long", text.length > 4);
        element.style.setProperty("--gv-letters", `${text.length}`);
      }
      const outside =
        cell.part === "values" &&
        !d.isWhole(cell.stage) &&
        field?.[cell.stage].has(cell.row) === false;
      const idle = d.backward && !d.isGradient(cell) && d.stages[cell.stage].layer !== "Prediction";
      element.classList.toggle("gv-recalled", d.isGradient(cell) && !d.isGradient(read));
      element.classList.toggle("gv-used", lit.has(key));
      element.classList.toggle("gv-target", key === (target && keyOf(target)));
      element.classList.toggle("gv-faded", outside || (idle && !lit.has(key)));
    }
    for (const { stage, part, element } of renewed ? this.#letters : []) {
      const letter = letterOf(d, stage, part);
      element.textContent = d.showsGradient(stage, part) ? `∂ℒ/∂${letter}` : letter;
    }
    const messagesAt = (/** @type {number} */ s) =>
      sent.find(({ stage }) => stage === s)?.messages ?? [];
    const returning = Boolean(target && d.isGradient(target));
    for (const { stage, from, to, element } of this.#wires) {
      const [start, end] = returning ? [to, from] : [from, to];
      element.classList.toggle(
        "gv-used",
        messagesAt(stage).some((m) => m.from === start && m.to === end),
      );
    }
    for (const [stage, picture] of this.#pictures) {
      const here = [...cells, ...(target ? [target] : [])].filter(
        (c) => c.stage === stage && c.part === "values",
      );
      if (renewed) picture.draw(d);
      picture.light(messagesAt(stage), new Set(here.map(({ row }) => row)), field?.[stage]);
    }
    for (const [s, element] of this.#stages.entries())
      element.classList.toggle("gv-current", s === target?.stage);
    this.encoding?.light(node);
    this.#loss.textContent = rounded(d.data.losses[d.frame] ?? Number.NaN);
    this.element.classList.toggle("gv-backward", d.backward);
  }
}
