// @ts-check
// Writes out how a cell's value came about.

import { rounded, upTo } from "./diagram.js";
import { at, figure, giving, joined, loose, products, total, unseen, weightAt } from "./writing.js";

/**
 * @typedef {import("./diagram.js").Diagram} Diagram
 * @typedef {import("./diagram.js").Cell} Cell
 * @typedef {import("./writing.js").Account} Account
 * @typedef {import("./writing.js").Token} Token
 */

/** @type {Record<string, (d: Diagram, cell: Cell) => Account>} */
const WRITERS = { aggregate, weights, relu, softmax, loss, step, iteration };

/** @param {Diagram} d @param {Cell} cell @returns {Account} */
export function forward(d, cell) {
  const write = cell.part === "values" && WRITERS[d.stages[cell.stage].kind];
  return write ? write(d, cell) : { sum: [{ ...figure(d, cell), role: "result" }] };
}

/** @param {Diagram} d @param {Cell} cell @returns {Account} */
function aggregate(d, cell) {
  const { stage, row, column } = cell;
  const { how, counts } = d.stages[stage];
  const /** @type {number[]} */ senders = d.stages[stage].senders[row];
  const /** @type {number[]} */ factors = d.stages[stage].factors[row];
  const sources = senders.map((sender) => at(stage - 1, sender, column, true));
  const offered = sources.map((source) => figure(d, source, d.names[source.row]));
  const hidden = counts[row] - senders.length;
  const rest = d.value(cell) - total(sources.map((source, i) => factors[i] * d.value(source)));
  const more = (scale = 1) => (hidden ? unseen(scale * rest, `${hidden} more`) : []);
  const each = offered.map((one) => [one]);
  const label = (/** @type {number} */ i) => (how === "gcn" ? rounded(factors[i], 3) : "");
  const sent = { stage, messages: senders.map((from, i) => ({ from, to: row, label: label(i) })) };
  if (how === "sum") return { sum: giving(d, cell, joined([...each, ...more()])), sent };
  if (how === "max") {
    const others = hidden ? [[`${hidden} more`]] : [];
    return { sum: giving(d, cell, ["max(", ...joined([...each, ...others], ","), ")"]), sent };
  }
  if (how === "mean") {
    const count = loose(counts[row], "edges", "nodes");
    const sum = ["(", ...joined([...each, ...more(counts[row])]), ")", "/", count];
    return { sum: giving(d, cell, sum), sent };
  }
  const terms = offered.map((one, i) => [loose(factors[i], "edges", "", 3), "×", one]);
  const roots = senders.map((from, i) => `${label(i)} = 1/√(${counts[row]}·${counts[from]})`);
  const remark = `${[...new Set(roots)].join(",  ")}.\nUnder the root: each end’s number of neighbours, plus 1.`;
  return { sum: giving(d, cell, joined([...terms, ...more()])), sent, remark };
}

/** @param {Diagram} d @param {Cell} cell @returns {Account} */
function weights(d, cell) {
  const { stage, row, column } = cell;
  const { columns, width, named } = d.stages[stage - 1];
  /** @type {[Cell, Cell, string][]} */
  const pairs = upTo(columns.length).map((i) => [
    at(stage - 1, row, i, true),
    weightAt(stage, i, column, true),
    named ? columns[i] : "",
  ]);
  return { sum: products(d, cell, pairs, columns.length < width) };
}

/** @param {Diagram} d @param {Cell} cell @returns {Account} */
function relu(d, cell) {
  const before = figure(d, at(cell.stage - 1, cell.row, cell.column, true));
  const dead = !d.data.partial && d.rows.every((row) => !d.value({ ...cell, row }));
  const remark = dead
    ? "This column is 0 at every node, so no gradient passes it: a dead unit."
    : "";
  return { sum: giving(d, cell, ["max(", "0", ",", before, ")"]), remark };
}

/** @param {Diagram} d @param {Cell} cell @returns {Account} */
function softmax(d, cell) {
  const { stage, row, column } = cell;
  const { columns, width } = d.stages[stage];
  if (d.stages[stage - 1].width !== width) return { sum: [figure(d, cell)] };
  /** @param {number} i @returns {Token[]} */
  const power = (i) => ["exp(", figure(d, at(stage - 1, row, i, true), columns[i]), ")"];
  const others = columns.length < width ? [[`${width - columns.length} more`]] : [];
  const all = joined([...upTo(columns.length).map(power), ...others]);
  const [guess, truth] = [d.predicted(row), d.data.targets[row]].map((c) => d.data.classNames[c]);
  const known = d.data.trained[row] ? "" : ", which the network is never told";
  const remark = guess && `It predicts ${guess}.${truth ? ` The answer is ${truth}${known}.` : ""}`;
  return { sum: giving(d, cell, [...power(column), "/", "(", ...all, ")"]), remark };
}

/** @param {Diagram} d @param {Cell} cell @returns {Account} */
function loss(d, cell) {
  const { stage, row } = cell;
  const { trainCount, losses, lossName, targets, level } = d.data;
  if (Number.isNaN(d.value(cell)))
    return { sum: [], remark: "This is not a training item, so it adds nothing to the loss." };
  const mean = `The loss ℒ is the mean over the ${trainCount} training ${level}s: ${rounded(losses[d.frame])}.`;
  const remark = level === "graph" ? "" : mean;
  const { kind, channels, columns } = d.stages[stage - 1];
  const column = kind === "softmax" ? channels.indexOf(targets[row]) : -1;
  if (column < 0 || lossName !== "Cross-entropy")
    return { sum: giving(d, cell, [lossName]), remark };
  const right = figure(d, at(stage - 1, row, column), `${columns[column]}, the answer`);
  return { sum: giving(d, cell, ["−ln(", right, ")"]), remark };
}

/** A step of any model, whose terms come with it. @param {Diagram} d @param {Cell} cell @returns {Account} */
function step(d, cell) {
  const { stage, row, column } = cell;
  const { combine, terms, senders, title } = d.stages[stage];
  /** @type {{label: string, row: ?number, factor: ?number, values: ?number[]}[]} */
  const listed = terms[d.frame][row];
  const messages = listed.flatMap(({ row: from, factor }) =>
    from === null ? [] : [{ from, to: row, label: factor === null ? "" : rounded(factor, 3) }],
  );
  const sources = senders
    ? {
        sent: { stage, messages },
        rows: { stage: d.source(stage), rows: messages.map((m) => m.from) },
      }
    : { rows: { stage: stage - 1, rows: [row] } };
  const result = [{ ...figure(d, cell), role: "result" }];
  if (
    !senders &&
    /= ReLU\(\w\)$/.test(title) &&
    d.stages[stage - 1].width === d.stages[stage].width
  )
    return relu(d, cell);
  if (!listed.length || !["sum", "max", "min"].includes(combine))
    return { sum: result, ...sources };
  const written = listed.map(({ label, factor, values }) => [
    ...(factor === null ? [] : [loose(factor, "edges", "", 3), "×"]),
    loose(values?.[column] ?? Number.NaN, "values", label),
  ]);
  const sum = combine === "sum" ? joined(written) : [`${combine}(`, ...joined(written, ","), ")"];
  return { sum: giving(d, cell, sum), ...sources };
}

/** @param {Diagram} d @param {Cell} cell @returns {Account} */
function iteration(d, cell) {
  const { stage, row } = cell;
  if (d.stages[stage - 1].kind !== "iteration")
    return { sum: [{ ...figure(d, cell), role: "result" }], remark: "Every state starts here." };
  const /** @type {number[]} */ rows = d.stages[stage].senders[row];
  const states = rows.map((from) => [{ text: "x", role: "values", label: d.names[from] }]);
  const inputs = joined([[{ text: "l", role: "loose", label: "features" }], ...states], ",");
  return {
    sum: giving(d, cell, [{ text: "f", role: "weights" }, "(", ...inputs, ")"]),
    remark: "The states z are those of the step before. Point at the fixed point for F in numbers.",
    sent: { stage, messages: rows.map((from) => ({ from, to: row })) },
    rows: { stage: stage - 1, rows },
  };
}
