// Colours a plane by one of several fields, each with a value for every frame and node.

import { classColours, css, DIVERGING, NEUTRAL, SEQUENTIAL, shade } from "../core/colours.js";
import { number } from "../core/format.js";
import { between, row } from "../core/payload.js";
import { Legend, trainingMark } from "./legend.js";
import { Picker } from "./picker.js";

/**
 * @typedef {object} Field as made by gnnviz/figures/fields.py
 * @property {string} name
 * @property {"signed"|"ranged"|"log"|"classes"} scale
 * @property {Float32Array|Int16Array} frames [frames, nodes]; base-10 logarithms for "log"
 * @property {number} [low] the ends of the colour scale, which hold still over all frames
 * @property {number} [high]
 * @property {string[]} [names] of the classes, if they are not the scene's
 * @property {Uint8Array} [missing] 1 for each node without a value
 * @property {boolean} [zeros] whether values well below `low` stand for exactly zero
 */

export class Colouring {
  legend = new Legend();
  picker = new Picker("Colour by", () => this.paint(this.position));
  /** @type {?Uint8Array} 1 for each node to cross out, which `crossMark` explains */
  crosses = null;
  crossMark = ["cross", "Changed its class"];
  /** @type {((index: number) => number) | undefined} in place of the classes' colours */
  colourOf;

  constructor(plane, squareMark = null) {
    Object.assign(this, { plane, squareMark });
    plane.describe = (node) => this.describe(node);
  }

  describe(node) {
    const text = this.field.missing?.[node] ? "none" : this.#text(this.values[node]);
    return [`${this.field.name}: ${text}`];
  }

  /** @param {Field[]} fields */
  offer(fields) {
    this.fields = fields;
    this.picker.offer(fields.map((field) => field.name));
  }

  get field() {
    return this.fields[this.picker.index];
  }

  paint(position = 0) {
    const { name, names, missing, scale, frames, low, high } = this.field;
    const { plane, crosses } = this;
    const marks = plane.squares?.includes(1) ? [this.squareMark ?? trainingMark(plane.scene)] : [];
    if (crosses?.includes(1)) marks.push(this.crossMark);
    this.position = position;
    if (scale === "classes") {
      this.values = row(frames, Math.min(Math.round(position), frames.shape[0] - 1));
      plane.paint(classColours(this.values, this.colourOf), crosses);
      const own = names && { names, none: this.field.none ?? "None", colourOf: this.colourOf };
      return this.legend.showClasses(plane.scene, { classes: this.values, marks, ...own });
    }
    const palette = scale === "signed" ? DIVERGING : SEQUENTIAL;
    this.values = between(frames, position);
    const colours = shade(this.values, palette, low, high);
    if (this.field.zeros || missing) {
      const blank = (node) => (missing ? missing[node] : this.values[node] < low - 0.5);
      plane.paint(
        colours.map((colour, node) => (blank(node) ? NEUTRAL : colour)),
        crosses,
      );
      marks.push(["disc", missing ? "None" : "Zero", css(NEUTRAL)]);
    } else plane.paint(colours, crosses);
    this.legend.showScale(name, palette, this.#text(low), this.#text(high), marks);
  }

  #text(value) {
    const { scale, names, low } = this.field;
    if (scale === "classes") return (names ?? this.plane.scene.classNames)[value] ?? "none";
    if (scale !== "log") return number(value);
    if (value < low - 0.5) return "0";
    return `${value <= low + 1e-4 ? "≤ " : ""}${number(10 ** value)}`;
  }
}
