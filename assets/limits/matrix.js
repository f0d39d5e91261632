// @ts-check
// A graph's adjacency matrix under one numbering of its nodes.

import { svg } from "../core/dom.js";

const MOST_NUMBERED = 20;

/**
 * Row i and column i are those of the node that is i-th by its number.
 * @param {string} label
 * @param {{edges: Int32Array, directed: boolean}} scene
 * @param {number[]} ranks each node's row
 * @param {string[]} names each node's number
 * @param {number} lit the node whose row is shaded, or -1
 */
export function matrix(label, { edges, directed }, ranks, names, lit) {
  const count = ranks.length;
  const cells = [];
  for (let i = 0; i < edges.length; i += 2) {
    const [from, to] = [ranks[edges[i]], ranks[edges[i + 1]]];
    cells.push(`M${from} ${to}h1v1h-1z`);
    if (!directed && from !== to) cells.push(`M${to} ${from}h1v1h-1z`);
  }
  const size = count / 17;
  const every = Math.ceil(count / MOST_NUMBERED) > 1 ? Math.ceil(count / 35) * 5 : 1;
  const numbers = ranks.flatMap((rank, node) => {
    if (rank % every) return [];
    const at = { x: -size / 3, y: rank + 0.5 + size / 3, "font-size": size, "text-anchor": "end" };
    return svg("text", at, names[node]);
  });
  const viewBox = [-2.6 * size, -size / 2, count + 2.8 * size, count + size].join(" ");
  return svg(
    "svg",
    { viewBox, role: "img", "aria-label": label },
    svg("rect", { width: count, height: count }),
    lit >= 0 && lit < count && svg("rect.gv-lit", { y: ranks[lit], width: count, height: 1 }),
    svg("path", { d: cells.join("") }),
    numbers,
  );
}
