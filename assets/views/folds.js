// A cross-validation, fold by fold.

import { el, panel } from "../core/dom.js";
import { number, percent } from "../core/format.js";
import { Chart } from "../widgets/chart.js";
import { partColour } from "../widgets/curves.js";
import { tableRow } from "../widgets/scores.js";

function spread(scores) {
  const mean = scores.reduce((sum, score) => sum + score, 0) / scores.length;
  const squares = scores.reduce((sum, score) => sum + (score - mean) ** 2, 0);
  return [mean, Math.sqrt(squares / scores.length)];
}

export default class FoldsView {
  constructor(root) {
    this.chart = new Chart("Each fold's scores", { label: "Fold", whole: true }, {});
    this.status = el("span.gv-note", { role: "status" });
    this.table = el("table.gv-table");
    const advice = "Choose settings by the validation column, and quote the test column once.";
    root.append(
      panel("Scores by fold", this.status, this.chart.element),
      panel("Table", [], el("div.gv-fill", this.table), el("p.gv-note", advice)),
    );
  }

  update({ count, score, epoch, kept, parts }) {
    const shares = score === "accuracy";
    const format = shares ? percent : number;
    const folds = kept.map((_, fold) => fold + 1);
    this.status.textContent =
      epoch === null
        ? `${kept.length} of ${count} folds done`
        : `Training fold ${kept.length + 1} of ${count}, epoch ${epoch}`;
    const lowest = Math.min(
      0.5,
      ...parts.flatMap(({ scores }) => [...scores]).map((s) => s - 0.05),
    );
    this.chart.draw({
      series: parts.map(({ part, scores }, i) => ({
        name: part,
        x: folds.map((fold) => fold + 0.12 * (i - 1)),
        y: scores,
        kind: "disc",
        width: 11,
        colour: partColour(part),
      })),
      marks: kept.length ? [{ y: spread(parts.at(-1).scores)[0], label: "test mean" }] : [],
      x: { range: [0.5, count + 0.5] },
      y: {
        label: shares ? "Accuracy" : "Mean squared error",
        format,
        range: shares ? [lowest, 1.02] : [0, null],
      },
      quiet: true,
    });
    const means = parts.map(({ scores }) => spread(scores).map(format).join(" ± "));
    this.table.replaceChildren(
      tableRow("th", "Fold", ["Best epoch", ...parts.map(({ part }) => part)]),
      ...kept.map((best, i) =>
        tableRow("td", i + 1, [best, ...parts.map(({ scores }) => format(scores[i]))]),
      ),
      kept.length ? el("tfoot", tableRow("td", "Mean", ["", ...means])) : "",
    );
  }
}
