// @ts-check
// Convergence over a training run: the radius, every epoch's residuals, and one epoch's replay.

import { SEQUENTIAL, shade } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { nearest } from "../core/payload.js";
import { Plane } from "../plane/plane.js";
import { Chart, EPOCH } from "../widgets/chart.js";
import { Colouring } from "../widgets/colouring.js";
import { HeatMap } from "../widgets/heatmap.js";
import { Legend } from "../widgets/legend.js";
import { Picker } from "../widgets/picker.js";
import { Player } from "../widgets/player.js";

const SETTLE_MS = 300;

export default class ConvergenceView {
  /** @type {any} as made by gnnviz/figures/convergence.py */
  data = null;
  /** @type {any} */
  replay = null;
  settling = 0;

  /** @param {HTMLElement} root @param {(message: object) => void} send */
  constructor(root, send) {
    this.send = send;
    this.chart = new Chart("The spectral radius by epoch", EPOCH, {});
    this.curve = new Picker("Show", () => this.drawChart());
    this.maps = ["forward", "backward"].map((way) => {
      const map = new HeatMap(`The ${way} residual by epoch and iteration`, EPOCH, {
        label: "Iteration",
        log: true,
      });
      const legend = new Legend();
      return { way, map, legend, box: panel(`Residuals, ${way}`, [], map.element, legend.element) };
    });
    for (const chart of this.charts) chart.onScrub = this.scrub.bind(this);
    this.plane = new Plane("Each node's step on the graph");
    this.colouring = new Colouring(this.plane);
    this.player = new Player("Iteration", (position) => this.paint(position));
    this.heading = el("span");
    this.state = el("span.gv-note", { role: "status" });
    this.words = el("dl.gv-words");
    root.append(
      panel("Over training", this.curve.element, this.chart.element),
      panel(
        this.heading,
        this.state,
        this.plane.element,
        this.colouring.legend.element,
        this.player.element,
      ),
      el(
        "div.gv-quarters",
        this.maps.map(({ box }) => box),
      ),
      panel("Diagnosis", [], el("div.gv-fill", this.words)),
    );
  }

  get charts() {
    return [this.chart, ...this.maps.map(({ map }) => map)];
  }

  /** @param {any} data */
  update(data) {
    const fresh = !this.data;
    this.data = data;
    this.plane.show(data.scene);
    this.curve.offer(data.loss ? ["Spectral radius", "Loss"] : ["Spectral radius"]);
    this.curve.element.hidden = !data.loss;
    this.drawChart();
    for (const { way, map, legend, box } of this.maps) {
      const grid = data[way];
      box.hidden = !grid;
      if (!grid) continue;
      const colours = shade(grid.cells, SEQUENTIAL, data.scale.low, data.scale.high);
      const cells = colours.map((colour, i) => (grid.ended[i] ? 0 : colour));
      map.show(cells, data.epochs, [1, grid.most]);
      legend.showLogScale({ ...data.scale, name: "" });
    }
    this.words.replaceChildren(
      ...data.rows.flatMap((/** @type {string[]} */ [name, text]) => [
        el("dt", name),
        el("dd", text),
      ]),
    );
    this.show(data.epoch);
    if (fresh) this.player.autoplay();
  }

  drawChart() {
    const { epochs: x, radius, loss, failure } = this.data;
    const ends = [x[0] - 0.5, x.at(-1) + 0.5];
    const own = {
      name: "Spectral radius ρ",
      x,
      y: radius,
      depicts: "radius",
      colour: "var(--gv-accent)",
    };
    const limit = { name: "ρ = 1", x: ends, y: [1, 1], kind: "dashed", width: 1 };
    /** @type {any} */
    const content = {
      series: this.curve.index ? [{ name: "Loss", x, y: loss }] : [own, limit],
      marks: failure === null ? [] : [{ x: failure, label: `first failure, epoch ${failure}` }],
      x: { range: ends },
      y: this.curve.index ? { label: "Loss" } : { label: "Factor", range: [0, null] },
    };
    this.chart.draw(content);
  }

  /** The nearest epoch whose replay is here. @param {number} wanted */
  show(wanted) {
    const { epochs, replays, states, scale } = this.data;
    const held = replays.map((/** @type {any} */ replay) => replay.epoch);
    this.replay = replays[nearest(held, wanted)];
    const index = nearest(epochs, this.replay?.epoch ?? wanted);
    this.heading.textContent = `Epoch ${epochs[index]}`;
    this.state.textContent = states[index];
    for (const chart of this.charts) chart.cursor(epochs[index]);
    this.player.element.hidden = !this.replay;
    this.plane.notice.textContent = this.replay ? "" : "The state is not of this graph's nodes.";
    if (!this.replay) return;
    this.colouring.offer([{ ...scale, name: "Relative residual", frames: this.replay.frames }]);
    this.player.setFrames(this.replay.iterations);
  }

  /** @param {number} position */
  paint(position) {
    if (this.replay) this.colouring.paint(Math.min(position, this.replay.iterations.length - 1));
  }

  /** @param {number} x */
  scrub(x) {
    const { epochs } = this.data;
    this.show(x);
    clearTimeout(this.settling);
    const epoch = epochs[nearest(epochs, x)];
    this.settling = setTimeout(() => this.send({ epoch, at: Date.now() }), SETTLE_MS);
  }
}
