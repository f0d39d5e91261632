// @ts-check
// How much one node hears of each other, the edges that all must cross, and what can be learned.

import { el, panel } from "../core/dom.js";
import { counted, percent } from "../core/format.js";
import { bar } from "../inspect/bars.js";
import { FocusPlane } from "../inspect/focus.js";
import { Chart } from "../widgets/chart.js";
import { key } from "../widgets/legend.js";
import { overSeeds } from "../widgets/seeds.js";

const COLOURS = ["currentColor", "var(--gv-curve)"];
const [BOTTLENECK, REMEDY] = ["#d55e00", "#8e5be8"];
const WIDEST = 13;
const VIRTUAL_NODE = [22, 22]; // in pixels, since it belongs nowhere in the layout
/** @type {Record<string, string>} */
const DASHES = {
  edges: "Added edge",
  "virtual-node": "Edge to the virtual node",
  "graph-transformer": "Attention",
};

export default class OverSquashingView {
  /** @type {any} */
  data = null;

  /** @param {HTMLElement} root @param {(message: object) => void} send */
  constructor(root, send) {
    /** @type {any} */
    this.plane = new FocusPlane("Sensitivity on the graph", send);
    this.plane.marks = (/** @type {any} */ context, /** @type {any} */ look) =>
      this.drawEdges(context, look);
    this.plane.describe = (/** @type {number} */ node) => [
      `${counted(this.data.hops[node], "hop")} away`,
      ...this.plane.colouring.describe(node),
    ];
    this.keys = el("div.gv-legend");
    this.sentence = el("p.gv-finding", { role: "status" });
    /** @type {any} */
    this.byHop = new Chart(
      "Sensitivity by distance",
      { label: "Hops away", whole: true },
      { label: "Mean share", log: true },
    );
    /** @type {any} */
    this.scores = new Chart(
      "Test accuracy by size",
      { whole: true, format: (/** @type {number} */ at) => `${2 ** at}` },
      { label: "Test accuracy", range: [0, 1], format: percent },
    );
    this.scores.onPoint = () => [];
    this.question = el("p.gv-note");
    this.status = el("span.gv-note");
    this.table = el("table.gv-table");
    this.learning = panel("Can it be learned?", this.status, this.question, this.scores.element);
    this.narrowest = panel(
      "The narrowest edges",
      [],
      el("p.gv-note", "Traffic is how much of all that flows between two nodes crosses an edge."),
      el("div.gv-fill", this.table),
    );
    this.distance = panel("Sensitivity by distance", [], this.sentence, this.byHop.element);
    this.side = el("div.gv-stack", this.distance);
    root.append(this.plane.panel([], this.keys), this.side);
  }

  /** @param {any} data */
  update(data) {
    this.data = data;
    const { curves, field, remedy, task } = data;
    this.plane.focus(data);
    this.plane.colouring.offer([field]);
    this.plane.colouring.paint(curves.length - 1);
    this.keys.replaceChildren(
      key("line", "Bottleneck: the wider, the more must cross it", BOTTLENECK),
      DASHES[remedy] ? key("dashed", DASHES[remedy], REMEDY) : "",
    );
    this.sentence.textContent = data.sentence;
    this.byHop.draw({
      series: curves.flatMap((/** @type {any} */ { name, shares }, /** @type {number} */ i) => {
        const curve = { x: [...shares.keys()], y: shares, colour: COLOURS[i] };
        return [
          { ...curve, name, width: 2.2 },
          { ...curve, kind: "disc" },
        ];
      }),
    });
    const below = task ? this.learning : this.narrowest;
    if (below.parentNode !== this.side) this.side.replaceChildren(this.distance, below);
    if (task) this.showTask(task);
    else this.listEdges();
  }

  /** @param {any} task */
  showTask({ question, sizedBy, sizes, chance, curves, waiting }) {
    const x = sizes.map(Math.log2);
    this.question.textContent = question;
    this.status.textContent = waiting
      ? `Training: ${counted(waiting, "network")} to go`
      : "A dot is one seed";
    this.scores.draw({
      series: [
        ...curves.flatMap((/** @type {any} */ one, /** @type {number} */ i) =>
          overSeeds(x, one.scores, COLOURS[i], one.name),
        ),
        { x, y: x.map(() => chance), name: "Random guess", kind: "dashed", opacity: 0.4 },
      ],
      x: { label: sizedBy, range: [x[0] - 0.2, x.at(-1) + 0.2] },
    });
  }

  listEdges() {
    const { narrowest, pairs, traffic, busiest, names } = this.data;
    const rows = Array.from(narrowest, (edge) =>
      el(
        "tr",
        el("th", { scope: "row" }, [0, 1].map((end) => names[pairs[2 * edge + end]]).join(" – ")),
        el("td", percent(traffic[edge])),
        el("td.gv-wide", bar(traffic[edge] / busiest)),
      ),
    );
    this.table.replaceChildren(el("tr", el("th", "Edge"), el("th", "Traffic"), el("th")), ...rows);
  }

  /** @param {CanvasRenderingContext2D} context @param {any} look */
  drawEdges(context, { ink, paper, font, radius }) {
    const { pairs, traffic, busiest, added, remedy, node, hops } = this.data;
    const at = (/** @type {number} */ other) => this.plane.at(other);
    /** @type {(from: number[], to: number[], bend?: number) => void} */
    const line = ([ax, ay], [bx, by], bend = 0) => {
      context.beginPath();
      context.moveTo(ax, ay);
      const [x, y] = [(ax + bx) / 2 + bend * (ay - by), (ay + by) / 2 + bend * (bx - ax)];
      context.quadraticCurveTo(x, y, bx, by);
      context.stroke();
    };
    context.strokeStyle = BOTTLENECK;
    for (const [edge, share] of traffic.entries()) {
      context.globalAlpha = 0.9 * Math.min(1, share / busiest);
      context.lineWidth = (Math.min(WIDEST, radius) * share) / busiest;
      line(at(pairs[2 * edge]), at(pairs[2 * edge + 1]));
    }
    Object.assign(context, { strokeStyle: REMEDY, globalAlpha: 0.9, lineWidth: 2 });
    context.setLineDash([6, 4]);
    for (let i = 0; i < added.length; i += 2) line(at(added[i]), at(added[i + 1]), 0.1);
    Object.assign(context, { globalAlpha: Math.min(0.6, 2.5 / hops.length ** 0.5), lineWidth: 1 });
    for (const other of hops.keys()) {
      if (remedy === "virtual-node") line(VIRTUAL_NODE, at(other));
      if (remedy === "graph-transformer") line(at(other), at(node), 0.12);
    }
    context.setLineDash([]);
    context.globalAlpha = 1;
    if (remedy !== "virtual-node") return;
    const [x, y] = VIRTUAL_NODE;
    Object.assign(context, { fillStyle: paper, lineWidth: 2.5 });
    context.beginPath();
    context.arc(x, y, 11, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
    Object.assign(context, { fillStyle: ink, font: `13px ${font}`, textAlign: "left" });
    context.fillText("Virtual node", x + 17, y - 3);
  }
}
