// @ts-check
// Scarselli's encoding network: the graph, with a unit F and an output g in each node's place.

import { el, svg } from "../core/dom.js";
import { arrow, placesOf } from "./picture.js";

/** @typedef {import("./diagram.js").Diagram} Diagram */

export class EncodingNetwork {
  /** @param {Diagram} d */
  constructor(d) {
    const places = placesOf(d).map(([x, y]) => [x - 3, 1.4 * y]);
    const /** @type {number[][]} */ senders = d.stages[1].senders;
    /** @type {SVGElement[]} */
    this.wires = senders.flatMap((each, to) =>
      each.map((from) => {
        // Each direction keeps to its own side.
        const [dx, dy] = [0, 1].map((axis) => places[to][axis] - places[from][axis]);
        const side = 1.4 / (Math.hypot(dx, dy) || 1);
        const [start, end] = [from, to].map((row) => [
          places[row][0] - side * dy,
          places[row][1] + side * dx,
        ]);
        return svg("path.gv-edge", { d: arrow(start, end, 2), "data-from": from, "data-to": to });
      }),
    );
    /** @type {SVGElement[]} */
    this.units = places.map(([x, y], row) =>
      svg(
        "g.gv-unit",
        { transform: `translate(${x} ${y})`, "data-node": row },
        svg("path.gv-edge", { d: "M0 0L8 -7" }),
        svg("rect", { x: -5, y: -4, width: 10, height: 8, rx: 1 }),
        svg(
          "text",
          { y: 1.8 },
          svg("tspan.gv-italic", "F"),
          svg("tspan", { "font-size": 3.6, dy: 1, dx: 0.5 }, d.marks[row]),
        ),
        svg("circle", { cx: 8, cy: -7, r: 2.8 }),
        svg("text.gv-italic", { x: 8, y: -6, "font-size": 4.2 }, "g"),
      ),
    );
    this.element = el(
      "section.gv-layer.gv-encoding",
      el("header", el("b", "Encoding network")),
      svg("svg", { viewBox: "0 0 100 112", "aria-hidden": true }, this.wires, this.units),
      el(
        "p.gv-note",
        "Each node has a copy of F, which updates its state, and of g, which reads its output.",
      ),
    );
  }

  /** @param {number} [node] */
  light(node) {
    for (const wire of this.wires)
      wire.classList.toggle("gv-message", wire.dataset.to === `${node}`);
    for (const [row, unit] of this.units.entries()) unit.classList.toggle("gv-used", row === node);
  }
}
