// @ts-check
// What each stage and each symbol is called, and what it means to a beginner.

/**
 * @typedef {import("./diagram.js").Diagram} Diagram
 * @typedef {"values" | "weights" | "edges" | "relu" | "loss"} Role a symbol's colour
 * @typedef {{text: string, role: Role, stage: number, meaning: string}} Sign a symbol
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
    { input: d.data.fixedPoint ? "l" : "X", softmax: "P", loss: "L" },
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
      return "Every node has a copy of one small network, f. It computes the node’s next state from its neighbours’ last states, again and again, until nothing changes.";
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

/**
 * A layer's equation, for the stages from `first` on.
 * @param {Diagram} d @param {number} first @returns {(string | Sign)[]}
 */
export function equationOf(d, first) {
  /** @param {string} text @param {Role} role @param {number} stage @param {string} meaning */
  const sign = (text, role, stage, meaning) => ({ text, role, stage, meaning });
  /** @param {number} s */
  const table = (s) => {
    const { kind } = d.stages[s];
    const what = { input: "the features", weights: "the scores", aggregate: "what was gathered" };
    const name = what[/** @type {"input"} */ (kind)] ?? `the output of layer ${depth(d, s)}`;
    return sign(letterOf(d, s), "values", s, `This table holds ${name}, with a row for each node.`);
  };
  const { kind, how } = d.stages[first];
  if (kind !== "aggregate") return [];
  const matrix =
    how === "gcn"
      ? " Â is the adjacency matrix with those factors in place of its 1s. They are small where a node has many neighbours."
      : "";
  const edges = sign(how === "gcn" ? "Â" : how, "edges", first, meaningOf(d, first) + matrix);
  const gathered =
    how === "gcn" ? [edges, " × ", table(first - 1)] : [edges, "(", table(first - 1), ")"];
  if (!d.stages[first + 1]) return [table(first), " = ", ...gathered];
  const [letter, learned] = [letterOf, meaningOf].map((of) => of(d, first + 1, "weights"));
  const product = [...gathered, " × ", sign(letter, "weights", first + 1, learned)];
  if (d.stages[first + 2]?.kind !== "relu") return [table(first + 1), " = ", ...product];
  const relu = sign("ReLU", "relu", first + 2, meaningOf(d, first + 2));
  return [table(first + 2), " = ", relu, "( ", ...product, " )"];
}
