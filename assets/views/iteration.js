// A fixed-point iteration, frame by frame: on the graph, under its bounds, and node by node.

import { SEQUENTIAL, shade } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { between, row } from "../core/payload.js";
import { setWords } from "../glossary/terms.js";
import { Plane } from "../plane/plane.js";
import { ITERATION } from "../widgets/chart.js";
import { Colouring } from "../widgets/colouring.js";
import { HeatMap } from "../widgets/heatmap.js";
import { Legend } from "../widgets/legend.js";
import { Picker } from "../widgets/picker.js";
import { Player } from "../widgets/player.js";
import { ResidualChart } from "../widgets/residuals.js";

const MOST_ROWS = 200;

export default class IterationView {
  constructor(root) {
    this.plane = new Plane("Node states on the graph");
    this.colouring = new Colouring(this.plane);
    this.player = new Player("Iteration", (position) => this.draw(position));
    this.chart = new ResidualChart(this.player);
    this.curve = new Picker("Show", () => this.drawChart());
    this.ending = el("span");
    this.remark = el("p.gv-note");
    this.map = new HeatMap("Each node's progress by iteration", ITERATION, {
      label: "Nodes, slowest on top",
      ticks: 0,
    });
    this.map.onScrub = (x) => this.player.seekLabel(x);
    this.map.onPoint = (_, y) => this.pointAt(y);
    this.mapLegend = new Legend();
    this.slowest = el("span.gv-note");
    const { picker, legend } = this.colouring;
    root.append(
      panel(
        "On the graph",
        picker.element,
        this.plane.element,
        legend.element,
        this.player.element,
      ),
      el(
        "div.gv-stack",
        panel(this.ending, this.curve.element, this.chart.element, this.remark),
        panel("Convergence by node", this.slowest, this.map.element, this.mapLegend.element),
      ),
    );
  }

  update(data) {
    const fresh = data.scene !== this.data?.scene || data.tab !== this.data.tab;
    this.data = data;
    this.plane.show(data.scene);
    this.colouring.offer(data.fields);
    if (fresh) this.colouring.picker.select.selectedIndex = 0;
    this.ending.textContent = data.ending;
    setWords(this.remark, data.remark);
    this.curve.offer(data.errors ? ["Residual", "Error"] : ["Residual"]);
    this.drawChart();
    this.drawMap();
    this.player.setFrames(data.iterations);
    if (fresh) this.player.autoplay();
  }

  drawChart() {
    if (this.curve.index) this.chart.showErrors(this.data);
    else this.chart.show(this.data);
  }

  /** A large graph's rows are nodes at even ranks, the slowest and the fastest among them. */
  drawMap() {
    const { scene, fields, iterations } = this.data;
    const field = fields.find(({ name }) => /^Residual$|fixed point$|to go$/.test(name));
    const { frames } = field;
    const lag = new Float64Array(scene.count);
    for (let frame = 0; frame < iterations.length; frame++) {
      // The first half only breaks ties, among nodes that have arrived by then.
      const weight = frame < iterations.length >> 1 ? 1e-4 : 1;
      row(frames, frame).forEach((value, node) => {
        lag[node] += weight * value;
      });
    }
    const order = Array.from(lag.keys()).sort((a, b) => lag[b] - lag[a]);
    const count = Math.min(MOST_ROWS, scene.count);
    const rank = (i) => Math.round((i * (scene.count - 1)) / Math.max(1, count - 1));
    this.rows = Array.from({ length: count }, (_, i) => order[rank(i)]);
    const cells = this.rows.flatMap((node) =>
      Array.from(iterations, (_, t) => row(frames, t)[node]),
    );
    this.map.show(shade(cells, SEQUENTIAL, field.low, field.high), iterations, [0, count]);
    this.mapLegend.showLogScale(field);
    this.slowest.textContent = `Slowest: ${order.slice(0, 3).map(scene.name, scene).join(", ")}`;
  }

  pointAt(y) {
    const node = this.rows[this.rows.length - 1 - Math.floor(y)] ?? -1;
    this.data.scene.hover(node);
    return node < 0 ? [] : [`Node ${this.data.scene.name(node)}`];
  }

  draw(position) {
    this.colouring.paint(position);
    const [iteration] = between(this.data.iterations, position);
    this.chart.cursor(iteration);
    this.map.cursor(iteration);
  }
}
