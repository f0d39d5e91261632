// @ts-check
// The nodes as each layer sees them, and six measures by layer, through the epochs of training.

import { el, panel, svg } from "../core/dom.js";
import { number, percent } from "../core/format.js";
import { between } from "../core/payload.js";
import { Chart } from "../widgets/chart.js";
import { classKeys, cloud, placeDots } from "../widgets/cloud.js";
import { key } from "../widgets/legend.js";
import { Player } from "../widgets/player.js";

const MEASURES = [
  {
    name: "rank",
    title: "Effective rank",
    y: { label: "Directions" },
    words: "In how many independent ways the nodes' vectors differ. At 1 they lie on a line.",
  },
  {
    name: "own",
    title: "Self-influence",
    y: { label: "Share", format: percent },
    words:
      "Change a node's features a little: this share of the effect stays at that node. Below the dotted line, it is too little.",
  },
  {
    name: "reach",
    title: "Reach",
    y: { label: "Hops" },
    words: "How many edges away the effect of a small change to a node is felt, on average.",
  },
  {
    name: "energy",
    title: "Dirichlet energy",
    y: { label: "E(H)", log: true },
    words: "How much neighbours' vectors H differ. It falls as they are averaged, by Â.",
  },
  {
    name: "gradient",
    title: "Gradient size",
    y: { label: "Length", log: true },
    words: "How strongly training pulls on the layer. Where it is tiny, little is learned.",
  },
  {
    name: "dead",
    title: "Dead units",
    y: { label: "Share", format: percent, range: [0, 1] },
    words: "Numbers in the vector that are zero for every node, and so tell nothing.",
  },
];

export default class OverSmoothingView {
  /** @type {any} */
  data = null;
  /** @type {SVGElement[]} */
  clouds = [];
  frame = -1;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.player = new Player("Epoch", (position) => this.draw(position), { rate: 1.2 });
    this.sentence = el("p.gv-finding", { role: "status" });
    this.strip = el("div.gv-clouds", { role: "img", "aria-label": "The nodes at each layer" });
    this.legend = el("div.gv-legend");
    this.charts = MEASURES.map(({ title, y }) => {
      const chart = new Chart(`${title} by layer`, { label: "Layer", whole: true }, y);
      chart.onPoint = (/** @type {number} */ x, /** @type {number} */ height) =>
        Number.isNaN(height) ? [] : this.reading(Math.round(x));
      return chart;
    });
    const panels = MEASURES.map(({ title, words }, i) =>
      panel(title, [], this.charts[i].element, el("p.gv-note", words)),
    );
    root.append(
      panel(
        "The nodes, layer by layer",
        this.player.element,
        this.sentence,
        this.strip,
        this.legend,
      ),
      el("div.gv-by-layer", panels),
    );
  }

  /** @param {any} data */
  update(data) {
    const opening = (/** @type {any} */ of) => of && `${of.epochs[of.shown]} ${of.layers}`;
    const moved = opening(data) !== opening(this.data);
    [this.data, this.frame] = [data, -1];
    const { pictured, layers, classes, classNames, nodeCount } = data;
    const names = Array.from(pictured, (k) =>
      k === 0 ? "Input" : k === layers.length ? "Output" : `Layer ${k}`,
    );
    this.clouds = names.map(() => cloud(classes));
    this.strip.replaceChildren(
      ...names.map((name, i) => el("figure", this.clouds[i], el("figcaption", name))),
    );
    const which = classes.length < nodeCount ? `one of ${classes.length} sampled nodes` : "a node";
    this.legend.replaceChildren(
      el("span.gv-note", `Each dot is ${which}. Nodes lie close if their vectors point alike.`),
      ...classKeys(classNames),
      key("line", "This epoch", "inherit"),
      key("line", "Other epochs", "color-mix(in srgb, currentColor 25%, transparent)"),
    );
    this.player.setFrames(data.epochs);
    if (moved && !this.player.playing) this.player.seek(data.shown);
  }

  /** @param {number} position */
  draw(position) {
    placeDots(this.clouds, between(this.data.points, position));
    if (Math.round(position) !== this.frame) this.showEpoch(Math.round(position));
  }

  /** @param {number} frame */
  showEpoch(frame) {
    this.frame = frame;
    const { curves, findings, layers, pictured, forgotten } = this.data;
    const { verdict, layer, sentence } = findings[frame];
    this.sentence.textContent = sentence;
    this.sentence.dataset.verdict = verdict;
    this.clouds.forEach((one, i) => {
      one.classList.toggle("gv-faulty", layer !== null && pictured[i] >= layer);
    });
    const x = Array.from(layers, (_, i) => i + 1);
    MEASURES.forEach(({ name, y: options }, i) => {
      /** @type {(?number)[][]} */
      const all = curves[name];
      const [chart, y] = [/** @type {any} */ (this.charts[i]), all[frame]];
      const marks = name === "own" ? [{ y: forgotten, label: "" }] : [];
      chart.draw({
        series: [
          ...all.map((other) => ({ x, y: other, width: 1, opacity: 0.18 })),
          { x, y, width: 2.2 },
          { x, y, kind: "disc", width: x.length > 20 ? 2.2 : 6 },
        ],
        marks,
        x: { range: [0.5, x.length + 0.5], ticks: 4 },
        y: options.log ? {} : { range: options.range ?? [0, null] },
        behind: (/** @type {any} */ box) => {
          if (layer === null) return "";
          const from = chart.toX(layer - 0.5);
          return svg("rect.gv-faulty", { ...box, x: from, width: box.x + box.width - from });
        },
      });
    });
  }

  /** @param {number} layer counted from 1 */
  reading(layer) {
    const { layers, curves } = this.data;
    const index = Math.max(1, Math.min(layers.length, layer)) - 1;
    const lines = MEASURES.map(({ name, title, y }) => {
      const value = curves[name][this.frame][index];
      return `${title}: ${value === null ? "–" : (y.format ?? number)(value)}`;
    });
    return [layers[index], ...lines];
  }
}
