// @ts-check
// Two editable graphs under the Weisfeiler–Leman test, beside a network's outputs for each.

import { css, DIVERGING, shade } from "../core/colours.js";
import { button, el, panel } from "../core/dom.js";
import { counted, number } from "../core/format.js";
import { row } from "../core/payload.js";
import { erase } from "../editor/board.js";
import { changeNode } from "../editor/edits.js";
import { History } from "../editor/history.js";
import { counts } from "../limits/counts.js";
import { ANSWER_MS, Echoes } from "../limits/echoes.js";
import { Side } from "../limits/side.js";
import { Picker } from "../widgets/picker.js";
import { Player } from "../widgets/player.js";

/** @typedef {{pair: string, left: string, right: string}} Shown an empty graph is the pair's own */

const AGGREGATES = ["sum", "mean", "max"];
const STARTS = {
  painted: "None",
  "random-walk": "Random-walk features",
  laplacian: "Laplacian features",
  random: "Random features",
};
const TOOLS = {
  Draw: "Tap to add a node, or drag one onto another to join them.",
  Erase: "Tap a node or an edge to remove it.",
  Paint: "Tap a node to change the colour that it starts with.",
};

/** It outlives the page, so that Undo works after a look at another one. @type {any} */
const history = new History();

export default class TellingApartView {
  /** @type {any} */
  data = null;
  /** @type {?{shown: Shown, at: number}} an edit that Python has yet to answer */
  waiting = null;
  echoes = new Echoes();
  drawn = "";
  sentence = el("p.gv-finding", { role: "status" });
  hint = el("span.gv-note.gv-needs-python");
  problem = el("p.gv-problem", { role: "alert" });
  histogram = el("div.gv-fill");
  equal = el("span.gv-note");
  layers = el("span.gv-note");
  outputs = el("table.gv-table.gv-outputs");

  /** @param {HTMLElement} root @param {(message: object) => void} send */
  constructor(root, send) {
    this.send = send;
    this.sides = ["Left", "Right"].map(
      (name) => new Side(name, (text, drawing) => this.edit(name.toLowerCase(), text, drawing)),
    );
    const chosen = () => {
      this.draw();
      this.tell();
    };
    this.pair = new Picker("Pair", (/** @type {number} */ index) =>
      this.ask({ pair: this.data.pairs[index][0], left: "", right: "" }),
    );
    this.aggregate = new Picker("Combine by", chosen);
    this.aggregate.offer(AGGREGATES);
    this.start = new Picker("Remedy", chosen);
    this.start.offer(Object.values(STARTS));
    this.tool = new Picker("Tool", () => this.takeTool());
    this.tool.offer(Object.keys(TOOLS));
    this.player = new Player("Round", () => this.draw(), { rate: 1 });
    this.player.speed.element.remove();
    for (const type of ["change", "click"]) {
      this.player.element.addEventListener(type, () => this.tell());
    }
    this.undo = button("Undo", () => history.undo() && this.ask(history.present));
    this.redo = button("Redo", () => history.redo() && this.ask(history.present));
    const editing = el("div.gv-row.gv-needs-python", this.tool.element, this.undo, this.redo);
    this.pair.element.classList.add("gv-needs-python");
    const lists = [this.pair, this.aggregate, this.start].map((list) => list.element);
    const [left, right] = this.sides;
    root.append(
      el(
        "div.gv-pair-controls",
        el("div.gv-row", lists, this.player.element, editing),
        el("div.gv-row", this.sentence, this.hint),
        this.problem,
      ),
      left.graphPanel,
      right.graphPanel,
      panel("Nodes of each colour", this.equal, this.histogram),
      left.treePanel,
      right.treePanel,
      panel("An untrained network's outputs", this.layers, el("div.gv-fill", this.outputs)),
    );
  }

  /** @param {any} data */
  update(data) {
    const { waiting } = this;
    const answers = (/** @type {Shown} */ asked) =>
      Object.entries(asked).every(([key, value]) => !value || value === data[key]);
    // An answer to an earlier edit must not take back a later one.
    if (waiting && !answers(waiting.shown) && performance.now() - waiting.at < ANSWER_MS) return;
    const first = !this.data;
    const shown = { pair: data.pair, left: data.left, right: data.right };
    const another = JSON.stringify(shown) !== JSON.stringify(history.present);
    if (another) history.push(shown);
    const fitted = first || another || data.pair !== this.data.pair;
    [this.data, this.waiting, this.drawn] = [data, null, ""];
    const names = data.pairs.map((/** @type {string[]} */ [name]) => name);
    this.pair.offer(data.pairs.map((/** @type {string[]} */ [, title]) => title));
    this.pair.select.selectedIndex = names.indexOf(data.pair);
    this.sides[0].open(data.left, fitted);
    this.sides[1].open(data.right, fitted);
    const linked = this.echoes.isNews([data.start, data.aggregate, data.round]);
    if (linked) {
      this.aggregate.select.selectedIndex = AGGREGATES.indexOf(data.aggregate);
      this.start.select.selectedIndex = Object.keys(STARTS).indexOf(data.start);
    }
    const round = linked ? data.round : Math.round(this.player.position);
    if (fitted) this.ringWhereTheyDiffer();
    this.player.setFrames([...this.trial().gaps.keys()]);
    if (!this.player.playing)
      this.player.seek(fitted && !linked ? Math.max(round, this.trial().toldAt) : round);
    this.takeTool();
  }

  trial(aggregate = this.aggregate.value) {
    return this.data.trials[`${Object.keys(STARTS)[this.start.index]} ${aggregate}`];
  }

  /** In each graph, a node of a colour that it has more often than the other graph. */
  ringWhereTheyDiffer() {
    const { colours, toldAt } = this.trial();
    const all = Array.from(row(colours, toldAt ?? 0));
    const split = this.sides[0].drawing.nodes.length;
    const both = [all.slice(0, split), all.slice(split)];
    this.sides.forEach((side, i) => {
      const count = (/** @type {number} */ of, /** @type {number} */ colour) =>
        both[of].filter((other) => other === colour).length;
      const found = both[i].findIndex((colour) => count(i, colour) > count(1 - i, colour));
      side.root = Math.max(0, found);
    });
  }

  takeTool() {
    const { standalone, limits } = this.data;
    const repaint = (/** @type {any} */ drawing, /** @type {{node?: number}} */ { node }) => {
      if (node === undefined) return drawing;
      const used = this.sides.flatMap((side) => side.drawing.nodes.map(({ target }) => target));
      const offered = Math.min(limits.colours, Math.max(3, new Set(used).size));
      // From the kept drawing, so that a stroke changes each node once.
      const own = this.sides.find((side) => side.board.drawing === drawing) ?? { drawing };
      return changeNode(drawing, node, { target: (own.drawing.nodes[node].target + 1) % offered });
    };
    for (const { board } of this.sides) {
      board.brush = [null, erase, repaint][this.tool.index];
      if (standalone) board.drag = board.pan;
    }
    this.hint.textContent = Object.values(TOOLS)[this.tool.index];
    this.undo.disabled = !history.past.length;
    this.redo.disabled = !history.future.length;
  }

  /** @param {string} side @param {string} text @param {import("../limits/sketch.js").Drawing} drawing */
  edit(side, text, { nodes, edges }) {
    const { limits, standalone } = this.data;
    const fits = nodes.length <= limits.nodes && edges.length <= limits.edges;
    const most = `A graph here has at most ${limits.nodes} nodes and ${limits.edges} edges.`;
    this.problem.textContent = fits ? "" : `${most} Erase some first.`;
    if (!fits || standalone) return;
    history.push({ ...history.present, [side]: text });
    this.ask(history.present);
  }

  /** @param {Shown} shown */
  ask(shown) {
    const waiting = { shown, at: performance.now() };
    this.waiting = waiting;
    // After a quick Undo, Python may have nothing new to say.
    setTimeout(() => this.waiting === waiting && this.update(this.data), 1000);
    [shown.left, shown.right].forEach((text, i) => {
      if (text) this.sides[i].open(text, false);
    });
    this.takeTool();
    this.tell();
  }

  tell() {
    const start = Object.keys(STARTS)[this.start.index];
    const [aggregate, round] = [this.aggregate.value, Math.floor(this.player.position)];
    this.echoes.sending([start, aggregate, round]);
    const shown = this.waiting?.shown ?? history.present;
    this.send({ ...shown, start, aggregate, round, at: Date.now() });
  }

  draw() {
    const round = Math.floor(this.player.position);
    const drawn = `${this.start.index} ${this.aggregate.index} ${round}`;
    if (this.waiting || drawn === this.drawn) return;
    this.drawn = drawn;
    const { colours, sentence, right } = this.trial();
    const split = this.sides[0].drawing.nodes.length;
    this.sides.forEach((side, i) => {
      side.colourOf = (/** @type {number} */ k, /** @type {number} */ node) =>
        row(colours, k)[node + i * split];
      side.show(round);
    });
    this.sentence.replaceChildren(el("b", sentence), el("span", ` ${this.data.note}`));
    this.sentence.dataset.verdict = right ? "healthy" : "wrong";
    const { picture, unequal } = counts(Array.from(row(colours, round)), split);
    this.histogram.replaceChildren(picture);
    this.equal.textContent = unequal ? `${counted(unequal, "count")} unequal` : "All equal";
    this.layers.textContent = counted(round, "layer");
    this.outputs.replaceChildren(
      el(
        "tr",
        ["", "Left above right", "Distance"].map((text) => el("th", text)),
      ),
      ...AGGREGATES.map((aggregate) => this.outputRow(aggregate, round)),
    );
  }

  /** @param {string} aggregate @param {number} round */
  outputRow(aggregate, round) {
    const { outputs, gaps } = this.trial(aggregate);
    const values = row(outputs, round);
    const limit = Math.max(...values.map(Math.abs));
    const cells = Array.from(shade(values, DIVERGING, -limit, limit), (colour, i) =>
      el("i", { title: number(values[i]), style: { background: css(colour) } }),
    );
    const columns = { gridTemplateColumns: `repeat(${values.length / 2}, 1fr)` };
    return el(
      aggregate === this.aggregate.value ? "tr.gv-chosen" : "tr",
      el("th", { scope: "row" }, aggregate),
      el("td", el("div", { style: columns }, cells)),
      el("td", gaps[round] ? number(gaps[round]) : "0, the same"),
    );
  }
}
