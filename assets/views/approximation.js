// A filter as three families approximate it: the curves, the errors, and the reach on the graph.

import { seriesColour } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { between } from "../core/payload.js";
import { FREQUENCY } from "../spectral/series.js";
import { SourcePlane } from "../spectral/source.js";
import { Chart } from "../widgets/chart.js";
import { Picker } from "../widgets/picker.js";
import { Player } from "../widgets/player.js";

const look = (index) => ({
  colour: seriesColour(index),
  width: index ? 2 : 7,
  opacity: index ? 1 : 0.35,
});

export default class ApproximationView {
  constructor(root, send) {
    this.plane = new SourcePlane("The reach on the graph", send);
    this.player = new Player("Order", (at) => this.draw(at), { rate: 1, seconds: 20 });
    this.method = new Picker("Family", () => this.draw(this.player.position));
    this.title = el("span");
    this.zoom = el("span.gv-note");
    this.curves = new Chart("The approximations", FREQUENCY, { label: "g(λ)", range: [-0.4, 1.4] });
    this.errors = new Chart(
      "The error by order",
      { label: "Order", whole: true },
      { label: "Largest gap", log: true },
    );
    this.errors.onScrub = (x) => this.player.seekLabel(x);
    const why =
      "Monomial and Chebyshev are one polynomial, until 32-bit coefficients fail the first.";
    const below = [this.plane.colouring.legend.element, this.player.element];
    root.append(
      panel(this.title, this.method.element, this.plane.element, below),
      el(
        "div.gv-stack",
        panel("Curves", this.zoom, this.curves.element),
        panel("Error", [], this.errors.element, el("p.gv-note", why)),
      ),
    );
  }

  update(data) {
    const first = !this.data;
    this.data = data;
    this.plane.showSource(data.scene, data.node);
    this.method.offer(
      data.methods.map(({ name }) => name),
      "Chebyshev",
    );
    const line = ({ name, errors }, i) => ({ name, x: data.orders, y: errors, ...look(i) });
    this.errors.draw({ series: data.methods.map(line) });
    this.player.setFrames(data.orders);
    if (first) this.player.autoplay();
  }

  draw(position) {
    const { methods, grid: x, target, family, nodeCount } = this.data;
    const [order, method] = [Math.round(position), methods[this.method.index]];
    this.plane.colouring.offer([method.field]);
    this.plane.colouring.paint(order);
    const [reached, all] = [method.reach[order], nodeCount].map((n) => n.toLocaleString("en"));
    this.title.textContent = `Order ${order} reaches ${reached} of ${all} nodes`;
    this.zoom.textContent = `Cayley's zoom h = ${methods.at(-1).zooms[order]}`;
    const line = ({ name, curves }, i) => ({ name, x, y: between(curves, position), ...look(i) });
    this.curves.draw({
      series: [...methods.map(line), { name: family, x, y: target, kind: "dashed" }],
    });
    this.errors.cursor(position);
  }
}
