// @ts-check
// A graph of a pair as the editor's drawing, from and to the text of gnnviz/datasets/sketch.py.

import { blank } from "../editor/edits.js";

/**
 * @typedef {{name: string, x: number, y: number, target: number, mark: number}} Node
 * @typedef {{nodes: Node[], edges: number[][]}} Drawing
 */

const FARTHEST = 999_999;

/** @param {string} text @returns {Drawing} */
export function drawingOf(text) {
  const [nodes, edges] = text
    .split("~")
    .map((part) => (part ? part.split("_") : []).map((entry) => entry.split(".").map(Number)));
  return {
    ...blank(),
    nodes: nodes.map(([x, y, target], i) => ({ name: String(i + 1), x, y, target, mark: 0 })),
    edges: edges.map(([from, to]) => [from, to, 1]),
  };
}

/** @param {Drawing} drawing */
export function textOf({ nodes, edges }) {
  const whole = (/** @type {number} */ at) =>
    Math.round(Math.max(-FARTHEST, Math.min(FARTHEST, at)));
  const pairs = edges
    .map(([from, to]) => [Math.min(from, to), Math.max(from, to)])
    .sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const points = nodes.map(({ x, y, target }) => [whole(x), whole(y), Math.max(0, target)]);
  return [points, pairs].map((part) => part.map((entry) => entry.join(".")).join("_")).join("~");
}

/** Each node's neighbours. @param {Drawing} drawing */
export function neighboursIn({ nodes, edges }) {
  const around = nodes.map(() => /** @type {number[]} */ ([]));
  for (const [from, to] of edges) {
    around[from].push(to);
    around[to].push(from);
  }
  return around;
}
