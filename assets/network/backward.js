// @ts-check
// Writes out how the loss's gradient reached a cell, by the chain rule.

import { upTo } from "./diagram.js";
import { at, figure, giving, joined, loose, products, total, unseen, weightAt } from "./writing.js";

/**
 * @typedef {import("./diagram.js").Diagram} Diagram
 * @typedef {import("./diagram.js").Cell} Cell
 * @typedef {import("./writing.js").Account & {words: string}} Account
 */

const GRADIENT = "A gradient says how fast the loss would grow if this number grew.";

/** @param {Diagram} d @param {Cell} cell @returns {Account} */
export function backward(d, cell) {
  if (cell.part === "weights") return ofWeight(d, cell);
  if (d.stages[cell.stage].returned) return fromNextLayer(d, cell);
  const { kind, layer, title } = d.stages[cell.stage + 1] ?? {};
  const next = kind && (kind === "softmax" || d.showsGradient(cell.stage + 1, "values")) && kind;
  if (next === "weights") return throughWeights(d, cell);
  if (next === "aggregate") return throughEdges(d, cell);
  if (next === "relu") return throughRelu(d, cell);
  if (next === "step" && layer === d.stages[cell.stage].layer)
    return title.includes("ReLU") ? throughRelu(d, cell) : throughSlope(d, cell);
  if (next === "softmax" && !d.isWhole(cell.stage) && d.data.lossName === "Cross-entropy")
    return ofScore(d, cell);
  const remark = d.plain ? "" : "The faded tables lie inside a layer, and still show their values.";
  return { sum: [{ ...figure(d, cell), role: "result" }], words: GRADIENT, remark };
}

/** @param {Diagram} d @param {Cell} cell @returns {Account} */
function ofScore(d, cell) {
  const { stage, row, column } = cell;
  const { trained, targets, trainCount } = d.data;
  const words = `${GRADIENT} It starts at the scores, as the probability minus the right answer.`;
  if (!trained[row]) {
    const remark = "The loss looks only at training nodes, so nothing starts here.";
    return { sum: [{ ...figure(d, cell), role: "result" }], words, remark };
  }
  const wanted = loose(+(d.stages[stage].channels[column] === targets[row]), "loose", "answer");
  const share = figure(d, at(stage + 1, row, column), "probability");
  const sum = ["(", share, "−", wanted, ")", "/", loose(trainCount, "loose", "training nodes")];
  return { sum: giving(d, cell, sum), words };
}

/** @param {Diagram} d @param {Cell} cell @returns {Account} */
function ofWeight(d, cell) {
  const { stage, row, column } = cell;
  const rows = d.rows.filter((node) => d.value(at(stage, node, column)));
  /** @type {[Cell, Cell, string][]} */
  const pairs = rows.map((n) => [at(stage - 1, n, row, true), at(stage, n, column), d.names[n]]);
  const slope = d.value(cell);
  const [loss, weight] = slope > 0 ? ["raise", "down"] : ["lower", "up"];
  return {
    sum: products(d, cell, pairs, d.data.partial),
    words:
      "All nodes share this weight, so each has a say: what it put in, times the gradient of what came out.",
    remark: slope
      ? `Raising this weight would ${loss} the loss, so the gradient pushes it ${weight}.`
      : "No gradient reaches this weight.",
  };
}

/** @param {Diagram} d @param {Cell} cell @returns {Account} */
function throughWeights(d, cell) {
  const { row, column } = cell;
  const next = cell.stage + 1;
  const { columns, width } = d.stages[next];
  /** @type {[Cell, Cell, string][]} */
  const pairs = upTo(columns.length).map((i) => [
    at(next, row, i),
    weightAt(next, column, i, true),
    "",
  ]);
  const words = `${GRADIENT} It comes back through the same weights that the number went through.`;
  return { sum: products(d, cell, pairs, columns.length < width), words };
}

/** @param {Diagram} d @param {Cell} cell @returns {Account} */
function throughRelu(d, cell) {
  const open = d.value({ ...cell, forward: true }) > 0;
  const gate = loose(+open, "relu", open ? "ReLU was on" : "ReLU was off");
  const after = figure(d, at(cell.stage + 1, cell.row, cell.column));
  const words = `${GRADIENT} ReLU lets it back only where the number was positive.`;
  return { sum: giving(d, cell, [after, "×", gate]), words };
}

/** Any other activation. @param {Diagram} d @param {Cell} cell @returns {Account} */
function throughSlope(d, cell) {
  const after = at(cell.stage + 1, cell.row, cell.column);
  const words = `${GRADIENT} It comes back times the slope of the activation at this number.`;
  const slope = d.value(cell) / d.value(after);
  const factor = Number.isFinite(slope) ? ["×", loose(slope, "relu", "slope", 3)] : [];
  return { sum: giving(d, cell, [figure(d, after), ...factor]), words };
}

/** For a layer of any kind. @param {Diagram} d @param {Cell} cell @returns {Account} */
function fromNextLayer(d, cell) {
  const { stage, row, column } = cell;
  const { returned, columns } = d.stages[stage];
  const count = d.rows.length;
  /** @param {number} from */
  const part = (from) =>
    returned[((d.frame * count + from) * count + row) * columns.length + column];
  const users = d.rows.filter(part);
  const terms = users.map((from) => [loose(part(from), "values", `from ${d.names[from]}`, 3)]);
  const parts = users.map(part);
  const rest = d.value(cell) - total(parts);
  const more = Math.abs(rest) > 1e-4 * total(parts.map(Math.abs)) ? unseen(rest) : [];
  const later = d.stages.findIndex((_, s) => s > stage && d.showsGradient(s, "values"));
  const crossing = d.stages.findIndex(({ senders }, s) => s > stage && s <= later && senders);
  const messages = users.map((from) => ({ from, to: row }));
  return {
    sum: giving(d, cell, joined([...terms, ...more])),
    words: `${GRADIENT} It comes back from every node whose next row used this number.`,
    remark: `Each term is that node’s gradient, times how much its row depends on this number.${
      more.length ? " The rest comes from nodes that are not shown, or skips the next layer." : ""
    }`,
    rows: { stage: later, rows: users },
    sent: crossing < 0 ? undefined : { stage: crossing, messages },
  };
}

/** @param {Diagram} d @param {Cell} cell @returns {Account} */
function throughEdges(d, cell) {
  const { stage, row, column } = cell;
  const { how, senders, factors } = d.stages[stage + 1];
  /** Of equal numbers, the first counts as the largest. @param {number} to */
  const winner = (to) => {
    const largest = d.value(at(stage + 1, to, column, true));
    return senders[to].find(
      (/** @type {number} */ u) => d.value(at(stage, u, column, true)) === largest,
    );
  };
  const receivers = d.rows.filter((to) =>
    how === "max" ? winner(to) === row : senders[to].includes(row),
  );
  const parts = receivers.map((to) => ({
    factor: factors[to][senders[to].indexOf(row)],
    source: at(stage + 1, to, column),
  }));
  const terms = parts.map(({ factor, source }) => [
    ...(["mean", "gcn"].includes(how) ? [loose(factor, "edges", "", 3), "×"] : []),
    figure(d, source, d.names[source.row]),
  ]);
  const rest = d.value(cell) - total(parts.map(({ factor, source }) => factor * d.value(source)));
  return {
    sum: giving(d, cell, joined([...terms, ...(d.data.partial ? unseen(rest) : [])])),
    words: `${GRADIENT} It comes back along the edges, from every node that used this number.`,
    sent: { stage: stage + 1, messages: receivers.map((from) => ({ from, to: row })) },
  };
}
