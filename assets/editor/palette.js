// The brushes. One stays in the hand for as many strokes as it is wanted.

import { classColour, css, DIVERGING } from "../core/colours.js";
import { el, field } from "../core/dom.js";
import { key } from "../widgets/legend.js";
import { erase } from "./board.js";
import { changeNode, MARKS, paintClass, renameClass, withClass } from "./edits.js";

const SIGNALS = [1, 0.5, 0, -0.5, -1];
const FEWEST_CLASSES = 3;
const SWEEP = "Tap or sweep over nodes. Two fingers move the picture.";
const SHAPE = {
  id: "shape",
  hint:
    "Tap a free spot for a node. Drag a node to move it, or onto another for an edge. " +
    "Tap a node or an edge to change it.",
};

const onNodes =
  (paint) =>
  (drawing, { node }) =>
    node === undefined ? drawing : paint(drawing, node);

export class Palette {
  element = el("div.gv-palette");
  /** @type {{id: string, hint: string, brush?: Function, signal?: boolean, target?: number}} */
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
    const offered = Math.max(FEWEST_CLASSES, Math.min(limits.classes, drawing.classes.length + 1));
    const { classes } = withClass(drawing, offered - 1);
    const { target = -1 } = this.tool;
    const name = field("Class name", { value: classes[target], maxlength: limits.name }, (typed) =>
      this.editor.commit((now) => renameClass(now, target, typed)),
    );
    const focused = this.element.contains(document.activeElement);
    const erasing = { id: "erase", brush: erase, hint: "Tap or sweep over nodes and edges." };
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
    return this.#chip({ id: `class ${target}`, brush, target, hint: SWEEP }, swatch);
  }

  #markChip(title, mark) {
    const brush = onNodes((drawing, node) => changeNode(drawing, node, { mark }));
    const hint = `${SWEEP} Automatic nodes fill the parts that your marks leave open.`;
    const letter = ["", "", "V ", "T ", "– "][mark];
    const face = mark === 1 ? key("square", title) : [el("b", letter), title];
    return this.#chip({ id: `mark ${mark}`, brush, hint }, face);
  }

  #signalChip(signal) {
    const brush = onNodes((drawing, node) => changeNode(drawing, node, { signal }));
    const hint = `${SWEEP} The Spectral page filters this signal.`;
    const colour = css(DIVERGING[Math.round(127.5 * (signal + 1))]);
    const face = key("disc", String(signal).replace("-", "−"), colour);
    return this.#chip({ id: `signal ${signal}`, brush, signal: true, hint }, face);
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
