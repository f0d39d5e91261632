// @ts-check
// One model trained at several depths: its last hidden layer, its fate, and four measures.

import { el, panel } from "../core/dom.js";
import { counted, number, percent } from "../core/format.js";
import { nearest } from "../core/payload.js";
import { Chart } from "../widgets/chart.js";
import { classKeys, cloud, placeDots } from "../widgets/cloud.js";
import { middle, overSeeds } from "../widgets/seeds.js";

const MEASURES = [
  {
    name: "test",
    title: "Score",
    y: { label: "Accuracy", format: percent },
    words: "Solid is on test data, and dashed on training data. A dot is one seed.",
  },
  {
    name: "own",
    title: "Self-influence",
    y: { label: "Share", format: percent, range: [0, null] },
    words:
      "Change a node a little: this share of the effect stays there. Smoothing spreads it over all.",
  },
  {
    name: "rank",
    title: "Effective rank",
    y: { label: "Directions", range: [0, null] },
    words: "In how many ways the nodes' vectors differ. Smoothing takes it down to 1.",
  },
  {
    name: "signal",
    title: "Signal",
    y: { label: "Change", log: true },
    words: "How much of such a change reaches the output. If next to none does, training fails.",
  },
];
/** @type {Record<string, string[]>} */
const OUTCOMES = {
  healthy: ["●", "healthy"],
  "over-smoothed": ["▲", "over-smoothed"],
  failed: ["✕", "failed to train"],
  "": ["…", "still training"],
};
const COLOURS = ["currentColor", "var(--gv-curve)"];

/** @param {string} outcome */
const mark = (outcome) =>
  el("b", { "data-outcome": outcome, title: OUTCOMES[outcome][1] }, OUTCOMES[outcome][0]);

export default class AddedLayersView {
  /** @type {any} */
  data = null;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.status = el("span.gv-note");
    this.rows = el("div.gv-depths");
    this.legend = el("div.gv-legend");
    const x = { label: "Layers", whole: true, format: (/** @type {number} */ at) => `${2 ** at}` };
    this.charts = MEASURES.map((measure) => {
      const chart = new Chart(`${measure.title} by depth`, x, measure.y);
      chart.onPoint = (/** @type {number} */ at, /** @type {number} */ height) =>
        Number.isNaN(height) ? [] : this.reading(measure, at);
      return chart;
    });
    root.append(
      panel("The last hidden layer", this.status, this.rows, this.legend),
      el(
        "div.gv-by-layer",
        MEASURES.map(({ title, words }, i) =>
          panel(title, [], this.charts[i].element, el("p.gv-note", words)),
        ),
      ),
    );
  }

  /** @param {any} data */
  update(data) {
    this.data = data;
    const { networks, waiting, epochs, classNames } = data;
    const seeds = counted(networks[0].outcomes[0].length, "seed");
    this.status.textContent = waiting
      ? `Training: ${counted(waiting, "network")} to go`
      : `${seeds} at each depth, for up to ${counted(epochs, "epoch")}`;
    this.rows.replaceChildren(...networks.map((/** @type {any} */ one) => this.row(one)));
    this.legend.replaceChildren(
      el("span.gv-note", "Each dot is a node."),
      ...classKeys(classNames),
      el("span.gv-note", "Each seed is:"),
      ...Object.keys(OUTCOMES)
        .filter(Boolean)
        .map((outcome) => el("span.gv-key", mark(outcome), OUTCOMES[outcome][1])),
    );
    MEASURES.forEach(({ name }, i) => {
      const series = networks.flatMap((/** @type {any} */ one, /** @type {number} */ place) => {
        const [x, colour] = [one.layers.map(Math.log2), COLOURS[place]];
        const trained = { x, y: one.train.map(middle), kind: "dashed", colour, opacity: 0.7 };
        const curves = overSeeds(x, one[name], colour, one.name);
        return name === "test" ? [trained, ...curves] : curves;
      });
      const ends = networks[0].layers.map(Math.log2);
      const x = { range: [ends[0] - 0.25, ends.at(-1) + 0.25], ticks: 7 };
      const y = name === "test" ? { label: data.score, range: [0, 1], format: this.score } : {};
      /** @type {any} */ (this.charts[i]).draw({ series, x, y });
    });
  }

  get score() {
    return this.data.score === "Accuracy" ? percent : number;
  }

  /** @param {any} network */
  row({ name, layers, outcomes, clouds, sentence }) {
    const figures = layers.map((/** @type {number} */ count, /** @type {number} */ i) => {
      const picture = cloud(clouds[i]?.classes ?? [], 1.1);
      if (clouds[i]) placeDots([picture], clouds[i].points);
      picture.classList.toggle("gv-faulty", Boolean(clouds[i]) && clouds[i].outcome !== "healthy");
      const caption = el(
        "figcaption",
        `${counted(count, "layer")} `,
        el("span", outcomes[i].map(mark)),
      );
      return el("figure", picture, caption);
    });
    const healthy = clouds.every((/** @type {any} */ one) => !one || one.outcome === "healthy");
    const verdict = { role: "status", "data-verdict": healthy ? "healthy" : "faulty" };
    return el(
      "div",
      sentence
        ? el("p.gv-finding", verdict, sentence)
        : el("p.gv-note", `Training the ${name} at each depth…`),
      el("div.gv-clouds", figures),
    );
  }

  /** @param {(typeof MEASURES)[number]} measure @param {number} at */
  reading({ name, y }, at) {
    const { networks } = this.data;
    const place = nearest(networks[0].layers.map(Math.log2), at);
    const format = name === "test" ? this.score : (y.format ?? number);
    const lines = networks.map((/** @type {any} */ one) => {
      const value = middle(one[name][place]);
      return `${one.name}: ${value === null ? "–" : format(value)}`;
    });
    return [counted(networks[0].layers[place], "layer"), ...lines];
  }
}
