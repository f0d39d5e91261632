// The paths that whole runs take through state space, projected on a plane.

import { seriesColour } from "../core/colours.js";
import { row } from "../core/payload.js";
import { Chart } from "./chart.js";

export const runName = (run) => `Start ${run + 1}`;

export class TrajectoryChart extends Chart {
  constructor() {
    const axes = ["First", "Second"].map((which) => ({ label: `${which} principal component` }));
    super("Paths through state space from several starts", ...axes);
  }

  /** @param {Float32Array} paths [runs, frames, 2], drawn firmly up to the frame `position` */
  show(paths, position) {
    const [frame, share] = [Math.floor(position), position % 1];
    const series = Array.from({ length: paths.shape[0] }, (_, run) => {
      const colour = seriesColour(run);
      const [x, y] = [0, 1].map((axis) => row(paths, run).filter((_, i) => i % 2 === axis));
      const [headX, headY] = [x, y].map((v) => v[frame] + share * ((v[frame + 1] ?? 0) - v[frame]));
      const past = (values, head) => [...values.subarray(0, frame + 1), head];
      return [
        { x, y, colour, opacity: 0.15, width: 1 },
        { name: runName(run), x: past(x, headX), y: past(y, headY), colour, width: 2 },
        { x: [x[0]], y: [y[0]], colour, width: 7 },
        { x: [headX], y: [headY], colour, width: 15 - 2 * run },
      ];
    });
    this.draw({
      series: [0, 1, 2, 3].flatMap((layer) => series.map((run) => run[layer])),
      quiet: true,
    });
  }
}
