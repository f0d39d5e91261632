// @ts-check
// What the links view draws under the nodes of its two planes.

import { drawSpokes } from "../embedding/neighbours.js";

export const FOUND = "#ee8a00";
export const CHOSEN = 0xffe07a1f; // blue, as the palettes pack it

const [FEWEST_CROWDED, FEW_EDGES] = [15, 150]; // held-out edges

/** In a crowded graph the other edges step back. @param {any} plane @param {number} heldOut */
export function fadeOthers(plane, heldOut) {
  const crowded = heldOut > FEWEST_CROWDED && heldOut <= FEW_EDGES; // beyond, they are faint anyway
  plane.element.style.setProperty("--gv-edge-width", crowded ? "0.7" : "");
}

/**
 * @param {any} plane
 * @param {CanvasRenderingContext2D} context
 * @param {Int32Array} edges both ends of each held-out edge
 * @param {Uint8Array} found 1 for each that is lit
 * @param {string} glow their colour
 * @param {string} ink the others'
 */
export function drawHeldOut(plane, context, edges, found, glow, ink) {
  const scale = found.length <= FEW_EDGES ? 1 : Math.min(1, 0.3 + plane.radius / 12);
  /** @param {number} lit @param {number} width @param {number} opacity @param {number[]} dashes */
  const stroke = (lit, width, opacity, dashes) => {
    context.strokeStyle = lit ? glow : ink;
    context.lineWidth = width * scale;
    context.globalAlpha = opacity;
    context.setLineDash(dashes.map((length) => length * scale));
    for (let edge = 0; edge < found.length; edge++) {
      if (found[edge] !== lit) continue;
      const [from, to] = [plane.at(edges[2 * edge]), plane.at(edges[2 * edge + 1])];
      context.beginPath();
      context.moveTo(from[0], from[1]);
      context.lineTo(to[0], to[1]);
      context.stroke();
    }
  };
  context.save();
  if (scale === 1) stroke(1, 9, 0.2, []);
  stroke(0, 2.2, 0.9, [5, 4]);
  stroke(1, 4, 1, [9, 4]);
  context.restore();
}

/**
 * A ring around the chosen node, and a dotted line to each of its likeliest new neighbours.
 * @param {any} plane @param {CanvasRenderingContext2D} context
 * @param {number} node @param {number[]} likeliest @param {string} colour
 */
export function drawChosen(plane, context, node, likeliest, colour) {
  const [x, y] = plane.at(node);
  context.save();
  context.setLineDash([1.5, 3]);
  drawSpokes(plane, context, node, likeliest, colour);
  context.setLineDash([]);
  context.lineWidth = 2.5;
  context.beginPath();
  context.arc(x, y, plane.radius + 4.5, 0, 2 * Math.PI);
  context.stroke();
  context.restore();
}

/**
 * Axes through the origin, since the decoder reads directions from there.
 * @param {any} plane @param {CanvasRenderingContext2D} context
 * @param {{ink: string, width: number, height: number}} look
 */
export function drawOrigin(plane, context, { ink, width, height }) {
  const [x, y] = plane.camera.toPixels(new Float32Array(2));
  context.save();
  context.fillStyle = ink;
  context.globalAlpha = 0.2;
  context.fillRect(0, y - 0.5, width, 1);
  context.fillRect(x - 0.5, 0, 1, height);
  context.restore();
}

/**
 * Corners around the origin and all but the farthest points, which would shrink the rest to a dot.
 * @param {Float32Array} points
 */
export function frameOf(points) {
  const spared = Math.floor(points.length / 1000);
  const [xs, ys] = [0, 1].map((axis) => points.filter((_, i) => i % 2 === axis).sort());
  const last = xs.length - 1 - spared;
  return Float32Array.of(xs[spared], ys[spared], xs[last], ys[last], 0, 0);
}
