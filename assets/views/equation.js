// One node's equation in numbers, beside the messages that it receives.

import { el, panel } from "../core/dom.js";
import { FocusPlane } from "../inspect/focus.js";
import { Particles } from "../inspect/particles.js";
import { stepTable } from "../inspect/steps.js";
import { Picker } from "../widgets/picker.js";
import { Player } from "../widgets/player.js";

const FEW_LINES = 12;

export default class EquationView {
  constructor(root, send) {
    this.plane = new FocusPlane("Messages on the graph", send);
    this.particles = new Particles(this.plane);
    const pace = { rate: 0.3, seconds: 60 };
    this.player = new Player("Layer", (position) => this.draw(Math.round(position)), pace);
    this.layer = new Picker("Layer", (index) => this.player.seek(index));
    this.tables = el("div.gv-fill");
    this.note = el(
      "p.gv-note",
      "Orange dots are messages: the larger, the longer the vector. Teal entries are positive, and red ones negative.",
    );
    root.append(
      this.plane.panel([], this.player.element),
      panel("The layer's equation", this.layer.element, this.tables, this.note),
    );
  }

  update(data) {
    const sends = ({ messages }) => messages.senders.some((n, i) => n !== messages.receivers[i]);
    const opening = data.layer ? ({ name }) => name === data.layer : sends;
    if (!this.layers) this.player.position = Math.max(0, data.layers.findIndex(opening));
    this.layers = data.layers;
    this.plane.focus(data);
    this.layer.offer(data.layers.map((layer) => layer.name));
    this.player.setNamedFrames(data.layers.map((layer) => layer.name));
  }

  draw(index) {
    const layer = this.layers[index];
    if (layer === this.drawn) return;
    if (layer.name !== this.drawn?.name) this.particles.restart();
    this.drawn = layer;
    this.layer.select.selectedIndex = index;
    this.plane.colouring.offer([layer.field]);
    this.plane.colouring.paint();
    this.particles.show(layer.messages);
    this.note.hidden = !layer.steps.some((step) => step.receives);
    this.tables.replaceChildren(...layer.steps.map((step) => stepTable(step, this.plane)));
    const lines = this.tables.querySelectorAll("tr, caption").length;
    this.tables.classList.toggle("gv-few-terms", lines <= FEW_LINES);
    this.plane.highlightIn(this.tables);
  }
}
