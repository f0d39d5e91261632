// How related two sentences are: the chances of each score, and all pairs' scores.

import { el } from "../core/dom.js";
import { percent } from "../core/format.js";
import { Chart } from "../widgets/chart.js";
import { partColour } from "../widgets/curves.js";

const SCORES = [1, 2, 3, 4, 5];

export class PairCharts {
  chances = new Chart(
    "The predicted distribution beside the target",
    { label: "Relatedness", whole: true, range: [0.5, 5.5] },
    { label: "Chance", range: [0, 1], format: percent },
  );
  scatter = new Chart(
    "Predicted against true scores",
    { label: "True", range: [1, 5], whole: true },
    { label: "Predicted", range: [1, 5], whole: true },
  );
  element = el("div.gv-quarters.gv-fill", this.chances.element, this.scatter.element);

  show({ predicted, target, own, truths, guesses }) {
    const bars = (name, y, shift, colour) =>
      y && { name, y, x: SCORES.map((score) => score + shift), kind: "bars", width: 12, colour };
    const both = [
      bars("predicted", predicted, -0.18, "var(--gv-curve)"),
      bars("target", target, 0.18),
    ];
    this.chances.draw({ series: both.filter(Boolean) });
    const all = { x: truths, y: guesses, kind: "disc", width: 3, colour: partColour("training") };
    const series = [
      { x: [1, 5], y: [1, 5], kind: "dashed", width: 1 },
      { name: "validation", ...all },
      own && { name: "this pair", x: [own[0]], y: [own[1]], kind: "disc", width: 10 },
    ];
    this.scatter.draw({ series: series.filter(Boolean), quiet: true });
  }
}
