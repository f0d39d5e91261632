// Whatever a model shows of itself around one node.

import { NEUTRAL } from "../core/colours.js";
import { el } from "../core/dom.js";
import { FocusPlane } from "../inspect/focus.js";
import { Pictures } from "../inspect/pictures.js";
import { drawWedges } from "../inspect/wedges.js";
import { Picker } from "../widgets/picker.js";
import { Player } from "../widgets/player.js";

export default class PicturesView {
  constructor(root, send) {
    this.plane = new FocusPlane("The model's picture on the graph", send);
    this.plane.marks = (context) =>
      this.frame?.links && drawWedges(context, this.plane, this.frame.links);
    const pace = { rate: 0.8, seconds: 30 };
    this.player = new Player("Frame", (position) => this.draw(Math.round(position)), pace);
    this.picker = new Picker("Show", (index) => this.player.seek(index));
    this.note = el("p.gv-note");
    this.others = new Pictures(this.plane, el("div.gv-stack"));
    const main = this.plane.panel([this.picker.element], this.note, this.player.element);
    root.append(main, this.others.element);
  }

  update(data) {
    const { title, note, field, frames } = data.main;
    this.frames = frames;
    this.plane.focus({ ...data, title: `${title} · ${data.title}` });
    this.plane.colouring.offer([field]);
    this.note.textContent = note;
    this.picker.offer(frames.map(({ label }) => label));
    this.picker.element.hidden = this.player.element.hidden = frames.length < 2;
    this.player.setNamedFrames(frames.map(({ label }) => label));
    this.others.show(data.others);
    this.others.element.hidden = !data.others.length;
  }

  draw(index) {
    if (this.frames[index] === this.frame) return;
    const { plane } = this;
    this.frame = this.frames[index];
    this.picker.select.selectedIndex = index;
    plane.colouring.paint(index);
    plane.colouring.legend.element.style.visibility = this.frame.plain ? "hidden" : "";
    plane.describe = (node) => (this.frame.plain ? [] : plane.colouring.describe(node));
    if (this.frame.plain) plane.paint(plane.colours.fill(NEUTRAL));
    plane.invalidate();
  }
}
