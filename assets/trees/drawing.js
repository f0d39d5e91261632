// A tidy tree with its words along the bottom. Nodes take their colours as the front rises.

import { classColour, css, DIVERGING, inkOn, NEUTRAL, SEQUENTIAL, shade } from "../core/colours.js";
import { el, svg } from "../core/dom.js";
import { number, percent } from "../core/format.js";
import { Legend } from "../widgets/legend.js";
import { Tooltip } from "../widgets/tooltip.js";

const SIGNS = { 2: ["−", "+"], 5: ["−−", "−", "0", "+", "++"] };
const LETTER_WIDTH = 7;

export class Drawing {
  picture = svg("svg", { role: "group", "aria-label": "The tree" });
  tooltip = new Tooltip();
  element = el("div.gv-frame.gv-tree", this.picture, this.tooltip.element);
  legend = new Legend();
  #nodes = [];
  #edges = [];

  constructor(chosen) {
    this.chosen = chosen;
    new ResizeObserver(() => this.tree && this.#render()).observe(this.element);
    this.element.addEventListener("pointerleave", () => this.tooltip.hide());
  }

  show(tree, node) {
    Object.assign(this, { tree, node });
    this.top = Math.max(...tree.parents.map((_, n) => this.#height(n)));
    this.#colour();
    this.#render();
  }

  /** Nodes up to this height have their states, and the edges above them fill with the rest. */
  rise(front) {
    this.front = front;
    for (const [node, group] of this.#nodes.entries()) {
      group.classList.toggle("gv-waits", this.#height(node) > front + 0.01);
    }
    for (const [line, low, high] of this.#edges) {
      line.style.strokeDashoffset = 1 - Math.max(0, Math.min(1, (front - low) / (high - low)));
    }
  }

  /** Mark a node from elsewhere, or none with −1. */
  point(node) {
    for (const [n, group] of this.#nodes.entries()) group.classList.toggle("gv-lit", n === node);
  }

  #height(node) {
    return this.tree.points[2 * node + 1];
  }

  #colour() {
    const { classNames, guesses, values, worded, second, kept, unknown } = this.tree;
    const marks = [
      kept && ["line", "Width: forget gate"],
      unknown?.includes(1) && ["dashed", "Unknown word", "var(--gv-bad)"],
    ].filter(Boolean);
    if (values) {
      const [low, high] = second ? [0, 1] : [Math.min(...values), Math.max(...values)];
      const title = second ? "Similarity to the other sentence" : "Prediction";
      this.colours = shade(values, SEQUENTIAL, low, high);
      return this.legend.showScale(title, SEQUENTIAL, number(low), number(high), marks);
    }
    const graded = (c) => DIVERGING[Math.round(20 + (215 * c) / (classNames.length - 1))];
    this.classColour = worded ? graded : classColour;
    this.colours = Array.from(guesses, this.classColour);
    const classes = classNames
      .slice(0, 12)
      .map((name, c) => ["disc", name, css(this.classColour(c))]);
    this.legend.showKeys([...classes, ["square", "True class"], ...marks]);
  }

  #render() {
    const { parents, second, names } = this.tree;
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!width || !height) return;
    const all = [...parents.keys()];
    const sides = second ? [0, 1].map((side) => all.filter((n) => second[n] === side)) : [all];
    [this.#nodes, this.#edges] = [[], []];
    const drawn = sides.flatMap((nodes, side) => {
      const box = { width, top: (side * height) / sides.length, height: height / sides.length };
      const place = this.#places(nodes, box);
      const named = nodes.filter((n) => names[n] && (this.tree.worded || !this.#height(n)));
      return [
        ...nodes.filter((n) => parents[n] >= 0).flatMap((n) => this.#edge(n, place)),
        ...(place.step < 8 ? [] : named.flatMap((n) => this.#word(n, place))),
        ...nodes.map((n) => this.#node(n, place)),
      ];
    });
    this.picture.replaceChildren(...drawn);
    this.rise(this.front ?? this.top);
  }

  /** Each word gets the room that it needs. If all cannot, they are set at a slant. */
  #places(nodes, { width, top, height }) {
    const { points, names } = this.tree;
    const xs = nodes.map((n) => points[2 * n]);
    const first = Math.min(...xs);
    const needs = Array(Math.round(Math.max(...xs) - first) + 1).fill(34);
    for (const n of nodes.filter((n) => names[n] && Number.isInteger(points[2 * n]))) {
      const column = points[2 * n] - first;
      needs[column] = Math.max(needs[column], 12 + LETTER_WIDTH * Math.min(16, names[n].length));
    }
    const slanted = needs.reduce((sum, need) => sum + need) > width - 20;
    if (slanted) needs.fill(1);
    const left = slanted ? 36 : 10;
    const scale = (width - left - 10) / needs.reduce((sum, need) => sum + need);
    let edge = left;
    const centres = needs.map((need) => {
      edge += scale * need;
      return edge - (scale * need) / 2;
    });
    const highest = Math.max(1, ...nodes.map((n) => this.#height(n)));
    const [step, baseline] = [scale * Math.min(...needs), top + height - (slanted ? 58 : 16)];
    const rise = Math.min(130, (baseline - top - 46) / highest);
    const radius = Math.max(1.5, Math.min(14, 0.36 * step, Math.max(6, 0.48 * rise)));
    const at = (n) => {
      const [column, share] = [Math.floor(points[2 * n] - first), (points[2 * n] - first) % 1];
      const x = centres[column] + (share && share * (centres[column + 1] - centres[column]));
      return [x, baseline - radius - 14 - rise * this.#height(n)];
    };
    return { at, radius, baseline, slanted, step };
  }

  #edge(node, { at, radius }) {
    const { parents, kept } = this.tree;
    const d = `M${at(node)}L${at(parents[node])}`;
    const strokeWidth = kept ? 0.5 + 0.8 * radius * kept[node] : 2;
    const flow = svg("path.gv-flow", {
      d,
      pathLength: 1,
      "data-depicts": "forget-gate",
      style: { strokeWidth },
    });
    this.#edges.push([flow, this.#height(node), this.#height(parents[node])]);
    return [svg("path.gv-grid", { d }), flow];
  }

  #word(node, { at, baseline, slanted }) {
    const { names, unknown } = this.tree;
    const [x, y] = at(node);
    const look = {
      transform: `translate(${x} ${baseline + (slanted ? -4 : 3)}) rotate(${slanted ? -48 : 0})`,
      "text-anchor": slanted ? "end" : "middle",
      "data-depicts": "features",
    };
    const text = names[node].replace(slanted ? /^(.{10}).{2,}$/su : /^(.{15}).{2,}$/su, "$1…");
    return [
      this.#height(node) ? svg("path.gv-mark", { d: `M${x} ${y}V${baseline - 12}` }) : "",
      svg(`text.gv-word${unknown?.[node] ? ".gv-unknown" : ""}`, look, text),
    ];
  }

  #node(node, { at, radius }) {
    const { truths, guesses, classNames, worded, names, labels } = this.tree;
    const [[x, y], colour] = [at(node), this.colours[node]];
    const sign = worded
      ? SIGNS[classNames?.length]?.[guesses[node]]
      : names[node].length <= 2 && names[node];
    const badge = { x: 0.62 * radius, y: -1.3 * radius, width: 0.8 * radius, height: 0.8 * radius };
    const ink = { fill: inkOn(colour), fontSize: `${radius}px` };
    const group = svg(
      `g.gv-phrase${node === this.node ? ".gv-chosen" : ""}`,
      {
        transform: `translate(${x} ${y})`,
        "data-depicts":
          node === this.node
            ? "node output"
            : this.tree.parents[node] === this.node
              ? "senders"
              : undefined,
        role: "button",
        tabindex: 0,
        "aria-label": labels[node],
        onpointerdown: () => this.chosen(node),
        onkeydown: ({ key }) => key === "Enter" && this.chosen(node),
        onpointerenter: () => this.tooltip.show(x, y, this.#describe(node)),
        onpointerleave: () => this.tooltip.hide(),
      },
      svg("circle", { r: radius, style: { fill: css(colour ?? NEUTRAL) } }),
      radius >= 7 && sign && svg("text", { style: ink }, sign),
      truths?.[node] >= 0 && svg("rect", { ...badge, fill: css(this.classColour(truths[node])) }),
    );
    this.#nodes[node] = group;
    return group;
  }

  #describe(node) {
    const { labels, classNames, guesses, sure, truths, values, kept, parents, unknown } = this.tree;
    return [
      labels[node],
      values
        ? number(values[node])
        : `Predicted: ${classNames[guesses[node]]} (${percent(sure[node])})`,
      truths?.[node] >= 0 && `True: ${classNames[truths[node]]}`,
      kept && parents[node] >= 0 && `Its parent's forget gate keeps ${percent(kept[node])}`,
      unknown?.[node] === 1 && "The network does not know this word",
    ];
  }
}
