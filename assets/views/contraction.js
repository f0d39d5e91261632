// A model's condition and J's spectral radius over training, its eigenvalues, and every epoch's iteration.

import { SEQUENTIAL, shade } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { nearest, row } from "../core/payload.js";
import { Chart, EPOCH, ITERATION } from "../widgets/chart.js";
import { EigenvalueChart } from "../widgets/eigenvalues.js";
import { HeatMap } from "../widgets/heatmap.js";
import { Legend } from "../widgets/legend.js";
import { Picker } from "../widgets/picker.js";

const SETTLE_MS = 300;

export default class ContractionView {
  constructor(root, send) {
    this.send = send;
    this.chart = new Chart("The norm and the spectral radius of J by epoch", EPOCH, {
      label: "Factor",
    });
    this.map = new HeatMap("The residual by epoch and iteration", EPOCH, ITERATION);
    this.chart.onScrub = this.map.onScrub = (x) => this.scrub(x);
    this.eigenvalues = new EigenvalueChart();
    this.which = new Picker("Show", () => this.show(this.shown));
    this.legend = new Legend();
    this.finding = el("span.gv-note", { role: "status" });
    this.meaning = el("p.gv-note");
    this.epoch = el("span.gv-note");
    root.append(
      el(
        "div.gv-stack",
        panel("Contraction over training", this.finding, this.chart.element, this.meaning),
        panel("Every epoch's iteration", this.legend.element, this.map.element),
      ),
      panel("Leading eigenvalues of J", [this.which.element, this.epoch], this.eigenvalues.element),
    );
  }

  update(data) {
    this.data = data;
    const { epochs: x, condition, radius, damped_radius, damping, lost, residuals } = data;
    const { symbol, meaning, limit } = data;
    const plain = damping ? "undamped " : "";
    const losses = [
      [lost.condition, `${symbol} reaches 1`],
      [lost.radius, `${plain}ρ reaches 1`],
      [lost.damped_radius ?? null, "damped ρ reaches 1"],
    ].filter(([epoch]) => epoch !== null);
    const damped = { name: `ρ damped by ${damping}`, x, y: damped_radius };
    const level = (y) => ({ x: [x[0], x.at(-1)], y: [y, y], width: 1 });
    // Broad, since the radius may equal it and would hide it.
    const own = meaning ? { name: symbol, width: 7, opacity: 0.45 } : { name: `Norm ${symbol}` };
    this.chart.draw({
      series: [
        { ...own, x, y: condition, depicts: "norm jacobian", colour: "var(--gv-bad)" },
        {
          name: `Spectral radius ρ${damping ? ", undamped" : ""}`,
          x,
          y: radius,
          depicts: "radius jacobian",
          colour: "var(--gv-accent)",
        },
        ...(damping ? [{ ...damped, colour: "var(--gv-good)" }] : []),
        ...(limit ? [{ ...level(limit.value), name: limit.name, kind: "dashed" }] : []),
        level(1),
      ],
      // Of those at one epoch, the last says the most.
      marks: [...new Map(losses)].map(([epoch, label]) => ({ x: epoch, label })),
      x: { range: [0, Math.max(1, x.at(-1))] },
      y: { range: [0, null] },
    });
    const findings = losses.map(([epoch, what]) => `${what} by epoch ${epoch}`);
    if (lost.radius !== null && lost.damped_radius === null) findings.push("damped ρ stays below");
    this.finding.textContent = findings.join("; ") || `${symbol} stays below 1 throughout`;
    this.meaning.textContent = meaning;
    this.meaning.hidden = !meaning;
    this.which.offer(damping ? ["Damped", "Undamped"] : []);
    this.which.element.hidden = !damping;
    const { frames, low, high } = residuals;
    const steps = frames.shape[0];
    const cells = Array.from({ length: steps }, (_, i) => [...row(frames, steps - 1 - i)]).flat();
    // A run that has stopped has no residual, and is left blank.
    const colours = shade(cells, SEQUENTIAL, low, high).map((colour, i) =>
      steps - 1 - Math.floor(i / x.length) < data.lengths[i % x.length] ? colour : 0,
    );
    this.map.show(colours, x, [0.5, steps + 0.5]);
    this.legend.showLogScale(residuals);
    this.show(data.epoch);
  }

  /** @returns {number} the nearest epoch that was measured */
  show(epoch) {
    const { epochs, damping, radius } = this.data;
    const damped = damping && !this.which.index;
    const eigenvalues = damped ? this.data.dampedEigenvalues : this.data.eigenvalues;
    this.shown = epoch;
    const index = nearest(epochs, epoch);
    this.eigenvalues.show(eigenvalues[index], Math.max(...radius.filter(Number.isFinite)));
    this.epoch.textContent = `Epoch ${epochs[index]}`;
    this.chart.cursor(epochs[index]);
    this.map.cursor(epochs[index]);
    return epochs[index];
  }

  scrub(x) {
    const epoch = this.show(x);
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.send({ epoch, at: Date.now() }), SETTLE_MS);
  }
}
