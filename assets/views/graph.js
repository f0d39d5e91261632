// The graph by itself, with its degrees.

import { classColours, SEQUENTIAL, shade } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { PARTS } from "../core/scene.js";
import { Plane } from "../plane/plane.js";
import { Chart } from "../widgets/chart.js";
import { factRows } from "../widgets/facts.js";
import { Legend, trainingMark } from "../widgets/legend.js";
import { Picker } from "../widgets/picker.js";

export default class GraphView {
  constructor(root) {
    this.plane = new Plane("The graph");
    this.legend = new Legend();
    this.colouring = new Picker("Colour by", () => this.paint());
    this.facts = el("dl.gv-facts");
    this.degrees = new Chart(
      "How many nodes have each degree",
      { label: "Neighbours", whole: true, range: [0, null] },
      { label: "Nodes", whole: true },
    );
    root.append(
      panel("Graph", this.colouring.element, this.plane.element, this.legend.element),
      el(
        "div.gv-stack",
        panel("Statistics", [], this.facts),
        panel("Degrees", [], this.degrees.element),
      ),
    );
  }

  update(data) {
    this.data = data;
    this.plane.show(data.scene);
    if (data.found !== null) {
      const around = new Set([data.found, ...data.scene.neighbours(data.found)]);
      data.scene.select((node) => around.has(node));
      data.scene.hover(data.found);
    } else if (this.searched) data.scene.select();
    this.searched = data.found !== null;
    this.colouring.offer(
      [data.scene.classNames.length && "Class", "Split", "Degree"].filter(Boolean),
    );
    this.facts.replaceChildren(...factRows(data.facts));
    const { degree, nodes } = data.histogram;
    const log = Math.max(...nodes) > 50 || Math.max(...degree) > 60;
    this.degrees.draw({
      series: [{ x: degree, y: nodes, kind: log ? "disc" : "bars", colour: "var(--gv-curve)" }],
      x: { range: log ? [0, null] : [Math.min(...degree, 1) - 1, Math.max(...degree) + 1] },
      y: { log, range: [log ? 1 : 0, null] },
    });
    this.paint();
  }

  paint() {
    const { scene, degrees } = this.data;
    const marks = [trainingMark(scene)];
    if (this.colouring.value === "Degree") {
      const most = degrees.reduce((a, b) => Math.max(a, b), 0);
      this.plane.paint(
        shade(Float32Array.from(degrees, Math.log1p), SEQUENTIAL, 0, Math.log1p(most)),
      );
      this.legend.showScale("Neighbours (log scale)", SEQUENTIAL, "0", String(most), marks);
    } else if (this.colouring.value === "Split") {
      const classes = Int16Array.from(scene.parts, (part) => part - 1);
      this.plane.paint(classColours(classes));
      this.legend.showClasses(scene, { classes, names: PARTS.slice(1), none: "unused" });
    } else {
      this.plane.paint(classColours(scene.targets));
      this.legend.showClasses(scene, { marks });
    }
  }
}
