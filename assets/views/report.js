// The debugger's report: its words, and the run played again. Also works as a page of its own.

import { seriesColour } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { between } from "../core/payload.js";
import { Scene, TRAINING } from "../core/scene.js";
import { Plane } from "../plane/plane.js";
import { Chart, ITERATION } from "../widgets/chart.js";
import { Colouring } from "../widgets/colouring.js";
import { EigenvalueChart } from "../widgets/eigenvalues.js";
import { Picker } from "../widgets/picker.js";
import { Player } from "../widgets/player.js";
import { TrajectoryChart } from "../widgets/trajectories.js";

export default class ReportView {
  constructor(root) {
    this.plane = new Plane("The replay");
    this.colouring = new Colouring(this.plane, ["square", "Most affected"]);
    this.player = new Player("Iteration", (position) => this.draw(position));
    this.words = el("dl.gv-words");
    this.steps = new Chart("The size of each step and of the state", ITERATION, {
      label: "Largest entry",
      log: true,
    });
    this.steps.onScrub = (x) => this.player.seekLabel(x);
    this.eigenvalues = new EigenvalueChart();
    this.paths = new TrajectoryChart();
    this.equilibrium = new EigenvalueChart("The leading eigenvalues of J at the equilibrium");
    this.remedies = new Chart("The residual under each remedy", ITERATION, {
      label: "Largest residual",
      log: true,
    });
    const charts = [this.steps, this.remedies, this.equilibrium, this.eigenvalues, this.paths];
    this.reveal = (index) => {
      for (const chart of charts) chart.element.hidden = chart !== this.offered[index];
    };
    this.chosen = new Picker("Show", this.reveal);
    const { picker, legend } = this.colouring;
    root.append(
      panel("Replay", picker.element, this.plane.element, legend.element, this.player.element),
      el(
        "div.gv-stack",
        panel("Diagnosis", [], el("div.gv-fill", this.words)),
        panel("Evidence", this.chosen.element, ...charts.map((chart) => chart.element)),
      ),
    );
  }

  update(data) {
    if (data.digest === this.data?.digest) return;
    this.data = data;
    const which = data.damping ? ", damped" : data.equilibrium ? ", last state" : "";
    const offers = [
      ["Steps", this.steps],
      data.remedies.length && ["Remedies", this.remedies],
      data.equilibrium && ["Eigenvalues, equilibrium", this.equilibrium],
      [`Eigenvalues${which}`, this.eigenvalues],
      ["State space", this.paths],
    ].filter(Boolean);
    this.offered = offers.map(([, chart]) => chart);
    this.chosen.offer(offers.map(([name]) => name));
    this.reveal(this.chosen.index);
    const parts = new Uint8Array(data.graph.names.length);
    for (const node of data.culprits) parts[node] = TRAINING;
    this.plane.show(new Scene({ ...data.graph, parts }));
    this.colouring.offer(data.fields);
    this.words.replaceChildren(
      ...data.rows.flatMap(([name, text]) => [el("dt", name), el("dd", text)]),
    );
    const own = { x: data.steps, y: data.residuals };
    const marks =
      data.budget && data.budget <= data.steps.at(-1) ? [{ x: data.budget, label: "Budget" }] : [];
    this.steps.draw({
      marks,
      series: [
        { name: "State", x: data.steps, y: data.sizes, kind: "dashed", width: 1.5 },
        { ...own, name: data.plain ? "Step" : "Residual", colour: "var(--gv-curve)" },
      ],
    });
    const tried = data.remedies.map(({ name, steps, residuals }, index) => {
      return { name, x: steps, y: residuals, colour: seriesColour(index) };
    });
    this.remedies.draw({ series: [...tried, { ...own, name: "Unchanged", kind: "dashed" }] });
    if (data.equilibrium) this.equilibrium.show(data.equilibrium);
    this.eigenvalues.show(data.eigenvalues);
    this.player.setFrames(data.iterations);
    this.player.autoplay();
  }

  draw(position) {
    this.colouring.paint(position);
    this.steps.cursor(between(this.data.iterations, position)[0]);
    if (!this.paths.element.hidden || !this.player.playing) {
      this.paths.show(this.data.trajectories, position);
    }
  }
}
