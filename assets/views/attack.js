// @ts-check
// Edge changes that flip one prediction, one at a time, beside random ones.

import { el, panel } from "../core/dom.js";
import { counted, number, percent } from "../core/format.js";
import { row } from "../core/payload.js";
import { ADDED, markChanges, REMOVED } from "../inspect/changes.js";
import { FocusPlane } from "../inspect/focus.js";
import { Chart } from "../widgets/chart.js";
import { key } from "../widgets/legend.js";
import { Player } from "../widgets/player.js";

const SEARCHING = "Trying edge changes on the network…";

export default class AttackView {
  /** @type {any} */
  data = null;
  step = -1;

  /** @param {HTMLElement} root @param {(message: object) => void} send */
  constructor(root, send) {
    this.root = root;
    /** @type {any} */
    this.plane = new FocusPlane("The attacked graph", send);
    this.plane.marks = (/** @type {CanvasRenderingContext2D} */ context) =>
      markChanges(context, this.plane, this.data.changes.slice(0, this.step));
    this.player = new Player("Changes:", (position) => this.draw(Math.floor(position)), {
      rate: 1,
    });
    this.player.speed.element.remove();
    this.sentence = el("p.gv-finding", { role: "status" });
    const whole = (/** @type {number} */ count) => (Number.isInteger(count) ? String(count) : "");
    this.chart = new Chart(
      "Margin by changes",
      { label: "Edges changed", format: whole },
      { label: "Margin" },
    );
    this.chart.onScrub = (/** @type {number} */ x) => this.player.seek(Math.round(x));
    this.table = el("table.gv-table.gv-changes");
    this.tried = el("span.gv-note");
    const keys = el(
      "div.gv-legend",
      key("line", "Added", ADDED),
      key("dashed", "Removed", REMOVED),
    );
    const graph = this.plane.panel([], keys, this.player.element);
    graph.firstElementChild.after(this.sentence);
    root.append(
      graph,
      el(
        "div.gv-stack",
        panel("The first answer's lead: below 0, it has flipped", [], this.chart.element),
        panel("The network's answers", this.tried, el("div.gv-fill", this.table)),
      ),
    );
  }

  /** @param {any} data */
  update(data) {
    this.root.ariaBusy = String(Boolean(data.busy));
    this.sentence.textContent = data.busy ? SEARCHING : data.sentence;
    this.sentence.dataset.verdict = data.succeeded ? "flipped" : "healthy";
    if (data.busy && this.data) return;
    const summary = (/** @type {any} */ of) => JSON.stringify([of?.node, of?.margins]);
    const another = summary(data) !== summary(this.data);
    [this.data, this.step] = [data, -1];
    this.plane.focus(data);
    this.plane.colouring.offer([data.field]);
    this.tried.textContent = `${counted(data.tried, "graph")} tried`;
    this.list();
    const x = [...data.margins.keys()];
    const faint = { x, width: 1, opacity: 0.35 };
    this.chart.draw({
      series: [
        ...data.random.map((/** @type {number[]} */ y, /** @type {number} */ i) => ({
          ...faint,
          y,
          name: i ? undefined : "Random changes at this node",
        })),
        { x, y: x.map(() => 0), opacity: 0 },
        { x, y: data.margins, name: "The attack", colour: REMOVED, width: 2.5 },
        { x, y: data.margins, kind: "disc", colour: REMOVED },
      ],
      marks: [{ y: 0, label: "" }],
      quiet: true,
    });
    this.player.setFrames(x);
    if (another) this.player.seek(this.player.last);
  }

  list() {
    const { changes, margins, answers, chances, scene } = this.data;
    const joint = scene.directed ? " → " : " – ";
    const rows = margins.map((/** @type {number} */ margin, /** @type {number} */ step) => {
      const { removed, names } = changes[step - 1] ?? {};
      const what = step ? `${removed ? "Remove" : "Add"} ${names.join(joint)}` : "No change";
      return el(
        "tr",
        { onclick: () => this.player.seek(step) },
        el("th", { scope: "row", title: what }, what),
        el("td", number(margin)),
        chances && el("td", percent(chances[step])),
        el("td", answers[step]),
      );
    });
    const heads = ["", "Margin", chances && "First answer", "Predicted"];
    const head = heads.filter((text) => text !== false).map((text) => el("th", text));
    this.table.replaceChildren(el("tr", head), ...rows);
  }

  /** @param {number} step how many changes have been made */
  draw(step) {
    if (step === this.step) return;
    this.step = step;
    const { plane, data } = this;
    plane.colouring.crosses = row(data.flipped, step);
    plane.colouring.paint(step);
    plane.verdict.textContent = data.verdict;
    plane.invalidate();
    this.chart.cursor(step);
    for (const [i, line] of [...this.table.children].entries()) {
      line.classList.toggle("gv-pointed", i === step + 1);
    }
  }
}
