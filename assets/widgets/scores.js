// How each score is named and written, and a table to hold scores.

import { el } from "../core/dom.js";
import { number, percent } from "../core/format.js";

export const SCORES = {
  accuracy: { label: "Accuracy", format: percent },
  auc: { label: "AUC", format: percent },
  pearson: { label: "Pearson", format: number },
  mse: { label: "Mean squared error", format: number },
};

export const tableRow = (tag, first, cells, attributes = {}) =>
  el(
    "tr",
    attributes,
    el("th", first),
    cells.map((cell) => el(tag, cell)),
  );
