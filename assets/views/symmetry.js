// @ts-check
// The same graph under other numbers: its matrix, and what two networks predict.

import { button, el, panel } from "../core/dom.js";
import { row } from "../core/payload.js";
import { Scene } from "../core/scene.js";
import { Echoes } from "../limits/echoes.js";
import { matrix } from "../limits/matrix.js";
import { Plane } from "../plane/plane.js";
import { Chart } from "../widgets/chart.js";
import { Colouring } from "../widgets/colouring.js";
import { Picker } from "../widgets/picker.js";

const ORIGINAL = "The data's own";

/** One network's predictions on the graph, and its outputs before and after. */
class Answers {
  title = el("span");
  sentence = el("p.gv-finding", { role: "status" });

  /** @param {string} label */
  constructor(label) {
    /** @type {any} */
    this.plane = new Plane(label);
    this.plane.lassoButton.remove();
    /** @type {any} */
    this.colouring = new Colouring(this.plane);
    this.chart = new Chart(
      `${label}: outputs before and after`,
      { label: "Each output, with the data's own numbers" },
      { label: "Now" },
    );
    const { title, sentence, plane, colouring, chart } = this;
    this.element = panel(
      title,
      [],
      sentence,
      plane.element,
      colouring.legend.element,
      chart.element,
    );
  }

  /** @param {any} network @param {any} scene @param {number} frame */
  show({ title, field, changed, readings, moved, sentences }, scene, frame) {
    this.title.textContent = title;
    this.sentence.textContent = sentences[frame];
    this.sentence.dataset.verdict = moved[frame] ? "moved" : "healthy";
    this.plane.show(scene, this.plane.scene?.points !== scene.points);
    this.plane.squares = null;
    this.colouring.offer([field]);
    this.colouring.crosses = row(changed, frame);
    this.colouring.paint(frame);
    const ends = [Math.min(...readings), Math.max(...readings)];
    this.chart.draw({
      series: [
        { x: ends, y: ends, kind: "dashed", width: 1, opacity: 0.5 },
        { x: row(readings, 0), y: row(readings, frame), kind: "disc", opacity: 0.7 },
      ],
      quiet: true,
    });
  }
}

export default class SymmetryView {
  /** @type {any} */
  data = null;
  echoes = new Echoes();
  answers = [new Answers("The chosen network"), new Answers("The network that reads in order")];
  matrices = el("div.gv-matrices");

  /** @param {HTMLElement} root @param {(message: object) => void} send */
  constructor(root, send) {
    this.numbering = new Picker("Numbers", () => {
      this.draw();
      this.echoes.sending(this.numbering.index);
      send({ shuffle: this.numbering.index, at: Date.now() });
    });
    const { select } = this.numbering;
    const shuffle = button("Shuffle", () => {
      select.selectedIndex = 1 + (select.selectedIndex % (select.length - 1));
      select.dispatchEvent(new Event("change"));
    });
    const note = "A square is an edge. Point at a node to find its row.";
    root.append(
      panel("The matrix A", shuffle, this.numbering.element, this.matrices, el("p.gv-note", note)),
      ...this.answers.map((one) => one.element),
    );
  }

  /** @param {any} data */
  update(data) {
    this.data = data;
    const frames = Array.from({ length: data.numbers.shape[0] - 1 }, (_, i) => `Shuffle ${i + 1}`);
    this.numbering.offer([ORIGINAL, ...frames]);
    if (this.echoes.isNews(data.shuffle)) this.numbering.select.selectedIndex = data.shuffle;
    this.draw();
  }

  draw() {
    const { scene, numbers, networks } = this.data;
    const frame = this.numbering.index;
    /** @type {number[][]} */
    const [own, now] = [0, frame].map((index) => Array.from(row(numbers, index)));
    // Where the data names its nodes by numbers, those are the ones that travel.
    const numbered = !scene.note && own.every((_, node) => /^\d+$/.test(scene.name(node)));
    const shown = (/** @type {number} */ number) =>
      numbered ? scene.name(own.indexOf(number)) : String(number);
    const names = [...now.map(shown), ...(scene.names ?? []).slice(own.length)];
    const renamed = new Scene({ ...scene, names });
    this.answers.forEach((one, i) => {
      one.show(networks[i], renamed, frame);
    });
    const figure = (/** @type {string} */ caption, /** @type {number[]} */ given) => {
      const sorted = given.toSorted((a, b) => a - b);
      const ranks = given.map((number) => sorted.indexOf(number));
      const drawn = matrix(caption, scene, ranks, given.map(shown), renamed.hovered);
      return el("figure", drawn, el("figcaption", caption));
    };
    const drawMatrices = () =>
      this.matrices.replaceChildren(figure("Before", own), figure("Now", now));
    renamed.watch(this.matrices, drawMatrices);
    drawMatrices();
  }
}
