// @ts-check
// A row of charts by epoch. If more was logged than fits, each chart's title is a list of them all.

import { el, panel } from "../core/dom.js";
import { percent } from "../core/format.js";
import { Chart, EPOCH } from "./chart.js";
import { Picker } from "./picker.js";

const PLACES = 3;
/** In ink, since the hues on this screen stand for classes. */
const STROKES = [
  { kind: "line" },
  { kind: "dashed" },
  { kind: "line", opacity: 0.35, width: 3 },
  { kind: "dashed", opacity: 0.35, width: 3 },
];

/**
 * @typedef {{name: string, stroke: number, x: Float32Array, y: Float32Array}} Curve
 * @typedef {object} Logged as made by gnnviz/figures/watched.py
 * @property {string} title
 * @property {string} label
 * @property {Curve[]} curves
 * @property {boolean} [share]
 * @property {boolean} [log]
 * @property {?number} [lost] the first epoch with a value that is not finite
 * @typedef {{charts: Logged[], epoch: number, horizon: number}} Data
 */

export class LoggedCharts {
  element = el("div.gv-logged");
  /** @type {Place[]} */
  places = [];
  hint = el("p.gv-note", "Curves of what you log appear here once the loop calls log().");

  /** @param {Data} data */
  show(data) {
    const count = Math.min(PLACES, data.charts.length);
    while (this.places.length < count) this.places.push(new Place(this.places.length));
    const shown = this.places.slice(0, count);
    const children = [...shown.map((place) => place.element), ...(data.horizon ? [] : [this.hint])];
    if (children.length !== this.element.children.length || this.hint.isConnected)
      this.element.replaceChildren(...children);
    for (const place of shown) place.show(data);
  }
}

class Place {
  chart = new Chart("", EPOCH, {});
  title = el("span");
  chosen = false;
  /** @type {Data} */
  data = { charts: [], epoch: 0, horizon: 0 };
  picker = new Picker("Chart", () => {
    this.chosen = true;
    this.show(this.data);
  });

  /** @param {number} index of the chart that it shows until another is chosen */
  constructor(index) {
    this.index = index;
    this.element = panel(this.title, this.picker.select, this.chart.element);
  }

  /** @param {Data} data */
  show(data) {
    const { charts, epoch, horizon } = data;
    const many = charts.length > PLACES;
    this.data = data;
    this.picker.offer(many ? charts.map((one) => one.title) : []);
    this.picker.select.hidden = !many;
    if (many && !this.chosen) this.picker.select.selectedIndex = this.index;
    const { title, label, curves, share, log, lost } =
      charts[many ? this.picker.index : this.index];
    Object.assign(this.title, { textContent: title, hidden: many });
    this.chart.picture.setAttribute("aria-label", `${title} by epoch`);
    const series = curves.map((curve) => ({ ...curve, ...STROKES[curve.stroke % STROKES.length] }));
    const content = {
      series: /** @type {import("./chart.js").Series[]} */ (series),
      marks: typeof lost === "number" ? [{ x: lost, label: "not finite" }] : [],
      x: { range: [0, Math.max(1, horizon)] },
      y: share ? { label, range: [0, 1], format: percent } : { label, log },
    };
    this.chart.draw(content);
    this.chart.cursor(epoch);
  }
}
