// @ts-check
// Sliders over a grid of recorded runs. The address says where they stand.

import { Epochs } from "./epochs.js";
import { addressWith, all, asked, one, played } from "./page.js";
import { Picture, writeWords } from "./picture.js";

class Control {
  /** @param {HTMLElement} element see the macro `controls` @param {() => void} changed */
  constructor(element, changed) {
    this.key = /** @type {string} */ (element.dataset.key);
    /** @type {{values: string[], titles: string[], opening: number}} */
    const { values, titles, opening } = JSON.parse(element.dataset.control ?? "");
    const known = values.indexOf(asked(this.key) ?? "");
    this.values = values;
    this.index = known < 0 ? opening : known;
    const [slider, buttons] = [one("input", element), all("button", element)];
    const draw = () => {
      for (const [i, each] of buttons.entries()) each.ariaPressed = `${i === this.index}`;
      if (!slider) return;
      Object.assign(slider, { value: this.index, ariaValueText: titles[this.index] });
      one("output", element).value = titles[this.index];
    };
    const choose = (/** @type {number} */ index) => {
      this.index = index;
      draw();
      changed();
    };
    slider?.addEventListener("input", () => choose(slider.valueAsNumber));
    for (const [i, each] of buttons.entries()) each.addEventListener("click", () => choose(i));
    draw();
  }
}

export class Grid {
  picture = new Picture(one(".site-picture"));
  #epochs = new Epochs(this.picture);
  /** @type {{recordings: import("./recordings.js").Recording[], looks: Record<string, string>}} */
  #played = played();
  #controls = all("[data-control]").map((element) => new Control(element, () => this.#moved()));

  constructor() {
    this.opened = this.#show();
    addEventListener("resize", () => this.picture.fit());
  }

  /** As parameters of an address. */
  get chosen() {
    return Object.fromEntries(this.#controls.map(({ key, values, index }) => [key, values[index]]));
  }

  #moved() {
    this.#show();
    history.replaceState(null, "", addressWith(this.chosen));
  }

  async #show() {
    const { recordings, looks } = this.#played;
    const place = this.#controls.reduce((sum, each) => sum * each.values.length + each.index, 0);
    for (const link of all("a[data-follows]")) link.href = addressWith(this.chosen, link.href);
    const wanted = Object.entries(looks).map(([key, usual]) => [key, asked(key) ?? usual]);
    await this.picture.show({ ...recordings[place], ...Object.fromEntries(wanted) }, writeWords);
    if (!this.picture.root.hidden && this.picture.place.ariaBusy === "false") this.#epochs.offer();
  }
}
