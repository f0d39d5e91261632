// The data's sentences, with the worst mistakes first, and a search among them.

import { el, iconButton, onPress, panel } from "../core/dom.js";
import { Picker } from "../widgets/picker.js";

const TYPING_MS = 250;

export class SentenceList {
  constructor(send) {
    const ask = (page) => send({ search: this.search.value, part: this.part.value, page });
    const oninput = () => {
      clearTimeout(this.typing);
      this.typing = setTimeout(() => ask(0), TYPING_MS);
    };
    this.search = el("input", {
      type: "search",
      placeholder: "Search",
      "aria-label": "Search",
      oninput,
    });
    this.part = new Picker("", () => ask(0));
    this.part.select.ariaLabel = "Part of the split";
    this.back = iconButton("Previous page", "M15 6l-6 6 6 6", () => ask(this.page - 1));
    this.forward = iconButton("Next page", "M9 6l6 6-6 6", () => ask(this.page + 1));
    this.title = el("span");
    this.rows = el("div.gv-fill.gv-sentences");
    onPress(this.rows, "data-item", (item) => send({ item }));
    const controls = [
      el("label.gv-picker", this.search),
      this.part.element,
      this.back,
      this.forward,
    ];
    this.element = panel(this.title, controls, this.rows);
  }

  show({ rows, parts, part, search, chosen, page, pages, total }) {
    if (this.page === undefined) this.search.value = search;
    if (page !== this.page) this.rows.scrollTop = 0;
    this.page = page;
    this.part.offer(parts, part);
    this.title.textContent = `Worst first, of ${total.toLocaleString("en")}`;
    this.back.disabled = page === 0;
    this.forward.disabled = page === pages - 1;
    const line = ({ item, text, truth, guess, wrong }) =>
      el(
        "button",
        { type: "button", title: text, "data-item": item, "aria-pressed": item === chosen },
        el("span", text),
        el(wrong ? "small.gv-guess" : "small", `predicted ${guess} · true ${truth}`),
      );
    const none = el("p.gv-note", "No sentence holds these words.");
    this.rows.replaceChildren(...(rows.length ? rows.map(line) : [none]));
  }
}
