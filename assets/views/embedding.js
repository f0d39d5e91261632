// A layer's activations in the plane, still or in motion, linked to the graph.

import { el, panel } from "../core/dom.js";
import { counted } from "../core/format.js";
import { drawSpokes, Neighbours } from "../embedding/neighbours.js";
import { reportSelection, Scatter } from "../embedding/scatter.js";
import { Plane } from "../plane/plane.js";
import { Gallery } from "../widgets/gallery.js";
import { Player } from "../widgets/player.js";

export default class EmbeddingView {
  constructor(root, send) {
    this.send = send;
    this.gallery = new Gallery(send);
    this.graph = new Plane("The graph");
    this.scatter = new Scatter("The embedding", () =>
      this.graph.paint(this.scatter.plane.colours, this.scatter.plane.crosses),
    );
    const { plane, colouring, title, pending, measures, caution } = this.scatter;
    this.graph.describe = plane.describe;
    for (const one of [plane, this.graph]) {
      one.underlay = (context) =>
        this.near && drawSpokes(one, context, this.data.single, this.near, "#d55e00");
    }
    this.player = new Player("Frame", (position) => this.draw(position), {
      rate: 1.2,
      seconds: 12,
    });
    this.neighbours = new Neighbours();
    this.beside = el("span");
    this.selected = el("span.gv-note", { role: "status" });
    root.append(
      panel(
        title,
        [pending, colouring.picker.element],
        plane.element,
        colouring.legend.element,
        this.player.element,
      ),
      el(
        "div.gv-stack",
        panel(
          this.beside,
          this.selected,
          this.graph.element,
          this.gallery.element,
          this.gallery.legend,
          this.neighbours.element,
        ),
        panel("Quality of the picture", [], measures, caution),
      ),
    );
  }

  update(data) {
    const { scene, gallery, frames, subject, pending } = data;
    const before = this.data;
    this.data = data;
    this.graph.element.hidden = Boolean(gallery);
    this.gallery.element.hidden = this.gallery.legend.hidden = !gallery;
    this.beside.textContent = gallery ? "Graphs" : "Graph";
    if (gallery) this.gallery.show(gallery);
    this.graph.show(scene);
    this.scatter.show(scene, data);
    this.player.element.hidden = frames.length < 2;
    this.player.growing = Boolean(pending);
    this.player.setFrames(frames.map((frame) => frame.label));
    if (frames.length < 2) this.player.play(false);
    else if (!(before?.frames.length > 1) || subject !== before.subject) this.player.autoplay();
    if (scene !== before?.scene) {
      this.unwatch?.();
      this.count([]);
      this.unwatch = reportSelection(scene, this.selected, this.send, (places) =>
        this.count(places),
      );
    }
  }

  draw(position) {
    const { scene, single, neighbours } = this.data;
    const near = scene.selection?.[single] ? neighbours?.[Math.round(position)] : undefined;
    if (near !== this.near) {
      this.near = near;
      for (const plane of [this.scatter.plane, this.graph]) plane.alsoLit = near;
      this.graph.invalidate();
    }
    this.neighbours.show(scene, single, near);
    this.scatter.draw(position);
  }

  count(places) {
    const { scene } = this.data;
    const noun = scene.ofGraphs ? "graph" : "node";
    const advice = scene.ofGraphs
      ? "Click or lasso points to see their graphs"
      : "Click or lasso in either picture";
    const single = `${scene.ofGraphs ? "" : "Selected: "}${scene.name(places[0])}. Lines go to its nearest.`;
    this.selected.textContent =
      [advice, single][places.length] ?? `${counted(places.length, noun)} selected`;
    this.draw(this.player.position);
  }
}
