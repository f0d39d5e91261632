// @ts-check
// The settings and edits that a visitor asks for. Python is sent all of them each time.

import { button, el, iconButton } from "../core/dom.js";

/** @typedef {{settings: Record<string, any>, edges: number[][], features: number[][]}} Wanted */

const AGGREGATIONS = { sum: "sum", mean: "mean", max: "max", gcn: "GCN" };
const COUNTS = { layers: "Layers", hidden: "Width" };
const PATIENCE = 15_000; // milliseconds, after which an unanswered wish is given up

/** @param {Wanted} wanted */
const spelled = ({ settings, edges, features }) =>
  JSON.stringify([Object.entries(settings).sort(), edges.toSorted(), features.toSorted()]);

export class Settings {
  /** @type {Wanted} */
  wanted = { settings: {}, edges: [], features: [] };
  /** @type {Record<string, number[]>} */
  #limits = {};
  #askedAt = -PATIENCE;

  /** @param {(message: object) => void} send */
  constructor(send) {
    this.send = send;
    this.choices = Object.entries(AGGREGATIONS).map(([name, text]) =>
      Object.assign(
        button(text, () => this.#set("aggregation", name)),
        { name },
      ),
    );
    this.aggregation = el(
      "div.gv-setting",
      { role: "group", "aria-label": "Aggregate by" },
      el("span", "Aggregate"),
      el("div.gv-joined-buttons", this.choices),
    );
    this.counts = Object.entries(COUNTS).map(([name, text]) => {
      const by = (/** @type {number} */ step) => () =>
        this.#set(name, this.wanted.settings[name] + step);
      const [less, more] = [
        iconButton(`${text}: one less`, "M6 12h12", by(-1)),
        iconButton(`${text}: one more`, "M6 12h12M12 6v12", by(1)),
      ];
      const value = el("b");
      return { name, less, more, value, element: el("div.gv-setting", text, less, value, more) };
    });
    this.undo = button("Undo edits", () => this.ask({ edges: [], features: [] }));
    this.element = el(
      "div.gv-settings.gv-needs-python",
      this.aggregation,
      this.counts.map((each) => each.element),
    );
  }

  get waiting() {
    return performance.now() - this.#askedAt < PATIENCE;
  }

  /** An answer to an earlier wish must not undo a later one. @param {Record<string, any>} data */
  heard({ settings, edits, limits = {}, example }) {
    const told = { settings, ...edits };
    this.#limits = limits;
    // Elsewhere the toolbar changes the settings too, so Python has the last word.
    if (!example || !this.waiting || spelled(told) === spelled(this.wanted))
      [this.wanted, this.#askedAt] = [told, -PATIENCE];
    this.#draw();
  }

  /** @param {Partial<Wanted>} changes @param {object} [more] */
  ask(changes, more = {}) {
    const before = spelled(this.wanted);
    this.wanted = { ...this.wanted, ...changes };
    if (spelled(this.wanted) !== before) this.#askedAt = performance.now();
    this.send({ ...this.wanted, ...more, at: Date.now() });
    this.#draw();
  }

  /** @param {number[]} ends */
  toggleEdge(ends) {
    const others = this.wanted.edges.filter((edge) => `${edge}` !== `${ends}`);
    this.ask({ edges: others.length < this.wanted.edges.length ? others : [...others, ends] });
  }

  /** @param {number[]} place the node and the column @param {number} shown @param {(value: number) => number} change */
  changeFeature(place, shown, change) {
    const here = (/** @type {number[]} */ edit) => `${edit.slice(0, 2)}` === `${place}`;
    const value = Number(change(this.wanted.features.find(here)?.[2] ?? shown).toFixed(3));
    if (!Number.isFinite(value)) return;
    const others = this.wanted.features.filter((edit) => !here(edit));
    const most = Math.max(99, 2 * Math.abs(shown) * +(Math.abs(shown) > 99));
    this.ask({ features: [...others, [...place, Math.max(-most, Math.min(most, value))]] });
  }

  /** @param {string} name @param {string | number} value */
  #set(name, value) {
    this.ask({ settings: { ...this.wanted.settings, [name]: value } });
  }

  #draw() {
    const { settings, edges, features } = this.wanted;
    this.aggregation.hidden = !(settings.aggregation in AGGREGATIONS);
    for (const choice of this.choices)
      choice.ariaPressed = `${choice.name === settings.aggregation}`;
    for (const { name, less, more, value, element } of this.counts) {
      const [low, high] = this.#limits[name] ?? [];
      element.hidden = low === undefined;
      value.textContent = settings[name];
      const idle = name === "hidden" && settings.layers === 1; // one layer has no hidden width
      [less.disabled, more.disabled] = [
        idle || settings[name] <= low,
        idle || settings[name] >= high,
      ];
    }
    this.undo.hidden = !edges.length && !features.length;
    this.element.ariaBusy = `${this.waiting}`;
  }
}
