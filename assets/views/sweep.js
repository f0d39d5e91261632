// A sweep's mean and spread at each value, for each model.

import { seriesColour } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { Chart } from "../widgets/chart.js";
import { Picker } from "../widgets/picker.js";
import { SCORES, tableRow } from "../widgets/scores.js";

export default class SweepView {
  constructor(root) {
    this.chart = new Chart("The sweep's means and spreads", {}, {});
    this.part = new Picker("Scored on", () => this.draw());
    this.status = el("span.gv-note", { role: "status" });
    this.subject = el("p.gv-note");
    this.table = el("table.gv-table");
    this.failure = el("p.gv-note");
    const note = "± and the bars are one standard deviation over the seeds.";
    root.append(
      panel("Sweep", [this.status, this.part.element], this.subject, this.chart.element),
      panel("Table", [], el("div.gv-fill", this.table), this.failure, el("p.gv-note", note)),
    );
  }

  update(data) {
    this.data = data;
    this.part.offer(Object.keys(data.parts));
    this.status.textContent = data.status;
    this.subject.textContent = data.subject;
    this.failure.textContent = data.failure;
    this.draw();
  }

  draw() {
    const { setting, values, models, score, parts } = this.data;
    const found = parts[this.part.value] ?? models.map(() => values.map(() => null));
    const { label, format } = SCORES[score];
    // Values stand at even steps, since most sweeps double theirs.
    const names = setting ? values.map(String) : models;
    const series = found.flatMap((points, m) => {
      const shift = 0.04 * (m - (models.length - 1) / 2);
      const x = points.map((_, i) => (setting ? i + shift : m));
      const [y, colour] = [points.map((point) => point?.[0] ?? null), seriesColour(m)];
      const ends = points.flatMap((p) =>
        p ? [p[0] - p[1], p[0] + p[1], null] : [null, null, null],
      );
      return [
        { x: x.flatMap((at) => [at, at, at]), y: ends, colour, width: 4, opacity: 0.4 },
        ...(typeof values[0] === "string" ? [] : [{ x, y, colour }]),
        { name: models[m], x, y, colour, kind: "disc", width: 9 },
      ];
    });
    const lows = found.flat().map((point) => (point ? point[0] - point[1] : 1));
    const lowest = Math.max(0, Math.min(0.8, ...lows) - 0.03);
    this.chart.draw({
      series,
      x: {
        label: setting || "Model",
        range: [-0.4, names.length - 0.6],
        whole: true,
        ticks: Math.min(names.length, 16),
        format: (i) => names[i],
      },
      y: { label, format, range: score === "accuracy" ? [lowest, 1.005] : [] },
      quiet: true,
    });
    const cell = (point) => (point ? `${format(point[0])} ± ${format(point[1])}` : "–");
    this.table.replaceChildren(
      tableRow("th", setting, setting ? models : [label]),
      ...names.map((name, i) =>
        tableRow(
          "td",
          name,
          setting ? found.map((points) => cell(points[i])) : [cell(found[i][0])],
        ),
      ),
    );
  }
}
