// Graphs of a collection as cards, from gnnviz/figures/gallery.py. A click chooses one.

import { classColour, css, inkOn, NEUTRAL } from "../core/colours.js";
import { el, iconButton, onPress, svg } from "../core/dom.js";
import { counted } from "../core/format.js";
import { strokes } from "../plane/bonds.js";
import { Camera } from "../plane/camera.js";
import { key } from "./legend.js";
import { Picker } from "./picker.js";

/** The palette's nearest colours to those that chemists use. */
const ELEMENTS = new Map(Object.entries({ C: -1, N: 0, S: 1, Cl: 2, F: 9, O: 5, Br: 8, I: 6 }));

/** The commonest kind stays in the background. */
function kindColour(kind, names) {
  if (!kind) return NEUTRAL;
  return classColour(names.includes("C") ? (ELEMENTS.get(names[kind]) ?? 3) : kind + 1);
}

/** One graph, drawn for a box of about this size. */
export function drawing(card, { kindNames, edgeKindNames }, width, height) {
  const count = card.points.length / 2;
  const radius = Math.max(1.5, Math.min(13, 0.21 * Math.sqrt((width * height) / count) ** 0.97));
  const camera = Object.assign(new Camera(), { width, height, margin: radius + 2 });
  camera.fit(card.points);
  const pixels = camera.toPixels(card.points);
  const at = (node) => [pixels[2 * node], pixels[2 * node + 1]];
  const paths = ["", ""];
  for (let edge = 0; edge < card.edges.length / 2; edge++) {
    const ends = [...at(card.edges[2 * edge]), ...at(card.edges[2 * edge + 1])];
    const kind = edgeKindNames[card.edgeKinds?.[edge]];
    for (const [ax, ay, bx, by, dashed] of strokes(kind, ...ends, radius / 4.5)) {
      paths[+Boolean(dashed)] += `M${ax} ${ay}L${bx} ${by}`;
    }
  }
  const nodes = Array.from({ length: count }, (_, node) => {
    const [[x, y], kind] = [at(node), card.kinds?.[node]];
    const [colour, name] = [kindColour(kind, kindNames), kindNames[kind] ?? ""];
    const lettered = name.length <= 2 && radius >= (kind ? 5 : 9);
    const look = { "font-size": 1.15 * radius, fill: inkOn(colour) };
    return [
      svg("circle", { cx: x, cy: y, r: radius, fill: css(colour) }, svg("title", name)),
      lettered && svg("text", { x, y, ...look }, name),
    ];
  });
  return svg(
    "svg.gv-drawing",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": card.name },
    svg("path", { d: paths[0] }),
    svg("path", { d: paths[1], "stroke-dasharray": "2 2" }),
    nodes.flat(),
  );
}

export class Gallery {
  element = el("div.gv-gallery");
  legend = el("div.gv-legend");
  /** What stands in the place of no cards. */
  empty = "None.";
  #shown = "";

  constructor(send) {
    this.list = new Picker("Show", (list) => send({ page: 0, list }));
    const turn = (by) => () => send({ page: this.data.page + by, list: this.data.list });
    this.back = iconButton("Previous page", "M15 6l-6 6 6 6", turn(-1));
    this.forward = iconButton("Next page", "M9 6l6 6-6 6", turn(1));
    this.place = el("span.gv-note", { role: "status" });
    this.pager = [this.list.element, this.place, this.back, this.forward];
    onPress(this.element, "data-graph", (graph) => send({ graph }));
  }

  show(data) {
    this.data = data;
    if (data.lists) this.#page(data);
    const summary = JSON.stringify(data.cards.map((c) => [c.name, c.truth, c.guess, c.points[0]]));
    if (summary !== this.#shown) {
      const cards = data.cards.map((card) => this.#card(card));
      this.element.replaceChildren(...(cards.length ? cards : [el("p.gv-note", this.empty)]));
      const kinds = new Set(data.cards.flatMap((card) => [...(card.kinds ?? [])]));
      const keys = [...kinds].sort((a, b) => a - b);
      this.legend.replaceChildren(
        ...keys.map((kind) =>
          key("disc", data.kindNames[kind], css(kindColour(kind, data.kindNames))),
        ),
      );
    }
    this.#shown = summary;
    for (const card of this.element.querySelectorAll("button")) {
      card.setAttribute("aria-pressed", Number(card.dataset.graph) === data.chosen);
    }
  }

  #page({ lists, list, page, pages, total }) {
    if (!this.list.value || String(lists) !== this.lists) this.list.offer(lists, lists[list]);
    this.lists = String(lists);
    this.place.textContent = `${counted(total, "graph")} · page ${page + 1} of ${pages}`;
    this.back.disabled = page === 0;
    this.forward.disabled = page === pages - 1;
  }

  #card(card) {
    const colour = css(classColour(card.target));
    return el(
      "button.gv-thumbnail",
      { type: "button", "data-graph": card.graph },
      el("span.gv-note", { title: card.name }, card.name),
      drawing(card, this.data, 190, 130),
      key("bars", el("span", card.guess ? `true: ${card.truth}` : card.truth), colour),
      card.guess && el("span.gv-guess", `✕ predicted: ${card.guess}`),
    );
  }
}
