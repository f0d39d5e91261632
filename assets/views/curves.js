// Several runs: their losses, their scores, and what each cost.

import { seriesColour } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { number } from "../core/format.js";
import { setWords } from "../glossary/terms.js";
import { Chart, EPOCH } from "../widgets/chart.js";
import { key } from "../widgets/legend.js";
import { SCORES, tableRow } from "../widgets/scores.js";

const PARTS = ["train", "validation", "test"];
const WITHHELD = "The test score is given only for the epoch that a finished run keeps.";

export default class CurvesView {
  constructor(root) {
    this.losses = new Chart("Each run's loss", EPOCH, { label: "Loss", range: [0, null] });
    this.scores = new Chart("Each run's score", EPOCH, {});
    this.dashes = el("span.gv-note");
    this.withheld = el("span.gv-note");
    this.title = el("span");
    this.table = el("table.gv-table");
    root.append(
      panel("Loss", this.dashes, this.losses.element),
      panel(this.title, [], this.scores.element),
      panel("Scores and costs", this.withheld, this.table),
    );
  }

  update({ runs, baselines = [] }) {
    const line = (run, i, y) => ({ name: run.name, x: run.epochs, y, colour: seriesColour(i) });
    const { score, watched } = runs.at(-1);
    this.dashes.textContent = watched === "train" ? "" : `Solid: ${watched}. Dashed: training.`;
    this.losses.draw({
      series: runs.flatMap((run, i) => [
        { ...line(run, i, run.losses.train), name: "", kind: "dashed", width: 1.2 },
        line(run, i, run.losses[run.watched]),
      ]),
    });
    setWords(this.title, `${SCORES[score].label}, ${watched}`);
    const span = [0, Math.max(...runs.map((run) => run.trained), 1)];
    const levels = baselines.map(({ name, shown }, i) => ({
      name,
      x: span,
      y: span.map(() => shown.validation),
      kind: "dashed",
      colour: seriesColour(runs.length + i),
    }));
    this.scores.draw({
      series: [
        ...runs.flatMap((run, i) => (run.score === score ? line(run, i, run.scores) : [])),
        ...(score === "auc" ? levels : []),
      ],
      y: SCORES[score],
    });
    this.withheld.textContent = runs.some((run) => run.withheld) ? WITHHELD : "";
    const heads = ["Score", "Training", "Validation", "Test", "At epoch", "Seconds", "Parameters"];
    this.table.replaceChildren(
      tableRow("th", "Run", heads),
      ...runs.map((run, i) => {
        const { label, format } = SCORES[run.score];
        return tableRow(
          "td",
          key("disc", el("span", run.name), seriesColour(i)),
          [
            run.failure ? "Failed" : label,
            ...PARTS.map((part) => (part in run.shown ? format(run.shown[part]) : "–")),
            `${run.epoch} of ${run.trained}`,
            number(run.seconds),
            run.parameters.toLocaleString("en"),
          ],
          { title: run.failure },
        );
      }),
      ...baselines.map(({ name, shown }, i) =>
        tableRow(
          "td",
          key("dashed", el("span", name), levels[i].colour),
          [
            SCORES.auc.label,
            ...PARTS.map((part) => (part in shown ? SCORES.auc.format(shown[part]) : "–")),
            "No training",
            "–",
            "0",
          ],
          { title: "A rule that counts common neighbours, and counts those with few edges most." },
        ),
      ),
    );
  }
}
