// Says what colours and shapes mean.

import { classColour, css, SEQUENTIAL } from "../core/colours.js";
import { el } from "../core/dom.js";
import { number } from "../core/format.js";

const MOST_CLASSES = 12;

/** @param {string} shape "square", "cross", "dotted", or the kind of a chart's series */
export function key(shape, text, colour) {
  return el("span.gv-key", el(`i.gv-${shape}`, { style: { color: colour ?? "" } }), text);
}

export class Legend {
  element = el("div.gv-legend");
  #shown = "";

  /** One key for each class. A click selects its nodes, by `classes` or else by the true ones. */
  showClasses(scene, options = {}) {
    const {
      classes = scene.targets,
      names = scene.classNames,
      none = scene.item === "edge" ? "Node" : "No class",
      marks = [],
      colourOf = classColour,
    } = options;
    Object.assign(this, { scene, classes, colourOf });
    const unlabelled = classes.includes(-1);
    this.#show([names, unlabelled, marks], () => [
      ...names.slice(0, MOST_CLASSES).map((name, index) => this.#classKey(name, index)),
      names.length > MOST_CLASSES && `and ${names.length - MOST_CLASSES} more`,
      unlabelled && this.#classKey(none, -1),
      ...marks.map((mark) => key(...mark)),
    ]);
  }

  /** A colour bar from the text `low` to the text `high`. */
  showScale(title, palette, low, high, marks = []) {
    const stops = [0, 51, 102, 128, 153, 204, 255].map((i) => `${css(palette[i])} ${i / 2.55}%`);
    this.#show([title, stops, low, high, marks], () => {
      const bar = el("i.gv-bar", { style: { background: `linear-gradient(90deg, ${stops})` } });
      return [
        el("span.gv-key", title),
        el("span.gv-key", low, bar, high),
        ...marks.map((mark) => key(...mark)),
      ];
    });
  }

  /** Each mark is the arguments of `key`. */
  showKeys(marks) {
    this.#show(marks, () => marks.map((mark) => key(...mark)));
  }

  showLogScale({ name, low, high }) {
    this.showScale(name, SEQUENTIAL, number(10 ** low), number(10 ** high));
  }

  /** Rebuilding on every frame would swallow clicks. */
  #show(content, build) {
    const summary = JSON.stringify(content);
    if (summary !== this.#shown) this.element.replaceChildren(...build().filter(Boolean));
    this.#shown = summary;
  }

  #classKey(name, index) {
    const onclick = () => {
      const { scene, classes } = this;
      const already = scene.selection?.every((on, node) => on === +(classes[node] === index));
      scene.select((node) => !already && classes[node] === index);
    };
    const swatch = key("disc", el("span", name), css(this.colourOf(index)));
    return el("button", { type: "button", title: `Select ${name}`, onclick }, swatch);
  }
}

export const trainingMark = (scene) => ["square", `Training ${scene.item}`];
export const MISTAKE_MARK = ["cross", "Mistake"];
