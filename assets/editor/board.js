// The canvas that is drawn on: what a tap, a drag or a key does to the drawing.

import { Scene } from "../core/scene.js";
import { Plane } from "../plane/plane.js";
import { addEdge, addNode, changeNode, paintClass, removeEdge, removeNode } from "./edits.js";
import { annotate, distanceToEdge } from "./marks.js";

const BRUSH_STEP = 4;
const FINGER_SLACK = 14;
const PHONE = 500; // pixels across its short side

/**
 * @typedef {{node: number}|{edge: number}} Item
 * @typedef {(drawing: object, item: Item) => object} Brush
 */

export const erase = (drawing, { node, edge }) =>
  node === undefined ? removeEdge(drawing, edge) : removeNode(drawing, node);

export class Board extends Plane {
  /** @type {?Brush} what a tap or a stroke does; without one, they change the graph's shape */
  brush = null;
  /** @type {?Item} */
  chosen = null;
  #band = null;
  #pointer = null;

  /** @param editor has the `drawing`, and can `preview` or `commit` another and `choose` an item */
  constructor(editor) {
    super("The drawing");
    this.editor = editor;
    this.camera.margin = Math.min(innerWidth, innerHeight) > PHONE ? 70 : 30;
    this.lassoButton.remove();
    this.edits = (x, y) => Boolean(this.brush) || this.nodeAt(x, y, FINGER_SLACK) >= 0;
    this.underlay = (context, look) =>
      annotate(context, this.drawing, this.pixels, { ...look, band: this.#band }, this.chosen);
    this.canvas.addEventListener("keydown", (event) => this.#key(event));
    // A touch is followed by a click on whatever is under the finger by then, such as a card.
    this.canvas.addEventListener("touchend", (event) => event.cancelable && event.preventDefault());
    this.canvas.addEventListener("contextmenu", (event) => {
      event.preventDefault();
      if (event.button === 2) this.#remove(this.itemAt(event.offsetX, event.offsetY));
    });
  }

  display(drawing) {
    this.drawing = drawing;
    const { nodes, edges, directed, classes } = drawing;
    const weighted = edges.some((edge) => edge[2] !== 1);
    const scene = new Scene({
      points: Float32Array.from(nodes.flatMap(({ x, y }) => [x, y])),
      edges: Int32Array.from(edges.flatMap((edge) => edge.slice(0, 2))),
      weights: weighted ? Float32Array.from(edges, (edge) => edge[2]) : null,
      directed,
      names: nodes.map((node) => node.name),
      targets: Int16Array.from(nodes, (node) => node.target),
      classNames: classes,
      parts: Uint8Array.from(nodes, (node) => node.mark % 4),
    });
    this.show(scene, false);
  }

  fit() {
    this.place(this.points, this.points);
  }

  /** @returns {?Item} */
  itemAt(x, y, slack = 6) {
    const node = this.nodeAt(x, y, slack);
    if (node >= 0) return { node };
    let [found, nearest] = [null, slack];
    this.drawing.edges.forEach((ends, edge) => {
      const distance = distanceToEdge(this.pixels, ends, this.radius, x, y);
      if (distance < nearest) [found, nearest] = [{ edge }, distance];
    });
    return found;
  }

  hover(x, y) {
    this.#pointer = Number.isFinite(x) ? [x, y] : null;
    super.hover(x, y);
    if (this.chosen) this.pointing = false;
  }

  tap(x, y, event) {
    this.canvas.focus({ preventScroll: true }); // which ends any typing, as the click would have
    const item = this.itemAt(x, y, slackOf(event));
    if (this.brush) item && this.editor.commit((drawing) => this.brush(drawing, item));
    else if (item || this.chosen) this.editor.choose(item, [x, y], event.pointerType !== "touch");
    else this.editor.commit((drawing) => addNode(drawing, ...this.camera.toPlane(x, y)));
  }

  drag(x, y, event) {
    this.editor.choose(null);
    this.hover(-Infinity, 0);
    if (this.brush && !event.shiftKey) return this.#stroke(x, y, slackOf(event));
    const node = this.nodeAt(x, y, slackOf(event));
    return node < 0 || this.brush ? this.pan(x, y) : this.#carry(node, slackOf(event));
  }

  /** Dropped on another node, a node goes back and leaves an edge. Elsewhere it stays. */
  #carry(node, slack) {
    const [before, pixels] = [this.drawing, this.pixels];
    const outcome = (x, y) => {
      this.pixels = pixels;
      const other = this.nodeAt(x, y, slack);
      this.#band = other >= 0 && other !== node ? [node, other] : null;
      if (this.#band) return addEdge(before, node, other);
      const [px, py] = this.camera.toPlane(x, y);
      return changeNode(before, node, { x: px, y: py });
    };
    const finish = (drawing) => {
      this.#band = null;
      this.editor.commit(() => drawing);
    };
    return {
      move: (x, y) => this.editor.preview(outcome(x, y)),
      end: (x, y) => finish(outcome(x, y)),
      cancel: () => finish(before),
    };
  }

  /** A whole stroke is one edit. A quick one must not skip what lies between its events. */
  #stroke(x, y, slack) {
    const before = this.drawing;
    let last = [x, y];
    const move = (toX, toY) => {
      const steps = Math.ceil(Math.hypot(toX - last[0], toY - last[1]) / BRUSH_STEP) || 1;
      for (let step = 0; step <= steps; step++) {
        const at = [toX, toY].map((end, axis) => last[axis] + ((end - last[axis]) * step) / steps);
        const item = this.itemAt(...at, slack);
        const drawing = item ? this.brush(this.drawing, item) : this.drawing;
        if (drawing !== this.drawing) this.editor.preview(drawing);
      }
      last = [toX, toY];
    };
    const end = () => this.editor.commit(() => this.drawing);
    return { move, end, cancel: () => this.editor.commit(() => before) };
  }

  #remove(item) {
    if (!item) return;
    this.editor.choose(null);
    this.editor.commit((drawing) => erase(drawing, item));
  }

  #key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const item = this.chosen ?? (this.#pointer && this.itemAt(...this.#pointer));
    const { width, height } = this.camera;
    if (event.key === "Delete" || event.key === "Backspace") this.#remove(item);
    else if (/^[0-9]$/.test(event.key) && item?.node !== undefined) {
      this.editor.commit((drawing) => paintClass(drawing, item.node, Number(event.key) - 1));
    } else if (event.key === "n") {
      const place = this.camera.toPlane(...(this.#pointer ?? [width / 2, height / 2]));
      this.editor.commit((drawing) => addNode(drawing, ...place));
    } else if ("[]".includes(event.key) && this.scene.count) {
      const [step, count] = [event.key === "]" ? 1 : -1, this.scene.count];
      const node = ((this.chosen?.node ?? (step > 0 ? -1 : 0)) + step + count) % count;
      this.editor.choose({ node }, this.pixels.subarray(2 * node, 2 * node + 2), false);
    } else return;
    event.preventDefault();
  }
}

const slackOf = (event) => (event.pointerType === "touch" ? FINGER_SLACK : 6);
