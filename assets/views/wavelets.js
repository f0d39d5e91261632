// A heat wavelet that widens with its scale, and the weights that a network gives the nodes.

import { el, panel } from "../core/dom.js";
import { between } from "../core/payload.js";
import { setWords } from "../glossary/terms.js";
import { Plane } from "../plane/plane.js";
import { backdrop, FREQUENCY } from "../spectral/series.js";
import { SourcePlane } from "../spectral/source.js";
import { Chart } from "../widgets/chart.js";
import { Colouring } from "../widgets/colouring.js";
import { Player } from "../widgets/player.js";

export default class WaveletsView {
  constructor(root, send) {
    this.plane = new SourcePlane("The wavelet on the graph", send);
    this.player = new Player("Scale", (position) => this.draw(position), { rate: 1.5 });
    this.kernel = new Chart("The heat kernel", FREQUENCY, { label: "exp(−sλ)", range: [0, 1] });
    this.learned = new Plane("The learned weights");
    this.weights = new Colouring(this.learned);
    this.note = el("p.gv-note");
    const { picker, legend } = this.weights;
    const below = [this.plane.colouring.legend.element, this.player.element];
    root.append(
      panel("One node's wavelet", [], this.plane.element, below),
      el(
        "div.gv-stack",
        panel("Heat kernel (fixed)", [], this.kernel.element, this.note),
        panel("Learned weights", picker.element, this.learned.element, legend.element),
      ),
    );
  }

  update(data) {
    const first = !this.data;
    this.data = data;
    this.plane.showSource(data.scene, data.node);
    this.plane.colouring.offer([data.wavelet]);
    this.learned.show(data.scene);
    this.weights.offer(data.weights);
    this.weights.paint();
    setWords(this.note, data.note);
    this.player.setFrames(data.scales);
    if (first) this.player.autoplay();
  }

  draw(position) {
    const { grid: x, scales, own, density } = this.data;
    const [scale] = between(
      Object.assign(Float32Array.from(scales), { shape: [scales.length] }),
      position,
    );
    const kernel = (s) => x.map((eigenvalue) => Math.exp(-s * eigenvalue));
    this.plane.colouring.paint(Math.round(position));
    this.kernel.draw({
      series: [
        ...backdrop(density, [0, 1]),
        { name: "As shown", x, y: kernel(scale), colour: "var(--gv-curve)" },
        { name: `The model's, s = ${own}`, x, y: kernel(own), kind: "dashed" },
      ],
    });
  }
}
