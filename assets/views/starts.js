// Runs from several starts: their paths, the gaps between them, and where on the graph those lie.

import { seriesColour } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { number } from "../core/format.js";
import { Plane } from "../plane/plane.js";
import { Chart, ITERATION } from "../widgets/chart.js";
import { Colouring } from "../widgets/colouring.js";
import { Player } from "../widgets/player.js";
import { runName, TrajectoryChart } from "../widgets/trajectories.js";

export default class StartsView {
  constructor(root) {
    this.paths = new TrajectoryChart();
    this.player = new Player("Iteration", (position) => this.draw(position));
    this.gaps = new Chart("Each run's distance from the first", ITERATION, {
      label: "Distance ‖·‖₁",
      log: true,
    });
    this.gaps.onScrub = (x) => this.player.seekLabel(x);
    this.plane = new Plane("Where the runs differ");
    this.colouring = new Colouring(this.plane);
    const note = el("span.gv-note", "Each point is the state of the whole graph");
    this.ends = el("p.gv-note");
    root.append(
      panel("State space", note, this.paths.element, this.player.element),
      el(
        "div.gv-stack",
        panel("Distance from the run that starts at zero", [], this.gaps.element, this.ends),
        panel("Where the runs differ", [], this.plane.element, this.colouring.legend.element),
      ),
    );
  }

  update(data) {
    const first = !this.data;
    this.data = data;
    this.plane.show(data.scene);
    this.colouring.offer(data.fields);
    const x = data.iterations;
    this.gaps.draw({
      series: data.gaps.map((y, run) => ({
        name: runName(run + 1),
        x,
        y,
        colour: seriesColour(run + 1),
      })),
    });
    const { iteration, gap } = data.final;
    this.ends.textContent = `After ${iteration} steps, the runs differ by ${number(gap)} times the largest state.`;
    this.player.setFrames(data.iterations);
    if (first) this.player.autoplay();
  }

  draw(position) {
    this.paths.show(this.data.trajectories, position);
    this.colouring.paint(position);
    this.gaps.cursor(position);
  }
}
