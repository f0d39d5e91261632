// The graph editor: a board to draw on, and the brushes beside it.

import { classColours, DIVERGING, shade } from "../core/colours.js";
import { button, el, iconButton, panel } from "../core/dom.js";
import { counted, number } from "../core/format.js";
import { Board } from "../editor/board.js";
import { Card } from "../editor/card.js";
import { blank, moveAll, Refusal, setDirected } from "../editor/edits.js";
import { History } from "../editor/history.js";
import { answered, lineOf } from "../editor/lines.js";
import { Palette } from "../editor/palette.js";
import { Sync } from "../editor/sync.js";
import { Picker } from "../widgets/picker.js";

const UNDO_ICON = "M9 5 4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3";
const REDO_ICON = "m15 5 5 5-5 5M20 10H10a5 5 0 0 0 0 10h3";
const KEYS =
  "Keys act under the pointer: N adds a node, 1 to 9 paint its class, Delete removes it. " +
  "[ and ] step through the nodes. Ctrl+Z undoes. A right-click deletes, and Shift-drag pans.";
const FEATURES = ["one-hot", "degree", "structural"];

/** It outlives the page, so that Undo works after a look at another one. */
const history = new History();

export default class EditorView {
  constructor(root, send) {
    this.sync = new Sync(root, send);
    this.leftover = Sync.leftover();
    this.board = new Board(this);
    this.board.describe = (node) => {
      const { signal } = this.drawing.nodes[node];
      return [signal && `Signal: ${number(signal)}`];
    };
    this.card = new Card(this);
    this.problem = el("p.gv-problem", { role: "alert" });
    const board = el("div.gv-board", this.board.element, this.problem, this.card.element);
    this.palette = new Palette(this);
    this.undo = iconButton("Undo", UNDO_ICON, () => this.travel("undo"));
    this.redo = iconButton("Redo", REDO_ICON, () => this.travel("redo"));
    const onchange = ({ target }) => {
      this.choose(null);
      this.commit((drawing) => setDirected(drawing, target.checked));
    };
    this.directed = el("input", { type: "checkbox", onchange });
    this.features = new Picker("Features", () =>
      this.commit((drawing) => ({ ...drawing, features: this.features.value })),
    );
    this.status = el("span.gv-note", { role: "status" });
    this.summary = el("p.gv-note");
    const controls = [
      this.status,
      el("label.gv-picker", this.directed, "Directed"),
      button("Tidy", () => this.save(true)),
      button("New blank graph", () => this.startBlank()),
      el("div.gv-player", this.undo, this.redo),
    ];
    const side = el("div.gv-fill", this.palette.element, el("p.gv-note.gv-keyboard", KEYS));
    root.append(
      panel("Draw", controls, board, this.palette.hints),
      panel("Brushes", this.features.element, side, this.summary),
    );
    const keys = (event) =>
      root.isConnected ? this.key(event) : document.removeEventListener("keydown", keys);
    document.addEventListener("keydown", keys);
    // Keys act on what the pointer is over, without a click that would add a node.
    this.board.canvas.addEventListener("pointermove", () => {
      if (!document.activeElement.matches("input, select, textarea")) this.board.canvas.focus();
    });
  }

  get drawing() {
    return history.present?.drawing;
  }

  get line() {
    return history.present?.line;
  }

  update(sheet) {
    this.limits = sheet.limits;
    const kind = this.sync.receive(sheet);
    if (kind === "stale") return;
    this.summary.textContent = sheet.summary;
    if (kind === "other") this.open(JSON.parse(sheet.drawing), sheet.line);
    else answered(sheet.line);
    if (kind === "answer" && sheet.tidied) {
      this.commit((drawing) => moveAll(drawing, sheet.tidied));
      this.board.fit();
    }
    // The answer to an earlier edit must not take away the refusal of a later one.
    if (sheet.problem || kind === "other") this.problem.textContent = sheet.problem;
    this.report();
  }

  open(drawing, { key, version, name }) {
    this.choose(null);
    const line = lineOf({ key, version, name });
    if (JSON.stringify(drawing) !== JSON.stringify(this.drawing)) history.push({ drawing, line });
    else history.present.line = line;
    for (const edit of this.leftover.splice(0)) this.commit(() => edit.drawing, lineOf(edit.line));
    this.preview(this.drawing);
    this.board.fit();
  }

  startBlank() {
    this.choose(null);
    this.commit(blank, lineOf());
    this.board.fit();
  }

  /** Make `edit(drawing)` the drawing, unless it is refused. */
  commit(edit, line = this.line) {
    try {
      const drawing = edit(this.drawing);
      for (const part of ["nodes", "edges", "classes"]) {
        const most = this.limits[part].toLocaleString("en");
        if (drawing[part].length > this.limits[part]) {
          throw new Refusal(`A drawing holds at most ${most} ${part}. Delete some first.`);
        }
      }
      if (drawing !== this.drawing) {
        history.push({ drawing, line });
        this.save();
      }
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.problem.textContent = error.message;
    }
    this.preview(this.drawing);
  }

  /** Show a drawing without keeping it, as during a drag. */
  preview(drawing) {
    const { board, palette } = this;
    const { brush = null, signal } = palette.tool;
    board.brush = brush;
    board.display(drawing);
    const values = drawing.nodes.map((node) => node.signal);
    const limit = Math.max(1, ...values.map(Math.abs));
    board.paint(
      signal ? shade(values, DIVERGING, -limit, limit) : classColours(board.scene.targets),
    );
    board.notice.textContent = drawing.nodes.length ? "" : "Tap anywhere to add a node.";
    board.element.classList.toggle("gv-blank", !drawing.nodes.length);
    palette.draw();
    this.directed.checked = drawing.directed;
    this.features.offer(drawing.source ? ["original", ...FEATURES] : FEATURES);
    this.features.select.value = drawing.features;
    this.report();
  }

  /** Open the card of a node or an edge, at this pixel; or close it. */
  choose(item, at, typing) {
    this.card.close();
    this.board.chosen = item;
    if (item) this.card.open(item, at, typing);
    this.board.pointing = false;
    this.board.invalidate();
  }

  save(tidy = false) {
    this.problem.textContent = "";
    this.sync.save(this.drawing, tidy, this.line);
    this.report();
  }

  travel(way) {
    this.choose(null);
    const before = this.drawing;
    if (!history[way]()) return;
    this.save();
    this.preview(this.drawing);
    const moved = this.drawing.nodes.filter((node, i) => node.x !== before.nodes[i]?.x);
    const { width, height } = this.board.camera;
    const outside = this.board.pixels.some((at, i) => at < 0 || at > (i % 2 ? height : width));
    if (moved.length > 1 && outside) this.board.fit();
  }

  report() {
    const { nodes, edges } = this.drawing;
    const size = `${counted(nodes.length, "node")}, ${counted(edges.length, "edge")}`;
    this.status.textContent = `${size} · ${this.sync.saved ? "saved" : "saving…"}`;
    this.undo.disabled = !history.past.length;
    this.redo.disabled = !history.future.length;
  }

  key(event) {
    const letter = event.key.toLowerCase();
    const typing = event.target.matches("textarea, input:not([type=checkbox])");
    if (letter === "escape") this.choose(null);
    if (typing || !(event.ctrlKey || event.metaKey) || !["y", "z"].includes(letter)) return;
    event.preventDefault();
    this.travel(letter === "y" || event.shiftKey ? "redo" : "undo");
  }
}
