// @ts-check
// All that a node has heard after some rounds, as a tree: its neighbours, theirs, and so on.

import { classColour, css } from "../core/colours.js";
import { svg } from "../core/dom.js";

const [WIDTH, HEIGHT, MARGIN] = [400, 130, 11];
const MOST_LEAVES = 100;
const MOST_LEVELS = 8;

/**
 * A node in the tree has the colour that it had when it sent its message.
 * @param {number[][]} around each node's neighbours
 * @param {number} root
 * @param {number} round
 * @param {(round: number, node: number) => number} colourOf
 * @returns {{picture: SVGElement, depth: number}} `depth` is less than `round` if no more fits
 */
export function unrolled(around, root, round, colourOf) {
  let depth = 0;
  for (let level = [root]; depth < Math.min(round, MOST_LEVELS); depth++) {
    level = level.flatMap((node) => around[node]);
    if (level.length > MOST_LEAVES) break;
  }
  /** @type {{x: number, level: number, colour: number}[]} */
  const dots = [];
  /** @type {number[][]} */
  const branches = [];
  let leaves = 0;
  /** Children go by their colours, so that equal trees look equal. @returns {number} its x */
  const place = (/** @type {number} */ node, /** @type {number} */ level) => {
    const earlier = (/** @type {number} */ other) => colourOf(round - level - 1, other);
    const children = level < depth ? around[node].toSorted((a, b) => earlier(a) - earlier(b)) : [];
    const xs = children.map((child) => place(child, level + 1));
    const x = xs.length ? (xs[0] + xs[xs.length - 1]) / 2 : leaves++;
    branches.push(...xs.map((below) => [x, below, level]));
    dots.push({ x, level, colour: colourOf(round - level, node) });
    return x;
  };
  place(root, 0);
  const gap = Math.min(48, (WIDTH - 2 * MARGIN) / leaves);
  const toX = (/** @type {number} */ x) => WIDTH / 2 + gap * (x - (leaves - 1) / 2);
  const toY = (/** @type {number} */ level) =>
    depth ? MARGIN + ((HEIGHT - 2 * MARGIN) * level) / depth : HEIGHT / 2;
  const d = branches.map(([a, b, level]) => `M${toX(a)} ${toY(level)}L${toX(b)} ${toY(level + 1)}`);
  const circles = dots.map(({ x, level, colour }) => {
    const room = (gap * leaves) / dots.filter((dot) => dot.level === level).length;
    const r = Math.max(1.6, Math.min(9, 0.42 * room, (0.4 * HEIGHT) / (depth + 1)));
    const title = svg("title", `Colour ${colour + 1}, after round ${round - level}`);
    return svg("circle", { cx: toX(x), cy: toY(level), r, fill: css(classColour(colour)) }, title);
  });
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Unrolled tree" };
  return { picture: svg("svg.gv-unrolled", frame, svg("path", { d: d.join("") }), circles), depth };
}
