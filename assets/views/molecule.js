// @ts-check
// A molecule's prediction, and the atoms that swayed it. From gnnviz/figures/molecule.py.

import { css, DIVERGING, shade } from "../core/colours.js";
import { el, panel, svg } from "../core/dom.js";
import { number, percent } from "../core/format.js";
import { bar } from "../inspect/bars.js";
import { skeletal } from "../inspect/formula.js";
import { Legend } from "../widgets/legend.js";

const ENDS = [DIVERGING[40], DIVERGING[215]].map((colour) => css(colour));

export default class MoleculeView {
  title = el("span");
  smiles = el("span.gv-note.gv-smiles");
  picture = el("div.gv-large");
  legend = new Legend();
  verdict = el("p.gv-predicted", { role: "status" });
  classes = el("table.gv-table");
  warning = el("p.gv-note.gv-untrusted");
  notes = el("div");
  meaning = el("p.gv-note");
  atoms = el("table.gv-table");
  /** @type {Element[]} */
  halos = [];
  drawn = "";
  pointed = -1;
  /** @type {any} */
  data = null;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
    root.append(
      panel(this.title, this.smiles, this.picture, this.legend.element),
      el(
        "div.gv-stack",
        panel("Prediction", [], this.verdict, this.warning, this.classes, this.notes),
        panel("Most influential atoms", [], this.meaning, el("div.gv-fill", this.atoms)),
      ),
    );
    const point = (/** @type {Event} */ event) => this.point(event);
    for (const part of [this.picture, this.atoms]) part.addEventListener("pointerover", point);
    new ResizeObserver(() => this.data && this.draw()).observe(this.picture);
  }

  /** @param {any} data */
  update(data) {
    this.data = data;
    this.title.textContent = `${data.title}: ${data.verdict}`;
    this.smiles.textContent = this.smiles.title = data.smiles;
    this.verdict.textContent = data.verdict;
    this.warning.textContent = data.warning;
    this.notes.replaceChildren(...data.notes.map((/** @type {string} */ n) => el("p.gv-note", n)));
    this.listClasses(data.classes, data.shares);
    this.listAtoms();
    this.draw();
  }

  /** The words for a sway below zero, and above. */
  get words() {
    return this.data.classes.length ? ["against", "for"] : ["lowers", "raises"];
  }

  get limit() {
    return Math.max(...this.data.sway.map(Math.abs)) || 1;
  }

  draw() {
    const { formula, sway, labels, features } = this.data;
    const upright = suitsUpright(formula.points, this.picture);
    const summary = JSON.stringify([formula, upright]);
    if (summary !== this.drawn) {
      const { element, halos } = skeletal(formula, upright);
      for (const [atom, halo] of halos.entries())
        halo.append(svg("title", `${labels[atom]}: ${features[atom]}`));
      this.picture.replaceChildren(element);
      Object.assign(this, { halos, drawn: summary });
    }
    const { limit, words } = this;
    // The faintest fade into the paper, and the strongest stay light enough to write on.
    for (const [atom, colour] of shade(sway, DIVERGING, -limit, limit).entries()) {
      const strength = Math.abs(sway[atom]) / limit;
      this.halos[atom].setAttribute("fill", css(colour, 0.22 + 0.43 * strength ** 0.7));
    }
    const [low, high] = words.map((word) => `${word} ${number(limit)}`);
    this.legend.showScale("Attribution", DIVERGING, low, high);
    this.mark();
  }

  /** @param {{name: string, value: number}[]} classes @param {boolean} shares */
  listClasses(classes, shares) {
    const rows = classes.map(({ name, value }) =>
      el(
        "tr",
        el("th", { scope: "row" }, name),
        el("td", shares ? percent(value) : number(value)),
        el("td.gv-wide", shares && bar(value, "var(--gv-faint)")),
      ),
    );
    const heads = el("tr", el("th", "Class"), el("th", shares ? "Chance" : "Score"), el("th"));
    this.classes.replaceChildren(...(rows.length ? [heads, ...rows] : []));
  }

  listAtoms() {
    const { sway, labels, features, classes } = this.data;
    const { limit, words } = this;
    const [first, second] = classes.map((/** @type {any} */ { name }) => `“${name}”`);
    this.meaning.textContent = second
      ? `An atom pushes the prediction towards ${first}, or towards ${second}.`
      : "An atom raises or lowers the predicted number.";
    const order = [...sway.keys()].sort((a, b) => Math.abs(sway[b]) - Math.abs(sway[a]));
    const rows = order.map((atom) => {
      const [size, side] = [Math.abs(sway[atom]), +(sway[atom] > 0)];
      return el(
        "tr",
        { "data-node": atom, title: features[atom] },
        el("th", { scope: "row" }, labels[atom]),
        el("td", size ? `${words[side]} ${number(size)}` : "–"),
        el("td.gv-wide", bar(size / limit, ENDS[side])),
      );
    });
    this.atoms.replaceChildren(
      el("tr", el("th", "Atom"), el("th", "Attribution"), el("th")),
      ...rows,
    );
  }

  /** @param {Event} event */
  point({ target }) {
    const found = /** @type {Element} */ (target).closest("[data-node]");
    this.pointed = Number(found?.getAttribute("data-node") ?? -1);
    this.mark();
  }

  /** An atom and its row are marked together. */
  mark() {
    for (const part of this.root.querySelectorAll("[data-node]"))
      part.classList.toggle("gv-pointed", Number(part.getAttribute("data-node")) === this.pointed);
  }
}

/** @param {Float32Array} points @param {HTMLElement} frame */
function suitsUpright(points, { clientWidth, clientHeight }) {
  const [across, up] = [0, 1].map((axis) => {
    const values = points.filter((_, place) => place % 2 === axis);
    return Math.max(...values) - Math.min(...values) + 2;
  });
  const scale = (/** @type {number} */ x, /** @type {number} */ y) =>
    Math.min(clientWidth / x, clientHeight / y);
  return scale(up, across) > 1.15 * scale(across, up);
}
