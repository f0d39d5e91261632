// @ts-check
// The graph as a drawing. Each node wears its row of a table as stripes.

import { classColour, css } from "../core/colours.js";
import { el, svg } from "../core/dom.js";
import { upTo } from "./diagram.js";
import { at } from "./writing.js";

/**
 * @typedef {import("./diagram.js").Diagram} Diagram
 * @typedef {import("./writing.js").Message} Message
 */

const [WIDTH, HEIGHT, MARGIN] = [100, 80, 10];
const NEAREST = 22;
const SHORTEST_LABELLED = 28; // on a shorter edge the nodes would cover the label

/** Each node's place in the drawing. @param {Diagram} d @returns {number[][]} */
export function placesOf(d) {
  const /** @type {number[][]} */ points = d.data.points;
  const [xs, ys] = [WIDTH, HEIGHT].map((side, axis) => {
    const values = points.map((point) => (axis ? -point[1] : point[0]));
    const [low, span] = [Math.min(...values), Math.max(...values) - Math.min(...values)];
    return values.map((v) => MARGIN + (side - 2 * MARGIN) * (span > 1e-6 ? (v - low) / span : 0.5));
  });
  return apart(xs.map((x, row) => [x, ys[row]]));
}

/** Nudges nodes that would overlap. @param {number[][]} places */
function apart(places) {
  for (let round = 0; round < 30; round++) {
    for (const [i, one] of places.entries()) {
      for (const other of places.slice(0, i)) {
        const gap = [one[0] - other[0] || 0.1, one[1] - other[1] || 0.1];
        const push = Math.max(0, NEAREST / Math.hypot(...gap) - 1) / 2;
        for (const [axis, side] of [WIDTH, HEIGHT].entries()) {
          const within = (/** @type {number} */ v) => Math.max(MARGIN, Math.min(side - MARGIN, v));
          one[axis] = within(one[axis] + push * gap[axis]);
          other[axis] = within(other[axis] - push * gap[axis]);
        }
      }
    }
  }
  return places;
}

/** A line, with an arrowhead past its middle if `size` is not 0. @param {number[]} from @param {number[]} to @param {number} size */
export function arrow([x, y], [toX, toY], size) {
  const line = `M${x} ${y}L${toX} ${toY}`;
  const length = Math.hypot(toX - x, toY - y);
  if (!size || !length) return line;
  const [dx, dy] = [(size * (toX - x)) / length, (size * (toY - y)) / length];
  const [tipX, tipY] = [(x + toX) / 2 + dx / 2, (y + toY) / 2 + dy / 2];
  return `${line}M${tipX - dx - 0.7 * dy} ${tipY - dy + 0.7 * dx}L${tipX} ${tipY}l${0.7 * dy - dx} ${-dy - 0.7 * dx}`;
}

export class Picture {
  /** @param {Diagram} d @param {?number} stage whose rows it shows; with none, it is the large one */
  constructor(d, stage) {
    this.stage = stage;
    this.places = placesOf(d);
    this.head = stage === null ? 2.4 : 3.6;
    const edges = d.data.edges.map((/** @type {number[]} */ [from, to]) =>
      svg("path.gv-edge", {
        d: arrow(this.places[from], this.places[to], d.data.directed * this.head),
      }),
    );
    this.messages = svg("g");
    /** @type {HTMLElement[]} */
    this.nodes = d.rows.map((row) => {
      const [x, y] = this.places[row];
      const style = { left: `${x}%`, top: `${(100 * y) / HEIGHT}%` };
      const named = stage === null ? { type: "button", "aria-label": d.names[row] } : {};
      const node = el(stage === null ? "button.gv-node" : "span.gv-node", {
        style,
        "data-node": row,
        ...named,
      });
      node.append(stage === null && d.names[row].length <= 4 ? d.names[row] : d.marks[row]);
      node.classList.toggle("gv-given", d.data.trained[row] && d.data.level !== "graph");
      return node;
    });
    const drawing = svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": true },
      edges,
      this.messages,
    );
    this.element = el("div.gv-sketch", { "aria-hidden": stage !== null }, drawing, this.nodes);
    this.element.classList.toggle(
      "gv-uses-edges",
      stage === null || stage === 0 || Boolean(d.stages[stage].senders),
    );
  }

  /** @param {Diagram} d */
  draw(d) {
    const { stage } = this;
    for (const [row, node] of this.nodes.entries()) {
      const [truth, guess] = [d.data.targets[row], d.predicted(row)];
      const columns = upTo(stage === null ? 0 : d.stages[stage].columns.length);
      const byClass = stage === null || d.stages[stage].kind === "softmax";
      const colours = byClass
        ? [css(classColour(stage === null ? truth : guess), 0.6)]
        : columns.map((column) => d.colour(at(stage, row, column)));
      const edge = (/** @type {number} */ i) => `${(100 * i) / colours.length}%`;
      const stripes = colours.map((colour, i) => `${colour} ${edge(i)} ${edge(i + 1)}`);
      node.style.backgroundImage = `linear-gradient(90deg, ${stripes.join()})`;
      node.classList.toggle("gv-wrong", byClass && Math.min(truth, guess) >= 0 && truth !== guess);
    }
  }

  /** @param {Message[]} messages @param {Set<number>} lit @param {?Set<number>} [bright] the others fade */
  light(messages, lit, bright) {
    const drawn = messages.filter(({ from, to }) => from !== to);
    const paths = drawn.map(({ from, to }) =>
      svg("path.gv-message", {
        d: arrow(this.places[from], this.places[to], this.head),
        "data-from": from,
        "data-to": to,
      }),
    );
    const labels = drawn.flatMap(({ from, to, label }) => {
      const [x, y] = [0, 1].map((axis) => (this.places[from][axis] + this.places[to][axis]) / 2);
      const length = Math.hypot(...this.places[from].map((at, axis) => at - this.places[to][axis]));
      return label && this.stage === null && length >= SHORTEST_LABELLED
        ? [svg("text", { x, y: y - 3 }, label)]
        : [];
    });
    this.messages.replaceChildren(...paths, ...labels);
    for (const [row, node] of this.nodes.entries()) {
      node.classList.toggle("gv-used", lit.has(row));
      node.classList.toggle("gv-faded", Boolean(bright && !bright.has(row)));
    }
  }
}
