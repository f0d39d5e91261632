// The graph around the node that is looked at. A tap moves the ring to another.

import { el, panel } from "../core/dom.js";
import { Plane } from "../plane/plane.js";
import { drawRing } from "../plane/shapes.js";
import { Colouring } from "../widgets/colouring.js";

export class FocusPlane extends Plane {
  node = -1;
  /** @type {?(context: CanvasRenderingContext2D, look: object) => void} under the ring */
  marks = null;

  constructor(label, send) {
    super(label);
    this.send = send;
    this.lassoButton.remove();
    this.colouring = new Colouring(this);
    this.title = el("span");
    this.verdict = el("span.gv-note", { role: "status" });
    this.underlay = (context, look) => {
      this.marks?.(context, look);
      if (this.node >= 0) drawRing(context, this.at(this.node), look);
    };
  }

  /** A card that names the node, with the legend and then `below` under the picture. */
  panel(controls, ...below) {
    const { title, verdict, element, colouring } = this;
    return panel(title, [verdict, ...controls], element, colouring.legend.element, ...below);
  }

  /** Takes what gnnviz/figures/inspect.py sends. After an edit, the camera stays. */
  focus({ scene, ids, node, title, verdict }) {
    const corner = (of) => String(of?.points.subarray(0, 4));
    this.show(scene, corner(scene) !== corner(this.scene));
    Object.assign(this, { ids, node, squares: null });
    this.title.textContent = title;
    this.verdict.textContent = verdict;
    this.invalidate();
  }

  choose(node) {
    if (node < 0 || this.ids[node] < 0) return;
    this.node = node;
    this.invalidate();
    // The time makes it news, also for a node that was the last to be sent.
    this.send({ node: this.ids[node], at: Date.now() });
  }

  tap(x, y) {
    this.choose(this.nodeAt(x, y, 12));
  }

  /** Attributes for a table's row that stands for a node. */
  linked(node) {
    if (!(node >= 0)) return {};
    return {
      "data-node": node,
      onpointerenter: () => this.scene.hover(node),
      onpointerleave: () => this.scene.hover(-1),
      onpointerdown: () => this.choose(node),
    };
  }

  /** While the pointer is on a node, mark its rows in `element`. */
  highlightIn(element) {
    this.stopHighlighting?.();
    const mark = () => {
      for (const row of element.querySelectorAll("[data-node]")) {
        row.classList.toggle("gv-pointed", Number(row.dataset.node) === this.scene.hovered);
      }
    };
    this.stopHighlighting = this.scene.watch(element, mark);
    mark();
  }
}
