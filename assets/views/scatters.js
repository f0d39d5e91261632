// Several embeddings side by side, with one colouring, and one selection where they share a scene.

import { el, panel } from "../core/dom.js";
import { reportSelection, Scatter } from "../embedding/scatter.js";

export default class ScattersView {
  scatters = [];

  constructor(root, send) {
    Object.assign(this, { root, send });
  }

  update({ scenes, pictures }) {
    if (pictures.length !== this.scatters.length) this.build(pictures.length);
    if (scenes[0] !== this.scene) {
      this.scene = scenes[0];
      this.unwatch?.();
      this.unwatch = reportSelection(this.scene, this.root, this.send);
    }
    this.scatters.forEach((scatter, i) => {
      scatter.show(scenes[i], pictures[i]);
      scatter.draw(0);
      scatter.legend.hidden =
        i === 0 || scenes[i].classNames.join() === this.scene.classNames.join();
    });
  }

  build(count) {
    this.scatters = Array.from({ length: count }, (_, i) => new Scatter(`Embedding ${i + 1}`));
    const { picker, legend } = this.scatters[0].colouring;
    picker.select.addEventListener("change", () => {
      for (const scatter of this.scatters) {
        const { select } = scatter.colouring.picker;
        select.value = picker.value;
        scatter.draw(0);
      }
    });
    const panels = this.scatters.map((scatter, i) => {
      scatter.legend = i ? scatter.colouring.legend.element : el("div");
      return panel(
        scatter.title,
        [],
        scatter.plane.element,
        scatter.pending,
        scatter.legend,
        scatter.measures,
      );
    });
    this.root.replaceChildren(
      el("div.gv-abreast", panels),
      el("div.gv-underneath", picker.element, legend.element, this.scatters.at(-1).caution),
    );
  }
}
