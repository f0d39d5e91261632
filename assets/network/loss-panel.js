// @ts-check
// The loss by epoch or, in the backward pass of any model, the gradient at each of its weights.

import { el, svg } from "../core/dom.js";
import { number } from "../core/format.js";
import { rounded } from "./diagram.js";

/** @typedef {import("./diagram.js").Diagram} Diagram */

const EPOCH = "In each epoch, every weight takes a small step to lower it.";
const EDITED = "The weights are still those learned before your edits.";
const [LEFT, RIGHT, TOP, BOTTOM] = [30, 190, 8, 104];

/** @param {Diagram} d @returns {Node[]} */
export function lossPanel(d) {
  return d.backward && !d.plain ? lengths(d) : curve(d);
}

/** @param {Diagram} d */
function lengths(d) {
  const /** @type {{name: string, shape: number[], lengths: number[]}[]} */ weights =
      d.data.weights;
  const largest = Math.max(...weights.flatMap((each) => each.lengths)) || 1;
  const bars = weights.map(({ name, shape, lengths }) => {
    const style = { backgroundSize: `${(100 * lengths[d.frame]) / largest}% 100%` };
    const title = `${name}: ${shape.join(" × ")}`;
    return el("li", { style, title }, el("span", name), number(lengths[d.frame]));
  });
  return [el("h4", "Gradient’s length, by weight"), el("ul.gv-lengths", bars)];
}

/** @param {Diagram} d */
function curve(d) {
  const { epochs, losses, curve: every } = d.data;
  const /** @type {(?number)[]} */ values = every ?? losses;
  const points = values.flatMap((loss, i) =>
    loss === null ? [] : [[every ? i : epochs[i], loss]],
  );
  if (!points.length)
    return [el("p.gv-note", "Nothing is marked for training, so there is no loss.")];
  const [last, highest] = [0, 1].map(
    (axis) => points.reduce((most, p) => Math.max(most, p[axis]), 0) || 1,
  );
  const place = (/** @type {number[]} */ [epoch, loss]) => [
    LEFT + ((RIGHT - LEFT) * epoch) / last,
    BOTTOM - ((BOTTOM - TOP) * loss) / highest,
  ];
  const past = points.filter(([epoch]) => epoch <= epochs[d.frame]);
  const [cx, cy] = place(past.at(-1) ?? points[0]);
  /** @type {(x: number, y: number, anchor: string, words: string) => Node} */
  const text = (x, y, anchor, words) => svg("text", { x, y, "text-anchor": anchor }, words);
  const line = (/** @type {number[][]} */ some) => ({ points: some.map(place).join(" ") });
  const chart = svg(
    "svg.gv-loss",
    { viewBox: "0 0 198 120", "aria-label": "The loss by epoch" },
    svg("path", { d: `M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}` }),
    svg("polyline", line(points)),
    svg("polyline.gv-past", line(past)),
    svg("circle", { cx, cy, r: 3.5 }),
    text(LEFT - 4, TOP + 4, "end", rounded(highest)),
    text(LEFT - 4, BOTTOM + 3, "end", "0"),
    text((LEFT + RIGHT) / 2, BOTTOM + 13, "middle", "epoch"),
    text(RIGHT, BOTTOM + 13, "end", `${last}`),
  );
  const { edges, features } = d.data.edits;
  const note = el("p.gv-note", edges.length + features.length ? EDITED : EPOCH);
  return [el("h4", "Loss in training"), chart, note];
}
