// A point's nearest in the layer, beside its neighbours in the graph.

import { classColour, css } from "../core/colours.js";
import { el } from "../core/dom.js";
import { key } from "../widgets/legend.js";

const MOST_LISTED = 12;

export class Neighbours {
  element = el("div.gv-neighbours");

  /** @param {number[]} near */
  show(scene, place, near) {
    const summary = JSON.stringify([place, near]);
    if (summary === this.summary && scene === this.scene) return;
    Object.assign(this, { summary, scene });
    if (!near) return this.element.replaceChildren();
    const joined = scene.ofGraphs ? [] : scene.neighbours(place);
    const list = (title, nodes, others) => {
      const truth = scene.targets[place];
      const same = nodes.filter((node) => scene.targets[node] === truth).length;
      const entries = nodes.slice(0, MOST_LISTED).map((node) => {
        const name = el(others.includes(node) ? "b" : "span", scene.name(node));
        const events = {
          onpointerenter: () => scene.hover(node),
          onpointerleave: () => scene.hover(-1),
          onclick: () => scene.select((other) => other === node),
        };
        const swatch = key("disc", name, css(classColour(scene.targets[node])));
        return el("button", { type: "button", ...events }, swatch);
      });
      const share = truth < 0 ? "" : `: ${same} of ${nodes.length} in its class`;
      const more = nodes.length > MOST_LISTED && `and ${nodes.length - MOST_LISTED} more`;
      return el("div", el("p.gv-note", title + share), el("div.gv-legend", entries, more));
    };
    this.element.replaceChildren(
      list("Nearest embeddings", near, joined),
      scene.ofGraphs ? "" : list("Neighbours in the graph", joined, near),
    );
  }
}

/** For a plane's underlay: a line from the point at `place` to each of the `others`. */
export function drawSpokes(plane, context, place, others, colour) {
  context.strokeStyle = colour;
  context.lineWidth = 1.5;
  context.beginPath();
  for (const other of others) {
    context.moveTo(...plane.at(place));
    context.lineTo(...plane.at(other));
  }
  context.stroke();
}
