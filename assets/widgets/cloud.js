// @ts-check
// A small scatter of the nodes' vectors, on a scale that all layers and networks share.

import { classColour, css } from "../core/colours.js";
import { el, svg } from "../core/dom.js";
import { key } from "./legend.js";

const MOST_CLASSES = 8;

/**
 * @param {ArrayLike<number>} classes
 * @param {number} extent of the frame. Vectors of length 1 lie about 1 from their mean at most.
 * @returns {SVGElement}
 */
export function cloud(classes, extent = 1.5) {
  const r = extent * (classes.length > 60 ? 0.027 : 0.047);
  return svg(
    "svg",
    { viewBox: [-extent, -extent, 2 * extent, 2 * extent].join(" ") },
    Array.from(classes, (index) => svg("circle", { r, fill: css(classColour(index), 0.8) })),
  );
}

/** @param {Element[]} clouds @param {ArrayLike<number>} points x and y of all their dots */
export function placeDots(clouds, points) {
  let i = 0;
  for (const one of clouds) {
    const edge = -0.96 * /** @type {SVGSVGElement} */ (one).viewBox.baseVal.x;
    const next = () => Math.max(-edge, Math.min(edge, points[i++])).toFixed(3);
    for (const dot of one.children) for (const axis of ["cx", "cy"]) dot.setAttribute(axis, next());
  }
}

/** @param {string[]} names */
export const classKeys = (names) =>
  (names.length > MOST_CLASSES ? [] : names).map((name, i) =>
    key("disc", el("span", name), css(classColour(i))),
  );
