// @ts-check
// The whole network. Every number comes from Python; pointing, lighting and playing stay here.

import { button, el, panel } from "../core/dom.js";
import { AccountCard } from "../network/account.js";
import { Diagram, keyOf } from "../network/diagram.js";
import { explain, tour } from "../network/explain.js";
import { GraphPanel } from "../network/graph-panel.js";
import { lossPanel } from "../network/loss-panel.js";
import { Settings } from "../network/settings.js";
import { Strip } from "../network/strip.js";
import { Player } from "../widgets/player.js";

/** @typedef {import("../network/explain.js").Subject} Subject */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export default class NetworkView {
  /** @type {Diagram} */
  diagram = /** @type {any} */ (null);
  /** @type {Strip} */
  strip = /** @type {any} */ (null);
  /** @type {Subject} what was last clicked, tapped or focused */
  chosen = { node: 0 };
  /** @type {?Subject} */
  hovered = null;
  #shape = "";
  /** @type {unknown[]} */
  #drawn = [];

  /** @param {HTMLElement} root @param {(message: object) => void} send */
  constructor(root, send) {
    this.root = root;
    this.settings = new Settings(send);
    this.player = new Player("Epoch", (position) => this.#play(position), { rate: 5 });
    this.player.toggle.append("Train");
    this.directions = ["Forward", "Backward"].map((name, i) =>
      button(name, () => this.#turn(i > 0)),
    );
    this.graph = new GraphPanel(
      () => this.draw(),
      (from, to) => this.#toggleEdge(from, to),
    );
    this.graph.edit.after(this.settings.undo);
    this.account = new AccountCard({
      walk: (by) => this.#walk(by),
      edit: (change) => this.#editFeature(change),
      open: (open) => this.#tell({ open, epoch: this.player.label }),
      centre: () => this.#tell({}),
    });
    this.loss = el("section.gv-pane.gv-loss-card");
    this.room = el("div");
    this.note = el("p.gv-note");
    this.cards = el("div.gv-cards", this.graph.element, this.account.element, this.loss);
    const controls = [
      this.player.element,
      this.settings.element,
      this.note,
      el("div.gv-joined-buttons", this.directions),
    ];
    root.append(panel("The network", controls, this.room, this.cards));
    this.#listen(/** @type {HTMLElement} */ (root.lastElementChild));
    let width = 0;
    new ResizeObserver(() => {
      if (width === this.room.clientWidth) return;
      width = this.room.clientWidth;
      requestAnimationFrame(() => this.strip?.fit());
    }).observe(this.room);
  }

  /** @param {Record<string, any>} data */
  update(data) {
    const before = this.diagram;
    const d = new Diagram(data);
    const differs = (/** @type {string} */ key) =>
      JSON.stringify(before?.data[key]) !== JSON.stringify(data[key]);
    const texts = new Map(
      [...(this.strip?.cells ?? [])].map(([key, { element }]) => [key, element.textContent]),
    );
    const canTurn = data.weights.length > 0;
    this.diagram = Object.assign(d, { backward: Boolean(before?.backward) && canTurn });
    this.directions[1].disabled = !canTurn;
    this.settings.heard(data);
    const outline = d.stages.map(({ kind, title, how, columns, senders }) => [
      kind,
      title,
      how,
      columns,
      senders,
    ]);
    const shape = JSON.stringify([outline, data.names, data.edges, data.trained]);
    this.root.classList.toggle("gv-partial", Boolean(data.upTo?.partial));
    this.root.classList.toggle("gv-few-stages", Boolean(data.upTo) && d.stages.length <= 3);
    if (shape !== this.#shape) this.#build(shape);
    const lost = "cell" in this.chosen && !d.has(this.chosen.cell);
    if (lost || differs("ids") || (data.standalone && differs("node")))
      this.chosen = {
        cell: tour(d, data.node)[data.tour ? 0 : 1 + 2 * data.fixedPoint] ?? tour(d, data.node)[0],
      };
    const opens = data.upTo && differs("upTo");
    if (opens)
      this.chosen = { cell: tour(d, data.node)[d.stages.findLastIndex((s) => s.kind !== "loss")] };
    this.note.textContent = data.note;
    this.player.element.hidden = data.epochs.length < 2;
    this.player.setFrames(data.epochs);
    const moved = data.standalone && differs("ids");
    if (!before || opens || moved) this.player.seekLabel(data.epoch);
    if (opens && "cell" in this.chosen) this.strip.reveal(this.chosen.cell, false);
    if (before && differs("edits")) this.#flash(texts);
  }

  /** @param {string} shape */
  #build(shape) {
    const left = this.strip?.element.scrollLeft ?? 0;
    [this.#shape, this.hovered, this.strip] = [shape, null, new Strip(this.diagram)];
    this.room.replaceChildren(this.strip.overview.element, this.strip.element);
    this.graph.build(this.diagram);
    this.strip.fit();
    this.strip.element.scrollTo({ left, behavior: "instant" });
  }

  /** Shows how far an edit has reached. @param {Map<string, ?string>} texts from before it */
  #flash(texts) {
    for (const [key, { element }] of this.strip.cells) {
      if (texts.get(key) === element.textContent) continue;
      element.animate({ background: ["#ffd43b", element.style.background] }, 1600);
    }
  }

  /** @param {number} position */
  #play(position) {
    if (this.player.playing && position >= this.player.last) return this.player.play(false);
    const frame = Math.round(position);
    if (this.player.playing && frame === this.diagram.frame) return;
    this.diagram.frame = frame;
    this.draw();
  }

  draw() {
    const [d, subject] = [this.diagram, this.hovered ?? this.chosen];
    const shown = explain(d, subject);
    const moment = [d, d.frame, d.backward];
    const renewed = moment.some((part, i) => part !== this.#drawn[i]);
    this.#drawn = moment;
    this.strip.draw(d, shown, renewed);
    this.graph.draw(d, shown);
    if (renewed) this.loss.replaceChildren(...lossPanel(d));
    const { target } = shown;
    const stops = tour(d, this.#row);
    const stop = this.#stop(stops, subject);
    this.account.draw(shown, {
      place: stop < 0 ? "" : `${stop + 1} of ${stops.length}`,
      feature: target?.stage === 0 && d.data.editable ? d.value(target) : null,
      movable: d.data.partial && this.#row !== d.data.node,
    });
    for (const [i, each] of this.directions.entries()) each.ariaPressed = `${i === +d.backward}`;
  }

  /** The node that the chosen thing belongs to. */
  get #row() {
    const { chosen, diagram: d } = this;
    if ("node" in chosen) return chosen.node;
    const own = "cell" in chosen && chosen.cell.part === "values" && !d.isWhole(chosen.cell.stage);
    return own ? chosen.cell.row : d.data.node;
  }

  /** @param {import("../network/diagram.js").Cell[]} stops @param {Subject} subject */
  #stop(stops, subject) {
    if (!("cell" in subject)) return -1;
    return stops.findIndex(
      ({ stage, part }) => stage === subject.cell.stage && part === subject.cell.part,
    );
  }

  /** @param {number} by */
  #walk(by) {
    const stops = tour(this.diagram, this.#row);
    const cell = stops[(this.#stop(stops, this.chosen) + by + stops.length) % stops.length];
    this.#choose({ cell });
    this.strip.reveal(cell, this.diagram.backward);
  }

  /** @param {boolean} backward */
  #turn(backward) {
    const stops = tour(Object.assign(this.diagram, { backward }), this.#row);
    const cell = stops[1] ?? stops[0];
    this.#choose({ cell });
    this.strip.reveal(cell, backward);
  }

  /** @param {Subject} subject */
  #choose(subject) {
    [this.chosen, this.hovered] = [subject, null];
    this.draw();
  }

  /** @param {object} message about the chosen node */
  #tell(message) {
    this.settings.ask({}, { ...message, node: this.diagram.data.ids[this.#row] });
  }

  /** @param {number} from @param {number} to */
  #toggleEdge(from, to) {
    const { ids, directed } = this.diagram.data;
    const ends = [ids[from], ids[to]];
    this.settings.toggleEdge(directed ? ends : ends.sort((a, b) => a - b));
  }

  /** @param {(value: number) => number} change */
  #editFeature(change) {
    if (!("cell" in this.chosen)) return;
    const [d, { cell }] = [this.diagram, this.chosen];
    const place = [d.data.ids[cell.row], d.stages[0].channels[cell.column]];
    this.settings.changeFeature(place, d.value(cell), change);
  }

  /** @param {Event} event @returns {?Subject} */
  #subjectOf({ target }) {
    const found = /** @type {Element} */ (target).closest("[data-cell], [data-node]");
    if (!found) return null;
    const cell = this.strip.cells.get(found.getAttribute("data-cell") ?? "")?.cell;
    return cell ? { cell } : { node: Number(found.getAttribute("data-node")) };
  }

  /** @param {HTMLElement} area */
  #listen(area) {
    /** @param {?Subject} subject */
    const hover = (subject) => {
      if (JSON.stringify(subject) === JSON.stringify(this.hovered)) return;
      this.hovered = subject;
      this.draw();
    };
    // Not "pointerover", which also comes when the picture changes under a mouse that rests.
    area.addEventListener(
      "pointermove",
      (e) => e.pointerType === "mouse" && hover(this.#subjectOf(e)),
    );
    area.addEventListener("pointerleave", () => hover(null));
    for (const type of ["click", "focusin"]) {
      area.addEventListener(type, (event) => {
        const subject = this.#subjectOf(event);
        if (!subject) return;
        if (!(this.graph.editing && "node" in subject)) return this.#choose(subject);
        if (type === "click") this.graph.hold(subject.node);
        this.draw();
      });
    }
    area.addEventListener("keydown", (event) => this.#press(event));
  }

  /** Arrow keys move through a table, and on into the next. @param {KeyboardEvent} event */
  #press(event) {
    const subject = this.#subjectOf(event);
    if (!(event.key in ARROWS && subject && "cell" in subject)) return;
    event.preventDefault();
    const [[down, right], { cell }] = [ARROWS[event.key], subject];
    const moved = { ...cell, row: cell.row + down, column: cell.column + right };
    const { stages } = this.diagram;
    if (right && !this.strip.cells.has(keyOf(moved)) && stages[cell.stage + right]) {
      moved.stage += right;
      moved.part = "values";
      moved.column = right > 0 ? 0 : stages[moved.stage].columns.length - 1;
      moved.row = Math.min(moved.row, stages[moved.stage].rows - 1);
    }
    this.strip.cells.get(keyOf(moved))?.element.focus();
  }
}
