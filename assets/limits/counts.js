// @ts-check
// How often each colour occurs in each of two graphs: one's bars rise, and the other's hang.

import { classColour, css } from "../core/colours.js";
import { svg } from "../core/dom.js";

const [WIDTH, HEIGHT, LEFT, AXIS] = [400, 170, 44, 8];
const LABELLED = 13; // the narrowest bar that has room for numbers

/**
 * @param {number[]} colours of the left graph's `split` nodes, and then of the right one's
 * @param {number} split
 * @returns {{picture: SVGElement, unequal: number}} with how many colours' counts differ
 */
export function counts(colours, split) {
  const used = [...new Set(colours)].sort((a, b) => a - b);
  const sides = [colours.slice(0, split), colours.slice(split)];
  const tallies = used.map((colour) => sides.map((all) => all.filter((c) => c === colour).length));
  const step = Math.min(56, (WIDTH - LEFT) / used.length);
  const first = LEFT + (WIDTH - LEFT - step * used.length) / 2;
  const scale = (HEIGHT / 2 - AXIS - 16) / Math.max(1, ...tallies.flat());
  const text = (/** @type {number} */ x, /** @type {number} */ y, /** @type {string} */ words) =>
    svg("text", { x, y: y + 4, "text-anchor": "middle" }, words);
  const columns = used.map((colour, i) => {
    const [left, right] = tallies[i];
    const x = first + i * step;
    const bar = { x: x + 0.15 * step, width: 0.7 * step, fill: css(classColour(colour)) };
    const [top, bottom] = [HEIGHT / 2 - AXIS - scale * left, HEIGHT / 2 + AXIS + scale * right];
    return svg(
      "g",
      svg("title", `Colour ${colour + 1}: ${left} on the left, ${right} on the right`),
      left !== right && svg("rect.gv-unequal", { x, width: step, height: HEIGHT }),
      svg("rect", { ...bar, y: top, height: scale * left }),
      svg("rect", { ...bar, y: HEIGHT / 2 + AXIS, height: scale * right }),
      step >= LABELLED && [
        text(x + step / 2, top - 8, String(left)),
        text(x + step / 2, HEIGHT / 2, left === right ? "=" : "≠"),
        text(x + step / 2, bottom + 8, String(right)),
      ],
    );
  });
  const frame = { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Colour counts" };
  const beside = first - LEFT / 2;
  const names = [text(beside, 0.3 * HEIGHT, "Left"), text(beside, 0.7 * HEIGHT, "Right")];
  const unequal = tallies.filter(([left, right]) => left !== right).length;
  return { picture: svg("svg.gv-counts", frame, names, columns), unequal };
}
