// @ts-check
// A model that trains in its owner's loop: predictions, a PCA, and every curve that was logged.

import { el, panel } from "../core/dom.js";
import { Scatter } from "../embedding/scatter.js";
import { Plane } from "../plane/plane.js";
import { Colouring } from "../widgets/colouring.js";
import { MISTAKE_MARK } from "../widgets/legend.js";
import { LoggedCharts } from "../widgets/logged.js";

export default class WatchedView {
  plane = new Plane("Predictions on the graph");
  colouring = Object.assign(new Colouring(this.plane), { crossMark: MISTAKE_MARK });
  scatter = new Scatter("The PCA", () => this.explainColours());
  charts = new LoggedCharts();
  heading = el("span");
  shared = el("div.gv-underneath");

  /** @param {HTMLElement} root */
  constructor(root) {
    const { title, plane, colouring } = this.scatter;
    this.left = panel(this.heading, [], this.plane.element);
    const right = panel(title, colouring.picker.element, plane.element, colouring.legend.element);
    root.append(this.left, right, this.shared, this.charts.element);
  }

  /** @param {any} data as made by gnnviz/figures/watched.py */
  update(data) {
    const [graph, points] = data.scenes;
    this.heading.textContent = `Predictions at epoch ${data.epoch}`;
    this.plane.show(graph);
    this.plane.notice.textContent = data.failure || graph.note;
    this.plane.element.classList.toggle("gv-empty", Boolean(data.failure));
    this.colouring.offer([data.prediction]);
    this.colouring.crosses = data.wrong;
    this.colouring.paint();
    this.scatter.show(points, data.pca);
    this.scatter.draw(0);
    this.charts.show(data);
  }

  /** Classes' names can be long, so one legend serves both pictures whenever it can. */
  explainColours() {
    const { field, legend } = this.scatter.colouring;
    const alike = field.scale === "classes" && !field.names;
    const [own, home] = [this.colouring.legend.element, alike ? this.shared : this.left];
    legend.element.style.display = alike ? "none" : "";
    if (own.parentElement !== home) home.append(own);
  }
}
