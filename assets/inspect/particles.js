// Messages as dots that travel from their senders to their receivers, again and again.

import { el, wantsLessMotion } from "../core/dom.js";
import { cleared } from "../plane/plane.js";

const TRIP_MS = 1700;
const STILL_AT = 0.4;
const CLEARANCE = 12; // pixels around the ringed node, whose name must stay legible

export class Particles {
  canvas = el("canvas.gv-particles", { "aria-hidden": true });
  #trips = [];
  #began = 0;
  #running = false;

  constructor(plane) {
    this.plane = plane;
    plane.canvas.after(this.canvas);
  }

  /** Messages from further away than a neighbour are shown for the ringed node alone. */
  show({ senders, receivers, sizes }) {
    const { scene, node } = this.plane;
    const [towards, near] = [stepsTowards(scene, node), new Map()];
    this.#trips = [];
    for (const [i, size] of sizes.entries()) {
      const [from, to] = [senders[i], receivers[i]];
      if (from === to) continue;
      if (!near.has(to)) near.set(to, scene.neighbours(to));
      const path = [from];
      while (to === node && towards.has(path.at(-1))) path.push(towards.get(path.at(-1)));
      if (path.length === 1 && (to === node || near.get(to).includes(from))) path.push(to);
      if (path.length > 1) this.#trips.push({ path, size, own: to === node });
    }
    this.largest = this.#trips.reduce((most, { size }) => Math.max(most, size), 0);
    if (!this.#running) this.#tick();
  }

  restart() {
    this.#began = performance.now();
  }

  #tick() {
    this.#running = this.canvas.isConnected;
    if (!this.#running) return;
    this.#draw(wantsLessMotion() ? STILL_AT : ((performance.now() - this.#began) / TRIP_MS) % 1);
    requestAnimationFrame(() => this.#tick());
  }

  #draw(share) {
    const { canvas, plane } = this;
    for (const side of ["width", "height"]) {
      if (canvas[side] !== plane.canvas[side]) canvas[side] = plane.canvas[side];
    }
    canvas.density = plane.canvas.density;
    const context = cleared(canvas);
    const fade = Math.min(1, 8 * share, 8 * (1 - share));
    context.fillStyle = "#d55e00";
    for (const { path, size, own } of this.#trips) {
      const along = share * (path.length - 1);
      const leg = Math.floor(along);
      const [[ax, ay], [bx, by]] = [plane.at(path[leg]), plane.at(path[leg + 1])];
      const [x, y] = [ax + (along - leg) * (bx - ax), ay + (along - leg) * (by - ay)];
      const gap = Math.hypot(...plane.at(path.at(-1)).map((at, axis) => at - [x, y][axis]));
      if (own && gap < CLEARANCE) continue;
      context.globalAlpha = fade * (own ? 1 : 0.3);
      context.beginPath();
      context.arc(x, y, (own ? 2 : 1) + (own ? 5 : 3) * Math.sqrt(size / this.largest), 0, 7);
      context.fill();
    }
  }
}

/** For each node that can reach `goal`, the next node on a shortest way there. */
function stepsTowards(scene, goal) {
  const steps = new Map();
  const queue = [goal];
  for (const node of queue) {
    for (const other of scene.neighbours(node)) {
      if (other === goal || steps.has(other)) continue;
      steps.set(other, node);
      queue.push(other);
    }
  }
  return steps;
}
