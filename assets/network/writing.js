// @ts-check
// The pieces of a written sum. A number that stands for a cell is read from that cell.

import { number } from "../core/format.js";
import { rounded } from "./diagram.js";

/**
 * @typedef {import("./diagram.js").Diagram} Diagram
 * @typedef {import("./diagram.js").Cell} Cell
 * @typedef {{text: string, role: string, label?: string, cell?: Cell}} Figure
 * @typedef {string | Figure} Token
 * @typedef {{from: number, to: number, label?: string}} Message along an edge
 * @typedef {object} Account of one number
 * @property {Token[]} sum ends in the number itself
 * @property {string} [remark]
 * @property {{stage: number, messages: Message[]}} [sent]
 * @property {{stage: number, rows: number[]}} [rows] sources that are whole rows
 */

/** @param {number} stage @param {number} row @param {number} column @returns {Cell} */
export const at = (stage, row, column, forward = false) => ({
  stage,
  part: "values",
  row,
  column,
  forward,
});

/** @param {number} stage @param {number} row @param {number} column @returns {Cell} */
export const weightAt = (stage, row, column, forward = false) => ({
  ...at(stage, row, column, forward),
  part: "weights",
});

/** A number too small for the cell's digits is written in full. @param {number} value @param {string} text */
function legible(value, text) {
  if (!value || /[1-9]/.test(text)) return text;
  return Math.abs(value) < 1e-5 ? number(value) : value.toPrecision(2).replace("-", "−");
}

/** @param {Diagram} d @param {Cell} cell @returns {Figure} */
export function figure(d, cell, label = "") {
  return { text: legible(d.value(cell), d.text(cell)), role: cell.part, label, cell };
}

/** @param {number} value @param {string} role @returns {Figure} */
export const loose = (value, role, label = "", digits = 2) => ({
  text: legible(value, rounded(value, digits)),
  role,
  label,
});

/** @param {Token[][]} terms @returns {Token[]} */
export const joined = (terms, between = "+") =>
  terms.length ? terms.flatMap((term, i) => (i ? [between, ...term] : term)) : ["0"];

/** Ends a sum in its cell. Rounded numbers get "≈". @param {Diagram} d @param {Cell} cell @param {Token[]} sum */
export function giving(d, cell, sum) {
  const result = figure(d, cell);
  const exact = Math.abs(Number(result.text.replace("−", "-")) - d.value(cell)) < 1e-6;
  return [...sum, exact ? "=" : "≈", { ...result, role: "result" }];
}

/** What the rows or columns that are not shown add, as a term. @param {number} rest @returns {Token[][]} */
export const unseen = (rest, label = "the rest") => [[loose(rest, "loose", label, 3)]];

/** @param {number[]} values */
export const total = (values) => values.reduce((sum, value) => sum + value, 0);

/**
 * Σ left × right. If the picture is `partial`, what is missing is one more term.
 * @param {Diagram} d @param {Cell} cell @param {[Cell, Cell, string][]} pairs @param {boolean} partial
 */
export function products(d, cell, pairs, partial) {
  const terms = pairs.map(([left, right, label]) => [
    figure(d, left, label),
    "×",
    figure(d, right),
  ]);
  const rest = d.value(cell) - total(pairs.map(([left, right]) => d.value(left) * d.value(right)));
  return giving(d, cell, joined([...terms, ...(partial ? unseen(rest) : [])]));
}
