// @ts-check
// A model that trains in its owner's loop: predictions, a PCA, and every curve that was logged.

import { el, panel } from "../core/dom.js";
import { percent } from "../core/format.js";
import { Scatter } from "../embedding/scatter.js";
import { Plane } from "../plane/plane.js";
import { Chart } from "../widgets/chart.js";
import { Colouring } from "../widgets/colouring.js";
import { partColour } from "../widgets/curves.js";
import { MISTAKE_MARK } from "../widgets/legend.js";

export default class WatchedView {
  /** @type {Chart[]} */
  charts = [];
  titles = "";

  /** @param {HTMLElement} root */
  constructor(root) {
    this.plane = new Plane("Predictions on the graph");
    this.colouring = Object.assign(new Colouring(this.plane), { crossMark: MISTAKE_MARK });
    this.scatter = new Scatter("The PCA");
    this.heading = el("span");
    this.curves = el("div.gv-logged");
    const { title, plane, colouring } = this.scatter;
    const { picker, legend } = this.colouring;
    root.append(
      panel(this.heading, picker.element, this.plane.element, legend.element),
      panel(title, colouring.picker.element, plane.element, colouring.legend.element),
      this.curves,
    );
  }

  /** @param {any} data as made by gnnviz/figures/watched.py */
  update(data) {
    const [graph, points] = data.scenes;
    this.heading.textContent = `Predictions at epoch ${data.epoch}`;
    this.plane.show(graph);
    this.colouring.offer(data.fields);
    this.colouring.crosses = data.wrong;
    this.colouring.paint();
    this.scatter.show(points, data.pca);
    this.scatter.draw(0);
    this.chart(data);
  }

  /** @param {{charts: any[], epoch: number, horizon: number}} data */
  chart({ charts, epoch, horizon }) {
    const titles = JSON.stringify(charts.map((one) => one.title));
    if (titles !== this.titles) {
      this.titles = titles;
      this.charts = charts.map(({ title, label, share }) => {
        const y = share ? { label, range: [0, 1], format: percent } : { label };
        return new Chart(`${title} by epoch`, { label: "Epoch", whole: true }, y);
      });
      const panels = charts.map((one, i) => panel(one.title, [], this.charts[i].element));
      const none = el("p.gv-note", "Curves appear here once the loop calls log().");
      this.curves.replaceChildren(...(panels.length ? panels : [none]));
    }
    for (const [i, { curves }] of charts.entries()) {
      const series = curves.map((/** @type {any} */ { name, part, x, y }) => {
        return { name, x, y, colour: part ? partColour(part) : undefined };
      });
      const content = { series, x: { range: [0, horizon] } };
      this.charts[i].draw(content);
      this.charts[i].cursor(epoch);
    }
  }
}
