// Draws a scene's edges: lines, with arrowheads and loops where nodes are large enough.

import { strokes } from "./bonds.js";

const BATCH = 200;

export function drawEdges(context, scene, pixels, { radius, ink, width, height, edgeWidth = 1 }) {
  const { edges, weights, directed, edgeKinds, edgeKindNames } = scene;
  const count = edges.length / 2;
  const detailed = radius >= 4.5;
  const heaviest = detailed && weights?.reduce((most, w) => Math.max(most, Math.abs(w)), 0);
  const thin = count > 1000 ? 1 / devicePixelRatio : 1.2 * edgeWidth;
  context.strokeStyle = context.fillStyle = ink;
  context.lineWidth = thin;
  const sparseness = Math.min(1, (4 * scene.count) / count);
  const opacity = (sparseness * radius * 2.6) / Math.sqrt(count);
  context.globalAlpha = edgeWidth * Math.max(0.05, Math.min(0.33, opacity));

  context.beginPath();
  for (let edge = 0; edge < count; edge++) {
    const [from, to] = [2 * edges[2 * edge], 2 * edges[2 * edge + 1]];
    const [ax, ay, bx, by] = [pixels[from], pixels[from + 1], pixels[to], pixels[to + 1]];
    const offScreen =
      Math.max(ax, bx) < 0 ||
      Math.min(ax, bx) > width ||
      Math.max(ay, by) < 0 ||
      Math.min(ay, by) > height;
    if (offScreen || (from === to && !detailed)) continue;
    if (from === to) traceLoop(context, ax, ay, radius);
    else if (edgeKinds && detailed && !directed) {
      const kind = edgeKindNames[edgeKinds[edge]];
      for (const stroke of strokes(kind, ax, ay, bx, by, radius / 4.5))
        traceBond(context, ...stroke);
    } else traceLine(context, ax, ay, bx, by, directed && detailed ? radius : 0);
    if (heaviest) {
      context.lineWidth = 0.6 + 3 * Math.sqrt(Math.abs(weights[edge]) / heaviest);
      context.setLineDash(weights[edge] < 0 ? [5, 4] : []);
    }
    // One long path costs far more to rasterise than many short ones.
    if (heaviest || edge % BATCH === 0) {
      context.stroke();
      context.beginPath();
    }
  }
  context.stroke();
  context.setLineDash([]);
  context.globalAlpha = 1;
}

/** Dashes are traced one by one, so that they can share a path with whole lines. */
function traceBond(context, ax, ay, bx, by, dashed) {
  const pieces = dashed ? 9 : 1;
  const at = (piece) => [ax + ((bx - ax) * piece) / pieces, ay + ((by - ay) * piece) / pieces];
  for (let piece = 0; piece < pieces; piece += 2)
    traceLine(context, ...at(piece), ...at(piece + 1), 0);
}

function traceLoop(context, x, y, radius) {
  context.moveTo(x + 1.7 * radius, y - 0.9 * radius);
  context.arc(x + 0.9 * radius, y - 0.9 * radius, 0.8 * radius, 0, 2 * Math.PI);
}

/** With a `radius`, the line ends in an arrowhead at the rim of the receiving node. */
function traceLine(context, ax, ay, bx, by, radius) {
  context.moveTo(ax, ay);
  if (!radius) return context.lineTo(bx, by);
  const angle = Math.atan2(ay - by, ax - bx);
  const [x, y] = [bx + (radius + 1.5) * Math.cos(angle), by + (radius + 1.5) * Math.sin(angle)];
  const barb = Math.min(9, radius);
  context.lineTo(x, y);
  context.moveTo(x + barb * Math.cos(angle - 0.42), y + barb * Math.sin(angle - 0.42));
  context.lineTo(x, y);
  context.lineTo(x + barb * Math.cos(angle + 0.42), y + barb * Math.sin(angle + 0.42));
}
