// The brushes. One stays in the hand for as many strokes as it is wanted.

import { classColour, css, DIVERGING } from "../core/colours.js";
import { el, field } from "../core/dom.js";
import { key } from "../widgets/legend.js";
import { erase } from "./board.js";
import { changeNode, MARKS, paintClass, renameClass, withClass } from "./edits.js";

const SIGNALS = [1, 0.5, 0, -0.5, -1];
const FEWEST_CLASSES = 3;
const SWEEP = "Tap or sweep over nodes. Two fingers move the picture.";
const HINTS = {
  shape:
    "Tap a free spot for a node. Drag a node to move it, or onto another for an edge. " +
    "Tap a node or an edge to change it.",
  erase: "Tap or sweep over nodes and edges.",
  class: SWEEP,
  mark: `${SWEEP} Automatic nodes fill the parts that your marks leave open.`,
  signal: `${SWEEP} The Spectral page filters this signal.`,
};
const SHAPE = { id: "shape" };

const onNodes =
  (paint) =>
  (drawing, { node }) =>
    node === undefined ? drawing : paint(drawing, node);

export class Palette {
  element = el("div.gv-palette");
  /** They lie on one another, so that the drawing keeps its room whichever is shown. */
  hints = el("div.gv-hints", ...Object.values(HINTS).map((hint) => el("p.gv-note", hint)));
  /** @type {{id: string, brush?: Function, signal?: boolean, target?: number}} */
  tool = SHAPE;
  #drawn = "";

  constructor(editor) {
    this.editor = editor;
  }

  draw() {
    const { drawing, limits } = this.editor;
    const summary = JSON.stringify([drawing.classes, this.tool.id]);
    if (summary === this.#drawn) return;
    this.#drawn = summary;
    Object.keys(HINTS).forEach((kind, index) => {
      this.hints.children[index].ariaHidden = !this.tool.id.startsWith(kind);
    });
    const offered = Math.max(FEWEST_CLASSES, Math.min(limits.classes, drawing.classes.length + 1));
    const { classes } = withClass(drawing, offered - 1);
    const { target = -1 } = this.tool;
    const name = field("Class name", { value: classes[target], maxlength: limits.name }, (typed) =>
      this.editor.commit((now) => renameClass(now, target, typed)),
    );
    const focused = this.element.contains(document.activeElement);
    const erasing = { id: "erase", brush: erase };
    this.element.replaceChildren(
      group("Graph", this.#chip(SHAPE, "Draw and move"), this.#chip(erasing, "Erase")),
      group(
        "Paint classes",
        classes.map((title, index) => this.#classChip(title, index)),
        this.#classChip("None", -1),
        target >= 0 && name,
      ),
      group("Mark the split", MARKS.map(this.#markChip, this)),
      group("Paint a signal", SIGNALS.map(this.#signalChip, this)),
    );
    if (focused) this.element.querySelector('[aria-pressed="true"]')?.focus();
  }

  #classChip(title, target) {
    const brush = onNodes((drawing, node) => paintClass(drawing, node, target));
    const swatch = key("disc", el("span", title), css(classColour(target)));
    return this.#chip({ id: `class ${target}`, brush, target }, swatch);
  }

  #markChip(title, mark) {
    const brush = onNodes((drawing, node) => changeNode(drawing, node, { mark }));
    const letter = ["", "", "V ", "T ", "– "][mark];
    const face = mark === 1 ? key("square", title) : [el("b", letter), title];
    return this.#chip({ id: `mark ${mark}`, brush }, face);
  }

  #signalChip(signal) {
    const brush = onNodes((drawing, node) => changeNode(drawing, node, { signal }));
    const colour = css(DIVERGING[Math.round(127.5 * (signal + 1))]);
    const face = key("disc", String(signal).replace("-", "−"), colour);
    return this.#chip({ id: `signal ${signal}`, brush, signal: true }, face);
  }

  #chip(tool, face) {
    // Leaving the name's field draws the chips anew, which between press and release loses a click.
    const onmousedown = (event) => event.preventDefault();
    const onclick = ({ currentTarget }) => {
      currentTarget.focus();
      this.tool = tool;
      this.editor.choose(null);
      this.editor.preview(this.editor.drawing);
    };
    const pressed = { "aria-pressed": tool.id === this.tool.id };
    return el("button.gv-button", { type: "button", ...pressed, onmousedown, onclick }, face);
  }
}

const group = (title, ...chips) => el("fieldset", el("legend", title), ...chips);
