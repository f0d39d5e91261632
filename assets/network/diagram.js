// @ts-check
// Reads the payload of gnnviz/figures/diagram.py: which number is in which cell.

import { classColour, css } from "../core/colours.js";
import { number } from "../core/format.js";

/**
 * @typedef {Record<string, any>} Stage as gnnviz/figures/diagram.py writes it
 * @typedef {"values" | "weights"} Part
 * @typedef {{stage: number, part: Part, row: number, column: number, forward?: boolean}} Cell
 *   `forward` asks for its value even while gradients are shown
 */

const GRADIENTS = { values: "gradient", weights: "weightGradient" };
const PLAIN = ["input", "aggregate", "weights", "relu"];

/** @param {Cell} cell */
export const keyOf = ({ stage, part, row, column }) => `${stage}:${part}:${row}:${column}`;

/** @param {number} count */
export const upTo = (count) => [...Array(count).keys()];

/** @param {number} value @param {number} digits */
export function rounded(value, digits = 2) {
  if (!Number.isFinite(value)) return "–";
  if (Math.abs(value) >= 1e4) return number(value);
  const places = Math.max(0, digits - (Math.abs(value) >= 100 ? 2 : +(Math.abs(value) >= 10)));
  if (Number.isInteger(value)) return String(value).replace("-", "−");
  return value.toFixed(places).replace("-", "−");
}

export class Diagram {
  frame = 0;
  backward = false;
  /** @type {Map<ArrayLike<number>, number>} */
  #largest = new Map();

  /** @param {Record<string, any>} data */
  constructor(data) {
    this.data = data;
    /** @type {Stage[]} */
    this.stages = data.stages;
    /** @type {string[]} */
    this.names = data.names;
    this.rows = upTo(this.names.length);
    /** Whether every stage is an operation on the cells of the one before. */
    this.plain = this.stages.some((stage) => stage.kind === "aggregate");
    const initials = this.names.map((name) => [...name][0] ?? "");
    const byInitial = new Set(initials).size === initials.length;
    const brief = this.names.every((name) => name.length <= 2);
    /** What fits inside a node. */
    this.marks = brief ? this.names : byInitial ? initials : this.rows.map((r) => "abcdefghij"[r]);
    this.headings = this.names.map((n, row) =>
      brief || byInitial ? n : `${this.marks[row]} ${n}`,
    );
  }

  /** Whether the stage has a row for the whole graph, and none for its nodes. @param {number} s */
  isWhole(s) {
    return this.data.level === "graph" && this.stages[s].layer === "Prediction";
  }

  /** @param {number} s @param {Part} part */
  showsGradient(s, part) {
    return this.backward && Boolean(this.stages[s][GRADIENTS[part]]);
  }

  /** @param {number} s @param {Part} part */
  rowCount(s, part) {
    return part === "weights" ? this.stages[s - 1].columns.length : this.stages[s].rows;
  }

  /** @param {Cell} cell */
  has({ stage, part, row, column }) {
    const found = this.stages[stage];
    return (
      Boolean(found?.[part]) && row < this.rowCount(stage, part) && column < found.columns.length
    );
  }

  /** @param {Cell} cell */
  isGradient(cell) {
    return !cell.forward && this.showsGradient(cell.stage, cell.part);
  }

  /** @param {Cell} cell @returns {ArrayLike<number>} */
  #array(cell) {
    return this.stages[cell.stage][this.isGradient(cell) ? GRADIENTS[cell.part] : cell.part];
  }

  /** @param {Cell} cell */
  value(cell) {
    const row = this.frame * this.rowCount(cell.stage, cell.part) + cell.row;
    return this.#array(cell)[row * this.stages[cell.stage].columns.length + cell.column];
  }

  /** @param {Cell} cell */
  text(cell) {
    if (cell.part === "values" && cell.row === this.stages[cell.stage].covered) return "?";
    const text = rounded(this.value(cell), this.isGradient(cell) ? 3 : 2);
    return /^−?0\.0+$/.test(text) ? "≈0" : text;
  }

  /** The scale is that of all frames, so that it holds still while they play. @param {Cell} cell */
  colour(cell) {
    const [array, value, stage] = [this.#array(cell), this.value(cell), this.stages[cell.stage]];
    if (!value) return "transparent";
    if (!this.#largest.has(array)) {
      const sizes = Array.from(array, Math.abs).filter(Number.isFinite);
      this.#largest.set(array, Math.max(...sizes));
    }
    if (stage.kind === "softmax") return css(classColour(stage.channels[cell.column]), 0.7 * value);
    const share = Math.min(1, Math.abs(value) / (this.#largest.get(array) || 1)) ** 0.6;
    const own = stage.kind === "loss" ? "loss" : cell.part;
    const hue = `var(--gv-${value < 0 ? "relu" : own})`;
    return `color-mix(in srgb, ${hue} ${Math.round(4 + 48 * share)}%, transparent)`;
  }

  /** The class with the largest probability, among those shown. @param {number} row */
  predicted(row) {
    const stage = this.stages.findIndex(({ kind }) => kind === "softmax");
    const { channels = [], width = -1 } = this.stages[stage] ?? {};
    if (channels.length !== width) return -1;
    const at = this.isWhole(stage) ? 0 : row;
    const shares = upTo(width).map((column) =>
      this.value({ stage, part: "values", row: at, column }),
    );
    return shares.indexOf(Math.max(...shares));
  }

  /** The stage whose rows the senders of this one offer. @param {number} s */
  source(s) {
    const { kind, layer } = this.stages[s];
    if (PLAIN.includes(kind) || kind === "iteration") return s - 1;
    const layers = this.stages.map((stage) => stage.layer);
    return this.data.fixedPoint ? layers.lastIndexOf(layer) : layers.indexOf(layer) - 1;
  }

  /** For each stage, the rows that can change this node's output. @param {number} row */
  field(row) {
    const found = this.stages.map(() => new Set([row]));
    for (let s = this.stages.length - 1; s > 0; s--) {
      const { senders } = this.stages[s];
      for (const each of found[s]) found[s - 1].add(each);
      if (!senders) continue;
      // A set's loop also visits what is added to it, and so follows a fixed point all the way.
      const settled = this.source(s) >= s;
      const reached = found[settled ? s : this.source(s)];
      for (const each of found[s]) for (const sender of senders[each]) reached.add(sender);
      if (settled) for (const each of reached) found[s - 1].add(each);
    }
    return found;
  }
}
