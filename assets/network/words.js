// @ts-check
// What each stage and each symbol is called, and what it means to a beginner.

import { leftSide } from "../glossary/symbols.js";

/**
 * @typedef {import("./diagram.js").Diagram} Diagram
 * @typedef {import("../glossary/symbols.js").Defined} Defined
 */

/** @type {Record<string, string>} */
const TITLES = {
  input: "Features",
  aggregate: "Aggregate",
  weights: "Multiply",
  relu: "ReLU",
  readout: "Pool",
  softmax: "Softmax",
  loss: "Loss",
};
/** @type {Record<string, string>} */
const AGGREGATES = {
  sum: "adds up its own row and its neighbours’ rows",
  mean: "averages its own row with its neighbours’ rows",
  max: "takes, in each column, the largest number among itself and its neighbours",
  gcn: "adds up its own row and its neighbours’ rows, each times a factor",
};

/** @type {Record<string, string>} */
const DEPICTED = {
  input: "features input",
  weights: "product",
  relu: "activation output",
  iteration: "state",
};

/** @param {number} n */
const below = (n) => [...String(n)].map((digit) => "₀₁₂₃₄₅₆₇₈₉"[+digit]).join("");

/** Which layer a stage belongs to, counted from 1. @param {Diagram} d @param {number} s */
function depth(d, s) {
  const named = d.stages[s].layer.match(/^Hidden layer (\d+)$/)?.[1];
  return Number(named ?? d.data.settings.layers ?? 0);
}

/** @param {Diagram} d @param {number} s */
export const titleOf = (d, s) => TITLES[d.stages[s].kind] ?? d.stages[s].title;

/** @param {Diagram} d @param {number} s */
export function layerTitle(d, s) {
  const { layer, kind } = d.stages[s];
  if (kind === "input" && d.data.fixedPoint) return "The graph";
  return d.plain && /layer/.test(layer) ? `Layer ${depth(d, s)}` : layer;
}

/** The letter of a table, if it has one. @param {Diagram} d @param {number} s */
export function letterOf(d, s, part = "values") {
  const { kind } = d.stages[s];
  if (part === "weights") return `W${below(depth(d, s))}`;
  /** @type {Record<string, string>[]} */
  const [layered, single] = [
    { aggregate: "M", weights: "Z", relu: "H" },
    { input: "X", softmax: "P", loss: "ℒ" },
  ];
  return kind in layered ? layered[kind] + below(depth(d, s)) : (single[kind] ?? "");
}

/** What the stage does. @param {Diagram} d @param {number} s @returns {string} */
export function meaningOf(d, s, part = "values") {
  const { kind, how, note, senders, layer } = d.stages[s];
  if (part === "weights")
    return "The weights are what the network learns. They start at random, and every node uses the same ones.";
  const last = layer === "Output layer";
  switch (kind) {
    case "input":
      return d.data.example
        ? "Who joins the team, and who the band? Each student is a node, and each friendship an edge. A node starts with a row of numbers, its features: hours a week of sport and of music."
        : "Each node starts with a row of numbers, its features.";
    case "aggregate":
      return `Each node ${AGGREGATES[how]}. Only this step uses the edges.`;
    case "weights":
      return `Each node multiplies its row by the learned weights W, the same for all nodes. ${
        last
          ? "The last layer gives a score for each output."
          : "This mixes the columns into new ones."
      }`;
    case "relu":
      return "Negative numbers become 0, and the others stay. That ends the layer: each node has a new row, made from its neighbourhood.";
    case "iteration":
      return "Every node has a copy of one small network, F. It computes the node’s next state from its neighbours’ last states, again and again, until nothing changes.";
    case "readout":
      return "The rows of all the nodes are pooled into one row of scores for the whole graph.";
    case "softmax":
      return "Softmax turns a row of scores into probabilities that add up to 1. The largest is the prediction.";
    case "loss":
      return `The loss says how wrong the network is ${
        d.isWhole(s) ? "about this graph" : "where it is told the answer: the squares"
      }. Training changes the weights to make it smaller.`;
    default:
      return (
        note ||
        (senders
          ? "The node n combines what arrives from the nodes u, which is worked out from their rows."
          : "Each node computes this from what it has by now.")
      );
  }
}

/** A table's letter. @param {Diagram} d @param {number} s @param {string} part @returns {Defined} */
export function symbolOf(d, s, part) {
  const kind = d.stages[s].kind === "loss" ? "function" : part;
  return [letterOf(d, s, part), kind, meaningOf(d, s, part), `${part}-${s}`];
}

/** What lights a table: its own letter, or a symbol of the model's equation. @param {Diagram} d @param {number} s @param {string} part */
export function depictedBy(d, s, part) {
  const { kind, written } = d.stages[s];
  const general = part === "weights" ? part : written ? leftSide(written) : DEPICTED[kind];
  return `${part}-${s} ${general ?? kind}`;
}

/**
 * A layer's equation, for the stages from `first` on.
 * @param {Diagram} d @param {number} first @returns {(string | Defined)[]}
 */
export function equationOf(d, first) {
  /** @param {number} s @returns {Defined} */
  const table = (s) => {
    const { kind } = d.stages[s];
    const what = { input: "the features", weights: "the scores", aggregate: "what was gathered" };
    const name = what[/** @type {"input"} */ (kind)] ?? `the output of layer ${depth(d, s)}`;
    const meaning = `This table holds ${name}, with a row for each node.`;
    return [letterOf(d, s), "values", meaning, `values-${s}`];
  };
  const { kind, how } = d.stages[first];
  if (kind !== "aggregate") return [];
  const matrix =
    how === "gcn"
      ? " Â is the adjacency matrix with those factors in place of its 1s. They are small where a node has many neighbours."
      : "";
  /** @type {Defined} */
  const edges = [
    how === "gcn" ? "Â" : how,
    "graph",
    meaningOf(d, first) + matrix,
    `edges-${first}`,
  ];
  const gathered =
    how === "gcn" ? [edges, " × ", table(first - 1)] : [edges, "(", table(first - 1), ")"];
  if (!d.stages[first + 1]) return [table(first), " = ", ...gathered];
  const product = [...gathered, " × ", symbolOf(d, first + 1, "weights")];
  if (d.stages[first + 2]?.kind !== "relu") return [table(first + 1), " = ", ...product];
  /** @type {Defined} */
  const relu = ["ReLU", "function", meaningOf(d, first + 2), `values-${first + 2}`];
  return [table(first + 2), " = ", relu, "( ", ...product, " )"];
}
