// An iteration's steps or its error, on a log scale, under Banach's bounds.

import { Chart, ITERATION } from "./chart.js";

export class ResidualChart extends Chart {
  constructor(player) {
    super("The residual at each iteration, under its bound", ITERATION, { log: true });
    this.onScrub = (x) => player.seekLabel(x);
  }

  /** Entry 0 of each curve belongs to iteration 1. */
  show({ residuals, bound, boundName, norm = "‖·‖₁" }) {
    const largest = residuals.reduce((a, b) => Math.max(a, b), 0);
    // A bound that grows must not flatten the residual.
    const top = largest ? 10 ** Math.ceil(Math.log10(largest) + 0.05) : null;
    const label = norm.replace("·", "z(t) − z(t−1)");
    this.#show("Residual", residuals, [[boundName, bound, "bad"]], { label, range: [null, top] });
  }

  showErrors({ errors, aPriori, aPosteriori, kind, norm }) {
    const bounds = [
      [`A priori (${kind})`, aPriori, "bad"],
      [`A posteriori (${kind})`, aPosteriori, "good"],
    ];
    this.#show("Error", errors, aPriori ? bounds : [], { label: norm.replace("·", "z(t) − z*") });
  }

  #show(name, y, bounds, axis) {
    const x = Array.from(y, (_, i) => i + 1);
    const dashed = ([name, y, hue]) => ({ name, x, y, kind: "dashed", colour: `var(--gv-${hue})` });
    const colour = "var(--gv-curve)";
    const dots = { x, y, kind: "disc", width: x.length > 40 ? 0 : 5, colour };
    this.draw({
      series: [...bounds.map(dashed), { name, x, y, colour }, dots],
      x: { range: [0, Math.max(1, x.length)] },
      y: axis,
    });
  }
}
