// A scene's nodes on a canvas, with pan, zoom, hover and lasso: the graph, or a scatter plot.

import { el, iconButton, zoomOf } from "../core/dom.js";
import { counted } from "../core/format.js";
import { TRAINING } from "../core/scene.js";
import { Tooltip } from "../widgets/tooltip.js";
import { Camera } from "./camera.js";
import { Dots } from "./dots.js";
import { drawEdges } from "./edges.js";
import { encloses, listen } from "./gestures.js";
import { drawGlow } from "./glow.js";
import { drawNames, drawShapes, visible } from "./shapes.js";

const FIT_ICON = "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5";
const LASSO_ICON = "M6 14c-4-3-2-10 6-10s11 8 3 11c-3 1-6 1-9-1zm0 0c-2 2 2 3 0 6";
const SMALLEST_SHAPE = 4.5;
const MOST_SHAPES = 800;
const MOST_NAMES = 120;
const PIXELS_A_NAME = 2500;
const MOST_LIVE_EDGES = 1500;
const SETTLE_MS = 120;

export class Plane {
  camera = new Camera();
  /** @type {(node: number) => string[]} further lines for a node's tooltip */
  describe = () => [];
  /** @type {?(context: CanvasRenderingContext2D, look: object) => void} drawn under the nodes */
  underlay = null;
  /** @type {?number[]} nodes that a selection does not dim */
  alsoLit = null;
  /** @type {(x: number, y: number) => boolean} whether a drag from this pixel edits something */
  edits = () => false;
  #dots = new Dots();
  #look = {};
  #lasso = null;
  #lit = [];
  #edgesDrawn = null;

  /**
   * @param {string} label what the picture shows, for screen readers
   * @param {{edges?: boolean, lasso?: boolean}} options with `lasso`, a plain drag of the mouse selects
   */
  constructor(label, { edges = true, lasso = false } = {}) {
    this.showsEdges = edges;
    this.edgeCanvas = el("canvas", { "aria-hidden": true });
    this.canvas = el("canvas", { role: "img", "aria-label": label, tabindex: 0 });
    this.canvas.plane = this;
    this.tooltip = new Tooltip();
    this.tooltip.element.ariaLive = "polite";
    this.notice = el("p.gv-notice");
    this.lassoButton = iconButton("Select with a lasso (or hold Shift)", LASSO_ICON, () =>
      this.lassoButton.setAttribute("aria-pressed", !this.#lassoChosen),
    );
    const byTouch = matchMedia("(pointer: coarse)").matches;
    this.lassoButton.setAttribute("aria-pressed", lasso && !byTouch);
    const fit = iconButton("Fit to the frame", FIT_ICON, () => this.fit());
    this.tools = el("div.gv-tools", this.lassoButton, fit);
    const layers = [this.edgeCanvas, this.canvas, this.notice, this.tools, this.tooltip.element];
    // The text colour has a transition, so that a change of theme is an event.
    this.element = el("div.gv-plane", { ontransitionend: () => this.invalidate() }, layers);

    this.element.dataset.lightable = "";
    this.element.addEventListener("gv-light", ({ detail }) => {
      if (String(detail) === String(this.#lit)) return;
      this.#lit = detail;
      this.invalidate();
    });

    new ResizeObserver(() => this.resize()).observe(this.element);
    this.canvas.addEventListener("keydown", (event) => this.#key(event));
    listen(this.canvas, {
      hover: (x, y) => this.hover(x, y),
      leave: () => this.hover(-Infinity, 0),
      tap: (x, y, event) => this.tap(x, y, event),
      drag: (x, y, event) => this.drag(x, y, event),
      holds: (x, y) => this.holds(x, y),
      zoom: (x, y, factor, dx, dy) => {
        this.camera.pan(dx, dy);
        this.moved(this.camera.zoomAt(x, y, factor));
      },
    });
  }

  /** Show this scene. With the same scene again, the camera stays where the user put it. */
  show(scene, fitted = true) {
    if (scene === this.scene) return;
    this.unwatch?.();
    this.unwatch = scene.watch(this.element, () => this.redraw());
    this.scene = scene;
    const size = `${counted(scene.count, "point")} and ${counted(scene.edges.length / 2, "edge")}`;
    this.canvas.ariaDescription = `${size}. Page Down and Page Up read the points, and Enter picks one.`;
    this.squares = scene.parts?.map((part) => part === TRAINING);
    this.colours = this.crosses = null;
    this.notice.textContent = this.showsEdges ? scene.note : "";
    this.place(scene.points, fitted && scene.points);
  }

  fit() {
    this.moved(this.camera.reset());
  }

  /** Move the nodes. The frame is fitted to the x, y pairs in `extent`, if they are given. */
  place(points, extent) {
    this.points = points;
    if (extent) this.camera.fit(extent);
    this.invalidate();
  }

  /** @param {Uint32Array} colours @param {?Uint8Array} crosses 1 for each node to cross out */
  paint(colours, crosses = null) {
    Object.assign(this, { colours, crosses });
    this.redraw();
  }

  /** The pixel of this node. */
  at(node) {
    return [this.pixels[2 * node], this.pixels[2 * node + 1]];
  }

  /** The node under this pixel, or -1. */
  nodeAt(x, y, slack = 5) {
    let [found, nearest] = [-1, (this.radius + slack) ** 2];
    for (let i = 0; i < (this.pixels?.length ?? 0); i += 2) {
      const distance = (this.pixels[i] - x) ** 2 + (this.pixels[i + 1] - y) ** 2;
      if (distance <= nearest) [found, nearest] = [i / 2, distance];
    }
    return found;
  }

  get radius() {
    const { width, height, zoom } = this.camera;
    const spacing = Math.sqrt((width * height) / Math.max(1, this.scene?.count ?? 1));
    const fitted = Math.min(13, Math.max(1.2, 0.42 * spacing ** 0.72));
    // Many small graphs leave gaps between them, and so less room within each.
    const packed = this.scene?.item === "graph" && this.scene.count > MOST_NAMES;
    return Math.min(16, fitted * (this.showsEdges ? (packed ? 0.6 : 1) : 0.9) * zoom ** 0.55);
  }

  // Views may replace `hover`, `tap` and `drag`, and call these where they have no other use.

  hover(x, y) {
    this.scene?.hover(this.nodeAt(x, y));
    this.pointing = this.scene?.hovered >= 0;
    this.redraw();
  }

  tap(x, y) {
    this.hover(x, y);
    this.scene?.select((node) => node === this.scene.hovered);
  }

  drag(x, y, event) {
    this.hover(-Infinity, 0);
    return event.shiftKey || this.#lassoChosen ? this.#lassoFrom(x, y) : this.pan(x, y);
  }

  /** A plane fills a phone's screen, so a swipe that it has no use for scrolls the page. */
  holds(x, y) {
    return this.camera.zoom > 1 || this.#lassoChosen || this.edits(x, y);
  }

  pan(x, y) {
    let last = [x, y];
    const move = (...now) => {
      this.moved(this.camera.pan(now[0] - last[0], now[1] - last[1]));
      last = now;
    };
    return { move };
  }

  /** After the camera moves, many edges slide along as a picture until it comes to rest. */
  moved() {
    const drawn = this.#edgesDrawn;
    if (!drawn || this.scene.edges.length <= 2 * MOST_LIVE_EDGES) return this.invalidate();
    const [x, y] = this.camera.toPixels(drawn.corner);
    const factor = this.camera.scale / drawn.scale;
    this.edgeCanvas.style.transform = `translate(${x}px, ${y}px) scale(${factor})`;
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.invalidate(), SETTLE_MS);
    this.pixels = this.camera.toPixels(this.points);
    this.redraw();
  }

  /** Draw everything afresh, the edges too. */
  invalidate() {
    this.#edgesDrawn = null;
    if (this.points) this.pixels = this.camera.toPixels(this.points);
    this.redraw();
  }

  redraw() {
    if (this.queued) return;
    this.queued = true;
    // Not the next animation frame: a player paints inside one, and must not lag behind it.
    queueMicrotask(() => {
      this.queued = false;
      if (this.colours && this.camera.width > 1 && this.element.isConnected) this.#draw();
    });
  }

  get #lassoChosen() {
    return this.lassoButton.getAttribute("aria-pressed") === "true";
  }

  #lassoFrom(x, y) {
    const corners = [[x, y]];
    this.#lasso = corners;
    const cancel = () => {
      this.#lasso = null;
      this.redraw();
    };
    const end = () => {
      cancel();
      const { pixels } = this;
      this.scene.select((node) => encloses(corners, pixels[2 * node], pixels[2 * node + 1]));
    };
    return { move: (...now) => this.redraw(corners.push(now)), end, cancel };
  }

  #key(event) {
    const { camera } = this;
    const zoom = (factor) => () => camera.zoomAt(camera.width / 2, camera.height / 2, factor);
    const action = {
      ArrowLeft: () => camera.pan(40, 0),
      ArrowRight: () => camera.pan(-40, 0),
      ArrowUp: () => camera.pan(0, 40),
      ArrowDown: () => camera.pan(0, -40),
      "+": zoom(1.3),
      "-": zoom(1 / 1.3),
      Escape: () => this.scene.select(),
      PageDown: () => this.#visit(1),
      PageUp: () => this.#visit(-1),
      Enter: () => this.scene.hovered >= 0 && this.tap(...this.at(this.scene.hovered), event),
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.moved(action());
  }

  #visit(step) {
    const { scene } = this;
    this.pointing = true;
    scene.hover((Math.max(scene.hovered, step < 0 ? 0 : -1) + step + scene.count) % scene.count);
  }

  /** @param {number} density canvas pixels to a CSS pixel */
  resize(density = devicePixelRatio * zoomOf(this.element)) {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!width || !height) return;
    Object.assign(this.camera, { width, height });
    for (const canvas of [this.edgeCanvas, this.canvas]) {
      canvas.width = Math.round(width * density);
      canvas.height = Math.round(height * density);
      canvas.density = density;
    }
    this.invalidate();
  }

  #draw() {
    const { scene, pixels, colours, squares, crosses, radius, camera } = this;
    const { width, height } = camera;
    if (!this.#edgesDrawn) {
      const style = getComputedStyle(this.element);
      const theme = { ink: style.color, paper: style.backgroundColor, font: style.fontFamily };
      const edgeWidth = Number(style.getPropertyValue("--gv-edge-width")) || 1;
      this.#look = { ...theme, width, height, radius, edgeWidth };
      this.#drawEdges();
    }
    const selection = scene.selection?.slice();
    for (const node of (selection && this.alsoLit) ?? []) selection[node] = 1;
    const look = { ...this.#look, colours, squares, crosses, selection, radius };
    const context = cleared(this.canvas);
    const shown = radius >= SMALLEST_SHAPE ? visible(pixels, look).length : Infinity;
    if (shown > MOST_SHAPES) this.#dots.draw(context, pixels, look);
    else drawShapes(context, pixels, scene, look);
    const named = (shown * (scene.firstEdgeNode ?? scene.count)) / scene.count;
    const roomy = named <= Math.min(MOST_NAMES, (width * height) / PIXELS_A_NAME);
    if (roomy && this.showsEdges) drawNames(context, pixels, scene, look);
    this.#drawHover(context, look);
    if (this.#lasso) this.#drawLasso(context, look);
  }

  #drawEdges() {
    const context = cleared(this.edgeCanvas);
    if (this.#lit.length) drawGlow(context, this.#lit, this, this.node);
    if (this.showsEdges) drawEdges(context, this.scene, this.pixels, this.#look);
    this.underlay?.(context, this.#look);
    this.edgeCanvas.style.transform = "";
    this.#edgesDrawn = { corner: this.camera.toPlane(0, 0), scale: this.camera.scale };
  }

  #drawHover(context, { ink, radius }) {
    const node = this.scene.hovered;
    if (node < 0) return this.tooltip.hide();
    const [x, y] = this.at(node);
    context.strokeStyle = ink;
    context.lineWidth = 1.3;
    context.beginPath();
    for (const [ox, oy] of this.scene.neighbours(node).map((other) => this.at(other))) {
      const inset = Math.min(0.5, radius / Math.hypot(ox - x, oy - y));
      context.moveTo(x + inset * (ox - x), y + inset * (oy - y));
      context.lineTo(ox - inset * (ox - x), oy - inset * (oy - y));
    }
    context.stroke();
    context.lineWidth = 2.5;
    context.beginPath();
    context.arc(x, y, radius + 4, 0, 2 * Math.PI);
    context.stroke();
    if (!this.pointing) return this.tooltip.hide();
    this.tooltip.show(x, y, [...this.scene.describe(node), ...this.describe(node)]);
  }

  #drawLasso(context, { ink }) {
    context.beginPath();
    for (const corner of this.#lasso) context.lineTo(...corner);
    context.closePath();
    context.strokeStyle = context.fillStyle = ink;
    context.lineWidth = 1;
    context.stroke();
    context.globalAlpha = 0.08;
    context.fill();
    context.globalAlpha = 1;
  }
}

export function cleared(canvas) {
  const context = canvas.getContext("2d");
  context.resetTransform();
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.scale(canvas.density, canvas.density);
  return context;
}
