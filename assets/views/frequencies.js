// Eigenvectors on the graph, or a signal rebuilt from them; and the class labels by frequency.

import { el, panel } from "../core/dom.js";
import { number, percent } from "../core/format.js";
import { setWords } from "../glossary/terms.js";
import { bars, FREQUENCY, stems } from "../spectral/series.js";
import { SourcePlane } from "../spectral/source.js";
import { Chart } from "../widgets/chart.js";
import { Player } from "../widgets/player.js";

const ACCENT = "var(--gv-curve)";

export default class FrequenciesView {
  constructor(root, send) {
    this.send = send;
    this.plane = new SourcePlane("The wave on the graph", send);
    this.player = new Player("Frequency", (at) => this.draw(at), { rate: 1, seconds: 60 });
    [this.title, this.chartTitle] = [el("span"), el("span")];
    [this.note, this.mean] = [el("p.gv-note"), el("span.gv-note")];
    this.chart = new Chart("The eigenvalues", {}, {});
    this.chart.onScrub = (x) => this.choose(x);
    this.labels = new Chart("The labels' energy by frequency", FREQUENCY, {
      label: "Share of the energy",
      format: percent,
      range: [0, null],
    });
    const below = [this.plane.colouring.legend.element, this.player.element, this.note];
    root.append(
      panel(this.title, [], this.plane.element, below),
      el(
        "div.gv-stack",
        panel(this.chartTitle, [], this.chart.element),
        panel("Spectrum of the labels", this.mean, this.labels.element),
      ),
    );
  }

  update(data) {
    const { scene, rebuild, top, labels, focus } = data;
    const before = this.data;
    this.data = data;
    this.plane.showSource(scene, data.node);
    this.plane.colouring.offer(data.fields);
    setWords(this.note, data.note);
    setWords(this.chartTitle, rebuild ? "The signal's spectrum" : "Eigenvalues");
    const x = { ...FREQUENCY, range: [0, top] };
    if (rebuild) {
      const { frequencies, shares } = data.energy;
      const y = { label: "Share of the energy", format: percent, range: [0, null] };
      this.chart.draw({ series: [stems(frequencies, shares, { colour: ACCENT, width: 3 })], x, y });
    } else {
      const y = data.eigenvalues;
      const dots = { x: Array.from(y, (_, i) => i + 1), y, kind: "disc", colour: ACCENT };
      this.chart.draw({
        series: [{ ...dots, width: y.length > 200 ? 3 : 7 }],
        x: { label: "Number, from the lowest", whole: true, range: [0, y.length + 1] },
        y: { label: "Eigenvalue λ", depicts: "frequency", range: [0, null] },
      });
    }
    this.mean.textContent =
      labels.mean === null
        ? "They are all the same"
        : `Mean λ ${number(labels.mean)}, against ${number(labels.meanByChance)} if shuffled`;
    this.labels.draw({
      series: [
        bars(labels.shares, top, { name: "Labels", kind: "area", colour: ACCENT, opacity: 0.8 }),
        bars(labels.chance, top, { name: "Shuffled labels, on average", width: 1 }),
      ],
      x,
      quiet: true,
    });
    this.player.setFrames(data.numbers);
    if (scene !== before?.scene || rebuild !== before.rebuild) this.player.autoplay();
    else if (focus && focus !== before.focus) this.player.seekLabel(focus);
  }

  /** Of a large graph's eigenvectors only some are here. Another is asked for. */
  choose(x) {
    const { rebuild, reached, numbers, eigenvalues } = this.data;
    if (rebuild)
      return this.player.seek(
        Math.max(
          0,
          reached.findLastIndex((at) => at <= x + 0.01),
        ),
      );
    const wanted = Math.max(1, Math.min(eigenvalues.length, Math.round(x)));
    this.player.seekLabel(wanted);
    clearTimeout(this.asking);
    if (numbers.includes(wanted)) return;
    this.asking = setTimeout(() => this.send({ eigenvector: wanted - 1 }), 250);
  }

  draw(position) {
    const { rebuild, reached, numbers, held } = this.data;
    const frame = Math.round(position);
    const at = `λ = ${number(reached[frame] < 1e-9 ? 0 : reached[frame])}`;
    // A blend of two eigenvectors is none, so they change in a step.
    this.plane.colouring.paint(rebuild ? position : frame);
    this.chart.cursor(rebuild ? reached[frame] : numbers[frame]);
    this.title.textContent = rebuild
      ? `Up to ${at}: ${percent(held[frame])} of the energy`
      : `Eigenvector ${numbers[frame]}, ${at}`;
  }
}
