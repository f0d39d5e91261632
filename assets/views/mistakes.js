// The graphs that a network gets wrong.

import { el, panel } from "../core/dom.js";
import { Gallery } from "../widgets/gallery.js";

export default class MistakesView {
  constructor(root, send) {
    this.gallery = new Gallery(send);
    this.gallery.empty = "The network gets all of these right.";
    this.title = el("span");
    root.append(panel(this.title, this.gallery.pager, this.gallery.element, this.gallery.legend));
  }

  update({ gallery, numbers }) {
    this.title.textContent = numbers ? "The largest errors" : "Misclassified graphs";
    this.gallery.show(gallery);
  }
}
