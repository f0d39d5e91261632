// One score of a run, by epoch, for each part of the split.

import { seriesColour } from "../core/colours.js";
import { Chart, EPOCH } from "./chart.js";

/** Never a class's colour, since classes are drawn beside these. */
export const partColour = (part) =>
  ({ training: seriesColour(3), validation: "currentColor", test: seriesColour(0) })[part];

export class CurveChart extends Chart {
  constructor(score, title, y) {
    super(`${title} by epoch`, EPOCH, y);
    Object.assign(this, { score, title });
  }

  show({ curves, epochs, epoch, best, keepsLast, horizon, lossName }) {
    const { score } = this;
    const isLoss = score === "loss";
    this.draw({
      series: curves.map((curve) => ({
        name: curve.part,
        x: epochs,
        y: curve[score],
        colour: partColour(curve.part),
        kind: curve.part === "training" ? "dashed" : "line",
      })),
      marks: best === null || keepsLast ? [] : [{ x: best, label: isLoss ? "best epoch" : "" }],
      x: { range: [0, horizon] },
      y: isLoss ? { label: lossName } : {},
    });
    this.cursor(epoch);
  }
}
