// @ts-check
// One graph of a pair: a board to edit it on, and the unrolled tree of its chosen node.

import { classColours } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { counted } from "../core/format.js";
import { Board } from "../editor/board.js";
import { drawRing } from "../plane/shapes.js";
import { drawingOf, neighboursIn, textOf } from "./sketch.js";
import { unrolled } from "./unrolled.js";

/** @typedef {import("./sketch.js").Drawing} Drawing */

export class Side {
  text = "~";
  drawing = drawingOf(this.text);
  root = 0;
  round = 0;
  /** @type {((round: number, node: number) => number) | null} null until Python has seen this graph */
  colourOf = null;
  size = el("span.gv-note");
  tree = el("div.gv-fill");
  cut = el("span.gv-note");

  /** @param {string} name @param {(text: string, drawing: Drawing) => void} edited */
  constructor(name, edited) {
    this.edited = edited;
    /** @type {any} */
    this.board = new Board(this);
    this.board.camera.margin = 24;
    this.board.canvas.ariaLabel = `${name} graph`;
    this.board.underlay = this.#ring.bind(this);
    this.graphPanel = panel(`${name} graph`, this.size, this.board.element);
    this.treePanel = panel("The ringed node's receptive field", this.cut, this.tree);
  }

  /** @param {string} text @param {boolean} fitted whether to fit the frame to it */
  open(text, fitted) {
    if (text !== this.text) [this.drawing, this.colourOf] = [drawingOf(text), null];
    this.text = text;
    if (fitted || this.root >= this.drawing.nodes.length) this.root = 0;
    this.preview(this.drawing);
    if (!fitted) return;
    const { board } = this;
    board.place(board.points, this.drawing.nodes.length > 1 ? board.points : [-99, -99, 99, 99]);
  }

  /** @param {number} round */
  show(round) {
    this.round = round;
    this.preview(this.drawing);
    const { drawing, root, colourOf } = this;
    if (!colourOf) return;
    const found = drawing.nodes.length
      ? unrolled(neighboursIn(drawing), root, round, colourOf)
      : null;
    this.tree.replaceChildren(found?.picture ?? "");
    this.cut.textContent = found && found.depth < round ? `Top ${counted(found.depth, "hop")}` : "";
  }

  /** @param {CanvasRenderingContext2D} context @param {{ink: string, radius: number}} look */
  #ring(context, look) {
    if (this.root < this.board.scene.count) drawRing(context, this.board.at(this.root), look);
  }

  // The board calls the three that follow.

  /** @param {Drawing} drawing */
  preview(drawing) {
    const { board, colourOf, round } = this;
    const { nodes, edges } = drawing;
    const known = colourOf && nodes.length === this.drawing.nodes.length;
    const colours = nodes.map(({ target }, node) => (known ? colourOf(round, node) : target));
    board.display(drawing);
    // The numbers tell colours apart that the eye cannot.
    board.scene.names = colours.map((colour) => String(colour + 1));
    board.scene.describe = (/** @type {number} */ node) => [
      `Colour ${colours[node] + 1}`,
      `Neighbours: ${board.scene.neighbours(node).length}`,
    ];
    board.paint(classColours(colours));
    board.notice.textContent = nodes.length ? "" : "Tap anywhere to add a node.";
    this.size.textContent = `${counted(nodes.length, "node")}, ${counted(edges.length, "edge")}`;
  }

  /** @param {(drawing: Drawing) => Drawing} edit */
  commit(edit) {
    const drawing = edit(this.drawing);
    if (textOf(drawing) !== this.text) this.edited(textOf(drawing), drawing);
    this.preview(this.drawing);
  }

  /** @param {?{node?: number}} item */
  choose(item) {
    if (item?.node === undefined) return;
    this.root = item.node;
    this.show(this.round);
  }
}
