// @ts-check
// For whatever is pointed at: what to say, and what to light.

import { counted } from "../core/format.js";
import { backward } from "./backward.js";
import { upTo } from "./diagram.js";
import { forward } from "./forward.js";
import { layerTitle, letterOf, meaningOf, titleOf } from "./words.js";
import { at, joined, weightAt } from "./writing.js";

/**
 * @typedef {import("./diagram.js").Diagram} Diagram
 * @typedef {import("./diagram.js").Cell} Cell
 * @typedef {{cell: Cell} | {node: number}} Subject
 * @typedef {object} Explanation
 * @property {string} title
 * @property {string} words
 * @property {import("./writing.js").Token[]} sum
 * @property {string} [remark]
 * @property {Cell[]} cells that it came from
 * @property {Cell} [target]
 * @property {number} [node] the row that it is about
 * @property {Set<number>[]} [field] for each stage, the rows that reach the node's output
 * @property {{stage: number, messages: import("./writing.js").Message[]}[]} sent
 */

/** @param {Diagram} d @param {Subject} subject @returns {Explanation} */
export function explain(d, subject) {
  return "cell" in subject ? ofCell(d, subject.cell) : ofNode(d, subject.node);
}

/** @param {Diagram} d @param {number} stage @param {number[]} rows */
const cellsOf = (d, stage, rows) =>
  rows.flatMap((row) => upTo(d.stages[stage].columns.length).map((c) => at(stage, row, c)));

/** @param {Diagram} d @param {Cell} cell @returns {Explanation} */
function ofCell(d, cell) {
  const { stage, part, row, column } = cell;
  const isGradient = d.isGradient(cell);
  const account = isGradient
    ? backward(d, cell)
    : { ...forward(d, cell), words: meaningOf(d, stage, part) };
  const { columns, named, kind } = d.stages[stage];
  const ofNode = part === "values" && !d.isWhole(stage);
  const owner = ofNode ? d.names[row] : part === "weights" ? `row ${row + 1}` : "the graph";
  const place = kind === "loss" ? owner : `${owner}, ${named ? "" : "column "}${columns[column]}`;
  const letter = letterOf(d, stage, part);
  const what =
    part === "weights"
      ? `Weights ${letter}`
      : kind === "step"
        ? layerTitle(d, stage)
        : titleOf(d, stage);
  const figures = account.sum.flatMap((token) => (typeof token === "string" ? [] : [token]));
  const recalls = figures.some(
    (one) => one.cell?.forward && d.showsGradient(one.cell.stage, one.cell.part),
  );
  const whole = account.rows ? cellsOf(d, account.rows.stage, account.rows.rows) : [];
  return {
    ...account,
    remark:
      `${account.remark ?? ""} ${recalls ? "Dashed cells show their forward values." : ""}`.trim(),
    title: `${isGradient ? `Gradient of ${letter || layerTitle(d, stage)}` : what}: ${place}`,
    words:
      kind === "step" && !isGradient ? `${titleOf(d, stage)}. ${account.words}` : account.words,
    cells: [...figures.flatMap((one) => (one.role !== "result" && one.cell) || []), ...whole],
    target: cell,
    node: ofNode ? row : undefined,
    sent: account.sent ? [account.sent] : [],
  };
}

/** @param {Diagram} d @param {number} node @returns {Explanation} */
function ofNode(d, node) {
  const [field, name] = [d.field(node), d.names[node]];
  const sent = d.stages.flatMap(({ senders }, stage) => {
    if (!senders || d.stages[stage].title === "t = 0") return [];
    const into = (/** @type {number} */ to) =>
      senders[to].map((/** @type {number} */ from) => ({ from, to }));
    return [{ stage, messages: [...field[stage]].flatMap(into) }];
  });
  const reached = d.rows.filter((row) => field[0].has(row)).map((row) => d.names[row]);
  const among = d.data.partial ? "Among the nodes shown, the" : "The";
  const further = d.plain ? " Each layer reaches one edge further." : "";
  const truth = d.data.classNames[d.data.targets[node]];
  const told = d.data.trained[node] ? "The network is told so" : "The network is never told so";
  return {
    title: `${name}’s receptive field`,
    words: `${name} is one row in every table. ${among} rows that stay bright are those whose messages reach ${name}’s output.${further}`,
    sum: d.plain ? narrowing(d, field) : [],
    remark: `It takes in ${counted(reached.length, "node")}: ${reached.join(", ")}.${
      truth && d.data.level === "node" ? ` ${name}’s class is ${truth}. ${told}.` : ""
    }`,
    cells: d.stages.flatMap((_, stage) => (d.isWhole(stage) ? [] : cellsOf(d, stage, [node]))),
    node,
    field,
    sent,
  };
}

/** The rows that matter, from the input to the last layer. @param {Diagram} d @param {Set<number>[]} field */
function narrowing(d, field) {
  const steps = d.stages.flatMap(({ kind }, s) => {
    const text = d.rows.flatMap((row) => (field[s].has(row) ? d.marks[row] : [])).join(" ");
    return s === 0 || kind === "aggregate"
      ? [[{ text, role: "values", label: layerTitle(d, s) }]]
      : [];
  });
  return joined(steps, "→");
}

/** A cell of each stage, in the order of the computation. @param {Diagram} d @param {number} row @returns {Cell[]} */
export function tour(d, row) {
  const stops = d.stages.flatMap(({ kind, columns, weights }, stage) => {
    const own = d.isWhole(stage) ? 0 : row;
    const sizes = upTo(columns.length).map((column) => {
      const value = d.value(at(kind === "relu" && !d.backward ? stage - 1 : stage, own, column));
      // A ReLU is best seen where it does something, and any other step where it is not zero.
      return kind === "relu" && !d.backward ? value < 0 : value !== 0;
    });
    const cell = at(stage, own, Math.max(0, sizes.indexOf(true)));
    if (!d.backward) return [cell];
    const learned = weights ? [weightAt(stage, 0, cell.column)] : [];
    return [...learned, cell].filter((each) => d.isGradient(each) || kind === "loss");
  });
  return d.backward ? stops.reverse() : stops;
}
