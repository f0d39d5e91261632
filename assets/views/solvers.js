// A race between solvers, and three ways to the gradient.

import { seriesColour } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { setWords } from "../glossary/terms.js";
import { Chart } from "../widgets/chart.js";

const WAYS = [
  ["unrolled", "Unrolled from zero", "line"],
  ["adjoint", "Adjoint", "line"],
  ["truncated", "Truncated", "disc"],
];

export default class SolversView {
  constructor(root) {
    this.race = new Chart(
      "The residual of four solvers",
      { label: "Evaluations of F", whole: true },
      { label: "‖F(z) − z‖₁", log: true },
    );
    this.gradients = new Chart(
      "The error of three gradients",
      { label: "Steps k that the gradient goes through", whole: true },
      { label: "Relative error of the gradient", log: true },
    );
    this.note = el("p.gv-note");
    const note = el("p.gv-note", "All start from zero. Lower is better; near 10⁻¹⁴ is rounding.");
    root.append(
      panel("Solvers compared", [], this.race.element, note),
      panel("Gradient methods compared", [], this.gradients.element, this.note),
    );
  }

  update({ race, gradients, iterations }) {
    this.race.draw({
      series: Object.entries(race).map(([name, y], i) => ({
        name,
        x: y.map((_, t) => t + 1),
        y,
        colour: seriesColour(i),
      })),
    });
    const line = ([way, name, kind], i) => ({
      name,
      kind,
      x: gradients.steps,
      y: gradients[way],
      colour: seriesColour(i + 4),
      // The two lines nearly coincide, so the lower one is wider.
      ...(way === "unrolled" && { width: 7, opacity: 0.45 }),
    });
    this.gradients.draw({ series: gradients ? WAYS.map(line) : [] });
    setWords(
      this.note,
      gradients
        ? `Truncation keeps the last k of the run's ${iterations} steps. It and unrolling store ` +
            "k states; the adjoint stores one. The true gradient comes from a linear solve."
        : "The network's own iteration does not reach a fixed point, so there is no true gradient to compare with.",
    );
  }
}
