// A run: predictions on the graph, its curves and its confusion matrix.

import { classColours } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { percent } from "../core/format.js";
import { PARTS } from "../core/scene.js";
import { Plane } from "../plane/plane.js";
import { Confusion } from "../widgets/confusion.js";
import { CurveChart } from "../widgets/curves.js";
import { Legend, MISTAKE_MARK, trainingMark } from "../widgets/legend.js";
import { Picker } from "../widgets/picker.js";

const SHARE = { range: [0, 1], format: percent };
const CURVES = [
  ["loss", "Loss", { range: [0, null] }],
  ["accuracy", "Accuracy", { label: "Accuracy", ...SHARE }],
  ["f1", "F1", { label: "Mean over classes", ...SHARE }],
];

export default class TrainingView {
  constructor(root) {
    this.plane = new Plane("Predictions on the graph");
    this.plane.describe = (node) => {
      const { scene, predictions, confidence } = this.data;
      const sure = confidence ? ` (${percent(confidence[node])})` : "";
      return [`Predicted: ${scene.classNames[predictions[node]]}${sure}`];
    };
    this.legend = new Legend();
    this.colouring = new Picker("Colour by", () => this.paint());
    this.colouring.offer(["Prediction", "True class"]);
    this.charts = CURVES.map((curve) => new CurveChart(...curve));
    this.part = new Picker("Nodes", () => this.tabulate());
    this.confusion = new Confusion((truth, guess) => {
      const { scene, predictions } = this.data;
      const part = PARTS.indexOf(this.part.value);
      scene.select(
        (n) => scene.parts[n] === part && scene.targets[n] === truth && predictions[n] === guess,
      );
    });
    this.confusionNote = el("p.gv-note");
    root.append(
      panel("Predictions", this.colouring.element, this.plane.element, this.legend.element),
      el(
        "div.gv-quarters",
        CURVES.map(([, title], i) => panel(title, [], this.charts[i].element)),
        panel(
          "Confusion",
          this.part.element,
          el("div.gv-fill", this.confusion.element),
          this.confusionNote,
        ),
      ),
    );
  }

  update(data) {
    this.data = data;
    this.plane.show(data.scene);
    this.part.offer(Object.keys(data.confusion), data.curves.at(-1).part);
    this.part.element.firstChild.textContent = data.items;
    for (const chart of this.charts) chart.show(data);
    this.paint();
    this.tabulate();
  }

  paint() {
    const { scene, predictions } = this.data;
    const classes = this.colouring.index ? scene.targets : predictions;
    const wrong = Uint8Array.from(
      scene.targets,
      (truth, n) => truth >= 0 && truth !== predictions[n],
    );
    this.plane.paint(classColours(classes), wrong);
    this.legend.showClasses(scene, { classes, marks: [trainingMark(scene), MISTAKE_MARK] });
  }

  tabulate() {
    const { scene, confusion, tabulated } = this.data;
    this.confusion.draw(confusion[this.part.value], tabulated, scene.classNames);
    const partial = tabulated.length < scene.classNames.length;
    this.confusionNote.textContent = partial ? `The ${tabulated.length} largest classes.` : "";
  }
}
