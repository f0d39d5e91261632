// Lines, areas and dots on labelled axes, as SVG.

import { el, pointerIn, svg } from "../core/dom.js";
import { number } from "../core/format.js";
import { nearest } from "../core/payload.js";
import { axis } from "./axis.js";
import { key } from "./legend.js";
import { Tooltip } from "./tooltip.js";

/** Axes that many charts share. */
export const EPOCH = { label: "Epoch", whole: true };
export const ITERATION = { label: "Iteration", whole: true };

const MOST_DESCRIBED = 8;
const LETTER = 6.4; // pixels that a tick's character takes
const MARGIN = { left: 50, right: 17, top: 8, bottom: 32 };

/**
 * @typedef {object} Series
 * @property {ArrayLike<number>} x
 * @property {ArrayLike<?number>} y a value that is missing or not finite leaves a gap
 * @property {string} [name] for the legend and the tooltip
 * @property {"line"|"dashed"|"area"|"disc"|"bars"} [kind]
 * @property {string} [colour] any CSS colour; the text's by default
 * @property {number} [width]
 * @property {number} [opacity]
 * @property {string} [depicts] what a symbol must light for this to be lit
 */

/** For a screen reader: where each series starts and ends, and how far it ranges. */
function inWords(series, x, y) {
  const [across, up] = [x.format ?? number, y.format ?? number];
  const named = series.filter((one) => one.name);
  const sentences = (named.length ? named : series).slice(0, MOST_DESCRIBED).map((one) => {
    const known = Array.from(one.y.keys()).filter((i) => Number.isFinite(one.y[i]));
    if (!known.length) return "";
    const at = (i) => `${up(one.y[i])} at ${across(one.x[i]) ?? number(one.x[i])}`;
    const extreme = (sign) => known.reduce((a, b) => (sign * (one.y[b] - one.y[a]) > 0 ? b : a));
    const range = `highest ${at(extreme(1))}, lowest ${at(extreme(-1))}`;
    return `${one.name || "Values"}: first ${at(known[0])}, last ${at(known.at(-1))}, ${range}.`;
  });
  return [`${y.label} against ${x.label}.`, ...sentences].join(" ");
}

export class Chart {
  margin = MARGIN;
  #left = MARGIN.left;
  /** @type {?(x: number, y: number) => void} called on a click or a drag, in the axes' units */
  onScrub = null;
  /** @type {?(x: number, y: number) => string[]} gives the tooltip; y is NaN when the pointer leaves */
  onPoint = null;

  /** `x` and `y` are `{label}` and the options of `axis`. `draw` can override any of them. */
  constructor(label, x, y) {
    Object.assign(this, { x, y });
    this.picture = svg("svg", { role: "img", "aria-label": label });
    this.legend = el("div.gv-legend");
    this.tooltip = new Tooltip();
    this.frame = el("div.gv-frame", this.picture, this.tooltip.element);
    this.element = el("div.gv-chart", this.frame, this.legend);
    this.cursorLine = svg("line.gv-cursor");
    for (const type of ["pointermove", "pointerdown"]) {
      this.frame.addEventListener(type, (event) => this.#point(event));
    }
    this.frame.addEventListener("pointerdown", ({ pointerId }) => {
      if (this.onScrub) this.frame.setPointerCapture(pointerId);
    });
    this.frame.addEventListener("pointerleave", () => {
      this.tooltip.hide();
      this.onPoint?.(Number.NaN, Number.NaN);
    });
    new ResizeObserver(() => this.content && this.#render()).observe(this.frame);
  }

  /**
   * @param {object} content with `x` and `y` to override the axes' options
   * @param {Series[]} content.series
   * @param {{x?: number, y?: number, label: string}[]} [content.marks]
   * @param {number} [content.square] show at least ± this on both axes, to the same scale
   * @param {(box: object) => SVGElement} [content.behind] fills the plot, under the series
   * @param {boolean} [content.quiet] no tooltip, for series that are no functions of x
   */
  draw(content) {
    this.content = content;
    const named = content.series.filter((series) => series.name);
    const keys = named.map(({ kind = "line", name, colour = "currentColor", opacity = 1 }) => {
      const faded = `color-mix(in srgb, ${colour} ${100 * Math.sqrt(opacity)}%, transparent)`;
      return [kind, name, kind === "area" ? colour : faded];
    });
    if (String(keys) !== this.keys) this.legend.replaceChildren(...keys.map((k) => key(...k)));
    this.keys = String(keys);
    this.#render();
  }

  /** Move the upright line that marks the moment shown. It is cheap enough for every frame. */
  cursor(x) {
    this.cursorAt = x;
    if (!this.toX) return;
    const at = Math.max(this.margin.left, this.toX(x));
    const line = { x1: at, x2: at, y1: this.margin.top, y2: this.margin.top + this.size[1] };
    for (const [name, value] of Object.entries(line)) this.cursorLine.setAttribute(name, value);
  }

  #render() {
    // Larger text, as on a projector, needs wider margins and fewer ticks.
    const zoom = Math.max(1, Number(getComputedStyle(this.frame).getPropertyValue("--gv-text")));
    this.margin = { ...MARGIN, left: zoom * this.#left, bottom: zoom * MARGIN.bottom };
    const width = this.frame.clientWidth - this.margin.left - this.margin.right;
    const height = this.frame.clientHeight - this.margin.top - this.margin.bottom;
    if (width <= 0 || height <= 0) return;
    const { series, marks = [], square, behind } = this.content;
    const x = { ticks: width / (70 * zoom), ...this.x, ...this.content.x };
    const y = { ticks: height / (32 * zoom), ...this.y, ...this.content.y };
    if (square) {
      const perPixel = square / Math.min(width, height);
      x.range = [-perPixel * width, perPixel * width];
      y.range = [-perPixel * height, perPixel * height];
    }
    const across = axis(
      series.map((one) => one.x),
      x,
    );
    const up = axis(
      series.map((one) => one.y),
      y,
    );
    // Long ticks must not run into the axis's title. The margin only grows, so that it holds still.
    const needed = 22 + LETTER * Math.max(0, ...up.marks.map(({ text }) => text?.length ?? 0));
    if (needed > this.#left && !y.log) {
      this.#left = needed;
      return this.#render();
    }
    const toX = (value) => this.margin.left + width * across.share(value);
    const toY = (value) => this.margin.top + height * (1 - up.share(value));
    Object.assign(this, { toX, toY, across, up, size: [width, height], options: { x, y } });

    const [left, top] = [this.margin.left, this.margin.top];
    const [right, bottom] = [left + width, top + height];
    const text = (at, anchor, words) => svg("text", { ...at, "text-anchor": anchor }, words);
    const note = (at, anchor, words) =>
      svg("text.gv-haloed", { ...at, "text-anchor": anchor }, words);
    // A nested SVG clips what leaves the axes.
    const clip = { x: left - 3, y: top - 3, width: width + 6, height: height + 6 };
    this.picture.ariaDescription = inWords(series, x, y);
    this.picture.replaceChildren(
      ...up.marks.flatMap(({ share, text: words }) => {
        const at = bottom - share * height;
        const line = svg("line.gv-grid", { x1: left, x2: right, y1: at, y2: at });
        return [line, text({ x: left - 6, y: at + 4 * zoom }, "end", words)];
      }),
      ...across.marks.map((mark) =>
        text({ x: left + mark.share * width, y: bottom + 15 * zoom }, "middle", mark.text),
      ),
      text(
        { x: left + width / 2, y: bottom + 29 * zoom, "data-depicts": x.depicts },
        "middle",
        x.label,
      ),
      text(
        {
          transform: `translate(${10 * zoom} ${top + height / 2}) rotate(-90)`,
          "data-depicts": y.depicts,
        },
        "middle",
        y.label,
      ),
      behind?.({ x: left, y: top, width, height }) ?? "",
      svg(
        "svg",
        { ...clip, viewBox: Object.values(clip).join(" ") },
        series.map((one) => this.#trace(one, bottom)),
      ),
      ...marks.flatMap((mark) => {
        if (mark.x === undefined) {
          const at = toY(mark.y);
          if (!(at >= top && at <= bottom)) return [];
          const line = svg("line.gv-mark", { x1: left, x2: right, y1: at, y2: at });
          return [line, note({ x: right, y: at - 4 }, "end", mark.label)];
        }
        const at = toX(mark.x);
        const flipped = at > left + width / 2;
        const line = svg("line.gv-mark", { x1: at, x2: at, y1: top, y2: bottom });
        return [
          line,
          note(
            { x: at + (flipped ? -4 : 4), y: top + 11 * zoom },
            flipped ? "end" : "start",
            mark.label,
          ),
        ];
      }),
      this.cursorLine,
    );
    if (this.cursorAt !== undefined) this.cursor(this.cursorAt);
  }

  #trace({ x, y, name, kind = "line", colour = "currentColor", width, opacity, depicts }, bottom) {
    const dotted = kind === "disc" || x.length === 1;
    let [path, joined] = ["", false];
    for (let i = 0; i < x.length; i++) {
      const [px, py] = [this.toX(x[i]), y[i] === null ? Number.NaN : this.toY(y[i])];
      const drawable = Number.isFinite(px + py);
      const point = `${px.toFixed(1)} ${Math.max(-1e4, Math.min(1e4, py)).toFixed(1)}`;
      if (drawable && kind === "bars") path += `M${point}V${bottom}`;
      else if (drawable) path += dotted ? `M${point}h0` : `${joined ? "L" : "M"}${point}`;
      joined = drawable;
    }
    if (kind === "area" && path) path += `V${bottom}H${this.toX(x[0])}Z`;
    const usual = kind === "bars" ? 0.7 * (this.toX(1) - this.toX(0)) : dotted ? 6 : 2;
    const style = { color: colour, opacity: opacity ?? "", strokeWidth: width ?? usual };
    return svg(`path.gv-series.gv-as-${kind}`, {
      d: path,
      style,
      "data-name": name,
      "data-depicts": depicts,
    });
  }

  #point(event) {
    if (!this.across) return;
    const [px, py] = pointerIn(this.frame, event);
    const x = this.across.value(Math.max(0, Math.min(1, (px - this.margin.left) / this.size[0])));
    const y = this.up.value(1 - (py - this.margin.top) / this.size[1]);
    if (event.buttons) this.onScrub?.(x, y, event);
    if (this.onPoint) {
      const lines = this.onPoint(x, y);
      return lines.length ? this.tooltip.show(px, py, lines) : this.tooltip.hide();
    }
    const named = this.content.series.filter((s) => s.name && s.kind !== "area" && s.x.length);
    if (!named.length || this.content.quiet || this.content.square) return;
    const format = this.options.y.format ?? number;
    this.tooltip.show(px, py, [
      `${this.options.x.label} ${number(named[0].x[nearest(named[0].x, x)])}`,
      ...named.map((one) => `${one.name}: ${format(one.y[nearest(one.x, x)])}`),
    ]);
  }
}
