// @ts-check
// A run that predicts links: held-out edges on the graph, ROC curves, and the decoder's embedding.

import { classColours, css, mix, NEUTRAL, seriesColour, shade } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { percent } from "../core/format.js";
import { aligned, highest, logitsWith, sigmoid } from "../links/decoder.js";
import {
  CHOSEN,
  drawChosen,
  drawHeldOut,
  drawOrigin,
  FOUND,
  fadeOthers,
  frameOf,
} from "../links/marks.js";
import { Plane } from "../plane/plane.js";
import { Chart } from "../widgets/chart.js";
import { CurveChart, partColour } from "../widgets/curves.js";
import { Legend } from "../widgets/legend.js";
import { Picker } from "../widgets/picker.js";

/** @typedef {{node: number, name: string, chance: number, hidden: boolean}} Suggestion */

const LISTED = 5;
const FEW_HELD_OUT = 20;
const CROWD_OPACITY = 110; // of 255
const SHARE = { range: [0, 1], format: percent };
const RISING = { range: [null, 1], format: percent };
/** @type {Record<string, [string, object]>} */
const CURVES = {
  AUC: ["auc", { label: "Area under the ROC", ...RISING }],
  "Average precision": ["average_precision", { label: "Average precision", ...RISING }],
  Loss: ["loss", { range: [0, null] }],
};
// Half of all pairs score below a half, so the upper scores get most of the scale.
const SCORE_COLOURS = Uint32Array.from({ length: 256 }, (_, i) =>
  mix(NEUTRAL, CHOSEN, (i / 255) ** 3),
);

export default class LinksView {
  /** @type {any} */
  data = null;
  /** The share of non-edges that may pass for edges. */
  threshold = 0.1;
  node = -1;
  /** Whether Python has yet to hear of the last click. */
  clicked = false;
  /** @type {Suggestion[]} */
  likeliest = [];
  glow = FOUND;
  found = new Uint8Array();
  /** @type {Float64Array} */
  chances = new Float64Array();

  /** @param {HTMLElement} root @param {(message: object) => void} send */
  constructor(root, send) {
    this.send = send;
    this.graph = new Plane("The graph, with its held-out edges");
    this.embedding = new Plane("The embedding that the decoder reads", { edges: false });
    for (const plane of [this.graph, this.embedding]) this.#connect(plane);
    this.legend = new Legend();
    this.marks = new Legend();
    this.colouring = new Picker("Colour by", () => this.paint());
    this.roc = new Chart(
      "ROC curves",
      { label: "Non-edges taken for edges", ...SHARE },
      { label: "Held-out edges found", ...SHARE },
    );
    this.roc.onScrub = (/** @type {number} */ share) => {
      this.threshold = Math.round(100 * share) / 100;
      this.light();
    };
    this.curve = new CurveChart("auc", "Score", {});
    this.score = new Picker("Score", () => this.chart());
    this.score.offer(Object.keys(CURVES));
    this.score.element.firstChild.textContent = "";
    this.leak = el("p.gv-leak", { role: "alert" });
    this.tally = el("p.gv-tally");
    this.flatness = el("p.gv-note");
    this.whose = el("p.gv-note");
    this.list = el("div.gv-fill.gv-likeliest");
    root.append(
      panel(
        "Held-out edges",
        this.colouring.element,
        this.leak,
        this.tally,
        this.graph.element,
        this.marks.element,
        this.legend.element,
      ),
      panel("ROC curve", el("span.gv-note", "Drag to move the cut"), this.roc.element),
      panel("Learning", this.score.element, this.curve.element),
      panel("Embedding", [], this.embedding.element, this.flatness),
      panel("Likeliest new neighbours", [], this.whose, this.list),
    );
  }

  /** @param {Plane} plane */
  #connect(plane) {
    plane.describe = (node) =>
      this.node < 0 || node === this.node
        ? []
        : [`Score of a link to ${this.data.scene.name(this.node)}: ${percent(this.chances[node])}`];
    plane.tap = (/** @type {number} */ x, /** @type {number} */ y) => {
      plane.hover(x, y);
      if (this.data.scene.hovered >= 0) this.choose(this.data.scene.hovered);
      else this.data.scene.select();
    };
    plane.underlay = (/** @type {any} */ context, /** @type {any} */ look) => {
      const drawn = this.likeliest.map((one) => one.node).filter((node) => node >= 0);
      if (this.node >= 0) drawChosen(plane, context, this.node, drawn, css(CHOSEN));
      if (plane.showsEdges)
        drawHeldOut(plane, context, this.data.hidden, this.found, this.glow, look.ink);
      else drawOrigin(plane, context, look);
    };
  }

  /** @param {any} data */
  update(data) {
    const { scene, points, embeddings, kept } = data;
    const same = scene === this.data?.scene;
    this.data = data;
    if (!same || data.node === this.node) this.clicked = false;
    if (!this.clicked) this.node = data.node;
    fadeOthers(this.graph, data.falseAlarms.length);
    this.graph.show(scene);
    this.embedding.show(scene, false);
    const placed = same ? aligned(points, this.embedding.points) : points;
    this.embedding.place(placed, frameOf(placed));
    const width = embeddings.shape[1];
    const flat =
      width > 2 ? ` Of ${width} dimensions, these 2 hold ${Math.round(100 * kept)}%.` : "";
    this.flatness.textContent = `Points far out in one direction get linked.${flat}`;
    this.leak.textContent = data.leak;
    this.colouring.offer(["Link score", ...(scene.classNames.length ? ["True class"] : [])]);
    this.chart();
    this.light();
    this.suggest();
  }

  /** @param {number} node */
  choose(node) {
    Object.assign(this, { node, clicked: true });
    this.suggest();
    this.send({ node: this.data.ids?.[node] ?? node });
  }

  chart() {
    const [score, y] = CURVES[this.score.value];
    Object.assign(this.curve, { score, y });
    this.curve.show(this.data);
  }

  /** An edge is found if few enough of the non-edges score as high. */
  light() {
    const { falseAlarms, hiddenCount, rocs } = this.data;
    this.found = Uint8Array.from(falseAlarms, (share) => +(share <= this.threshold + 1e-6));
    const count = (/** @type {number} */ value) => value.toLocaleString("en");
    const [lit, all] = [this.found.reduce((a, b) => a + b, 0), this.found.length];
    this.tally.replaceChildren(
      el("b", `${count(lit)} of ${count(all)}${all < hiddenCount ? " in view" : ""} found: `),
      `they score above at least ${percent(1 - this.threshold)} of the non-edges.`,
      hiddenCount < FEW_HELD_OUT ? " With so few, scores are partly luck." : "",
    );
    const curves = rocs.map((/** @type {any} */ { name, x, y, auc }) => ({
      name: `${name}: AUC ${percent(auc)}`,
      x,
      y,
      colour: partColour(name) ?? seriesColour(1),
      width: name === "test" ? 2.5 : 1.3,
    }));
    const chance = { x: [0, 1], y: [0, 1], kind: "dashed", width: 1, opacity: 0.3 };
    this.roc.draw({ series: [chance, ...curves], quiet: true });
    this.roc.cursor(this.threshold);
    this.graph.invalidate();
  }

  /** Of a graph that is drawn in part, only Python knows all the candidates. */
  suggest() {
    const { node, data } = this;
    const { scene, embeddings, hidden } = data;
    const logits = logitsWith(embeddings, scene.count, Math.max(0, node));
    this.chances = node < 0 ? logits.fill(0) : logits.map(sigmoid);
    this.likeliest = data.likeliest;
    if (node !== data.node) {
      const partners = new Set(
        hidden.filter((/** @type {any} */ _, i = 0) => hidden[i ^ 1] === node),
      );
      const best = scene.note ? [] : highest(logits, [node, ...scene.neighbours(node)], LISTED);
      this.likeliest = best.map((other) => ({
        node: other,
        name: scene.name(other),
        chance: this.chances[other],
        hidden: partners.has(other),
      }));
    }
    const name = node < 0 ? data.nodeName : scene.name(node);
    const full = !this.likeliest.length && !scene.note;
    const advice = full ? "It is joined to all others." : "Click another in the graph.";
    this.whose.replaceChildren("For node ", el("b", name), `. ${advice}`);
    // Rebuilding on every frame would swallow clicks.
    const rows = this.likeliest.map((one) => [one.name, one.hidden, percent(one.chance)]);
    if (String(rows) !== this.listed) this.list.replaceChildren(...this.likeliest.map(this.row));
    this.listed = String(rows);
    this.paint();
  }

  row = (/** @type {Suggestion} */ { node, name, chance, hidden }) =>
    el(
      "button",
      {
        type: "button",
        onclick: () => node >= 0 && this.choose(node),
        onpointerenter: () => this.data.scene.hover(node),
        onpointerleave: () => this.data.scene.hover(-1),
      },
      el("span", name),
      el("em", hidden && "held-out"),
      el("i", { style: { width: `${40 * chance}px`, background: css(CHOSEN) } }),
      el("output", percent(chance)),
    );

  paint() {
    const { scene } = this.data;
    const byClass = this.colouring.index > 0;
    const colours = byClass
      ? classColours(scene.targets)
      : shade(this.chances, SCORE_COLOURS, 0, 1);
    // In a large graph the nodes would cover the short edges. Only small dots heed the opacity.
    this.graph.paint(colours.map((colour) => (colour & 0xffffff) | (CROWD_OPACITY << 24)));
    this.embedding.paint(colours);
    for (const plane of [this.graph, this.embedding]) plane.invalidate();
    this.glow = byClass ? seriesColour(2) : FOUND; // amber is also a class's colour
    this.marks.showKeys([
      ["dashed", "Found", this.glow],
      ["dashed", "Not found"],
      ["dotted", "Likeliest new", css(CHOSEN)],
    ]);
    if (byClass) this.legend.showClasses(scene);
    else this.legend.showScale("Score with the ringed node", SCORE_COLOURS, "0%", "100%");
  }
}
