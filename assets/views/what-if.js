// Edit the graph under a frozen network, and see what changes.

import { classColour, css } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { counted, number, percent } from "../core/format.js";
import { bar } from "../inspect/bars.js";
import { markChanges, stroke } from "../inspect/changes.js";
import { Edits } from "../inspect/edits.js";
import { FocusPlane } from "../inspect/focus.js";
import { Pictures } from "../inspect/pictures.js";

export default class WhatIfView {
  constructor(root, send) {
    this.plane = new FocusPlane("The edited graph", send);
    this.plane.marks = (context, look) => this.mark(context, look);
    this.plane.drag = (x, y) => this.drag(x, y);
    this.plane.edits = (x, y) => this.plane.nodeAt(x, y) >= 0;
    this.edits = new Edits(this.plane, send);
    this.effect = el("span.gv-note", { role: "status" });
    this.outputs = el("table.gv-table");
    const side = el(
      "div.gv-stack",
      panel("Edits", this.edits.reset, this.edits.rows),
      panel("Before and after", this.effect, el("div.gv-fill", this.outputs)),
    );
    this.plots = new Pictures(this.plane, side);
    root.append(this.plane.panel([this.plane.colouring.picker.element]), side);
  }

  update(data) {
    this.data = data;
    this.plane.focus(data);
    this.plane.colouring.offer(data.fields);
    this.plane.colouring.crosses = data.flipped;
    this.plane.colouring.paint();
    this.edits.show(data);
    this.plots.show(data.plots);
    const { flipped, moved, item } = data.counts;
    const edited = data.edges.length + data.features.length > 0;
    const classes = flipped ? `; ${flipped} changed class` : "";
    this.effect.textContent = edited
      ? `The output moved for ${counted(moved, item)}${classes}`
      : "";
    this.compare(data.outputs);
  }

  compare(outputs) {
    if (!outputs) return this.outputs.replaceChildren(el("caption", "Nothing is predicted here."));
    const { names, classes, before, after, shares } = outputs;
    const format = shares ? percent : number;
    const rows = names.map((name, i) => {
      const colour = classColour(classes[i]);
      const bars = [bar(before[i], css(colour, 0.35)), bar(after[i], css(colour))];
      return el(
        "tr",
        el("th", { scope: "row" }, name),
        el("td.gv-wide.gv-pair", shares && bars),
        el("td", format(before[i])),
        el("td", format(after[i])),
      );
    });
    const heads = ["", "", "Before", "After"].map((text) => el("th", text));
    this.outputs.replaceChildren(el("tr", heads), ...rows);
  }

  drag(x, y) {
    const { plane } = this;
    const real = (node) => (node < (plane.scene.firstEdgeNode ?? Infinity) ? node : -1);
    const from = real(plane.nodeAt(x, y));
    if (from < 0 || this.data.refusal) return plane.pan(x, y);
    const show = (line) => {
      this.line = line;
      plane.invalidate();
    };
    const end = (...at) => {
      const to = real(plane.nodeAt(...at, 12));
      show(null);
      if (to >= 0 && to !== from) this.edits.toggle(from, to);
    };
    return { move: (...at) => show([plane.at(from), at]), end, cancel: () => show(null) };
  }

  mark(context, { ink }) {
    markChanges(context, this.plane, this.data.edges);
    if (this.line) stroke(context, this.line, ink, true);
  }
}
