// A signal after more and more layers, with its roughness and its size.

import { seriesColour } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { SourcePlane } from "../spectral/source.js";
import { Chart } from "../widgets/chart.js";
import { Picker } from "../widgets/picker.js";
import { Player } from "../widgets/player.js";

const CHARTS = [
  ["energy", "Dirichlet energy", "E(x)", "How much neighbours differ"],
  ["size", "Size", "‖x‖₂", "↑ and ↓ leave the chart"],
];

/** The axis fits the chosen rule alone, or one that explodes would flatten all the others. */
function scaleFor(values, measure) {
  const known = Array.from(values).filter(Number.isFinite);
  const [start, most] = [values[0], Math.max(...known)];
  if (measure === "size" && most <= 2 * start) return { log: false, range: [0, 2.2 * start || 1] };
  // Below this lies only rounding error.
  const least = Math.max(1e-12 * start, Math.min(...known));
  return { range: [least / 10, 10 * most] };
}

export default class DepthView {
  constructor(root, send) {
    this.plane = new SourcePlane("The signal on the graph", send);
    this.player = new Player("Layer", (position) => this.draw(position), { rate: 2, seconds: 15 });
    this.rule = new Picker("Rule", () => this.showRule());
    this.charts = CHARTS.map(([, title, label]) => {
      const chart = new Chart(
        `${title} by layer`,
        { label: "Layers", whole: true },
        { label, log: true },
      );
      chart.onScrub = (x) => this.player.seekLabel(x);
      return chart;
    });
    const { picker, legend } = this.plane.colouring;
    const below = [legend.element, this.player.element];
    root.append(
      panel("Signal", [this.rule.element, picker.element], this.plane.element, below),
      el(
        "div.gv-stack",
        CHARTS.map(([, title, , words], i) =>
          panel(title, el("span.gv-note", words), this.charts[i].element),
        ),
      ),
    );
  }

  update(data) {
    const first = !this.data;
    this.data = data;
    this.plane.showSource(data.scene, data.node);
    this.rule.offer(data.rules.map(({ name }) => name));
    this.showRule();
    if (first) this.player.autoplay();
  }

  showRule() {
    const { rules, layers } = this.data;
    this.plane.colouring.offer(rules[this.rule.index].fields);
    CHARTS.forEach(([measure], i) => {
      const y = scaleFor(rules[this.rule.index][measure], measure);
      const [low, high] = y.range;
      const leaves = (last) => (last > high ? " ↑" : last < low ? " ↓" : "");
      const series = rules.map((rule, index) => ({
        name: rule.name + leaves(rule[measure].at(-1)),
        x: layers,
        y: rule[measure],
        colour: seriesColour(index),
        width: index === this.rule.index ? 3.5 : 1.3,
      }));
      this.charts[i].draw({ series, y });
    });
    this.player.setFrames(layers);
  }

  draw(position) {
    this.plane.colouring.paint(position);
    for (const chart of this.charts) chart.cursor(position);
  }
}
