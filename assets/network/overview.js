// @ts-check
// Above a strip that scrolls: all its layers by name, so that a phone shows that there is more.

import { button, el } from "../core/dom.js";

const SEEN = 60; // pixels of a layer that must be in view

export class Overview {
  /** @param {HTMLElement} strip */
  constructor(strip) {
    this.strip = strip;
    this.layers = [...strip.children];
    this.names = this.layers.map((layer) =>
      button(layer.querySelector("header > b")?.textContent ?? "", () =>
        strip.scrollBy({ left: this.#span(layer)[0] }),
      ),
    );
    this.onward = button("›", () => strip.scrollBy({ left: 0.7 * strip.clientWidth }));
    this.onward.classList.add("gv-slide");
    this.onward.ariaLabel = "Slide the network along";
    const names = el("nav", { "aria-label": "The network's layers" }, this.names);
    this.element = el("div.gv-overview", names, this.onward);
    strip.addEventListener("scroll", () => this.mark(), { passive: true });
  }

  /** From the strip's left edge. @param {Element} layer */
  #span(layer) {
    const [own, { left }] = [layer, this.strip].map((each) => each.getBoundingClientRect());
    return [own.left - left, own.right - left];
  }

  mark() {
    const { scrollLeft, scrollWidth, clientWidth } = this.strip;
    for (const [i, layer] of this.layers.entries()) {
      const [left, right] = this.#span(layer);
      this.names[i].ariaPressed = `${right > SEEN && left < clientWidth - SEEN}`;
    }
    this.onward.hidden = scrollLeft + clientWidth > scrollWidth - 8;
  }
}
