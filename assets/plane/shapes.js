// Draws nodes that are large enough for outlines and names.

import { css, inkOn } from "../core/colours.js";

export function drawShapes(context, pixels, scene, look) {
  const { colours, squares, crosses, selection, ink, paper } = look;
  if (scene.firstEdgeNode) drawColouredEdges(context, pixels, scene, look);
  for (const node of visible(pixels, look)) {
    const radius = look.radius * (scene.isEdge(node) ? 0.55 : 1);
    const [x, y] = [pixels[2 * node], pixels[2 * node + 1]];
    context.globalAlpha = selection && !selection[node] ? 0.18 : 1;
    context.beginPath();
    if (crosses?.[node]) traceCross(context, x, y, radius);
    else if (squares?.[node]) context.roundRect(x - radius, y - radius, 2 * radius, 2 * radius, 2);
    else context.arc(x, y, radius, 0, 2 * Math.PI);
    context.fillStyle = css(colours[node]);
    context.fill();
    context.strokeStyle = squares?.[node] ? ink : paper;
    context.lineWidth = squares?.[node] ? 1.5 : 1;
    context.stroke();
  }
  context.globalAlpha = 1;
}

function drawColouredEdges(context, pixels, scene, { colours, selection }) {
  context.lineWidth = 2;
  for (let node = scene.firstEdgeNode; node < scene.count; node++) {
    context.globalAlpha = selection && !selection[node] ? 0.1 : 0.65;
    context.strokeStyle = css(colours[node]);
    context.beginPath();
    for (const end of scene.ends(node)) context.lineTo(pixels[2 * end], pixels[2 * end + 1]);
    context.stroke();
  }
}

/** Short names go inside their nodes. Others go below, unless they would cover a name or a node. */
export function drawNames(context, pixels, scene, look) {
  const { colours, squares, crosses, selection, radius, ink, paper, font } = look;
  const nodes = visible(pixels, look).filter(
    (node) => !scene.isEdge(node) && (!selection || selection[node]),
  );
  const inside = radius >= 8 && nodes.every((node) => scene.name(node).length <= radius / 4);
  const taken = nodes.map((node) => [pixels[2 * node], pixels[2 * node + 1], radius - 2]);
  nodes.sort((a, b) => (squares?.[b] ?? 0) - (squares?.[a] ?? 0));
  const fewSquares = nodes.filter((node) => squares?.[node]).length <= 6;
  context.font = `${inside ? 600 : 400} ${inside ? Math.min(13, radius + 2) : 11}px ${font}`;
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.lineJoin = "round";
  context.strokeStyle = paper;
  context.lineWidth = 3;
  for (const node of nodes) {
    const name = scene.name(node).replace(/^(.{18}).{2,}$/su, "$1…");
    const [x, y] = [pixels[2 * node], pixels[2 * node + 1]];
    if (inside && !crosses?.[node]) {
      context.fillStyle = inkOn(colours[node]);
      context.fillText(name, x, y + 0.5);
      continue;
    }
    const [half, below] = [context.measureText(name).width / 2 + 2, y + radius + 9];
    const middle = Math.max(half, Math.min(look.width - half, x));
    const clashes = ([ox, oy, oHalf]) =>
      Math.abs(ox - middle) < half + oHalf && Math.abs(oy - below) < 13;
    // The names of a few training nodes may lie over nodes, which are the first entries.
    if (taken.slice(fewSquares && squares?.[node] ? nodes.length : 0).some(clashes)) continue;
    taken.push([middle, below, half]);
    context.fillStyle = ink;
    context.strokeText(name, middle, below);
    context.fillText(name, middle, below);
  }
}

export function visible(pixels, { radius, width, height }) {
  const nodes = [];
  for (let i = 0; i < pixels.length; i += 2) {
    const [x, y] = [pixels[i], pixels[i + 1]];
    if (x > -radius && y > -radius && x < width + radius && y < height + radius) nodes.push(i / 2);
  }
  return nodes;
}

function traceCross(context, x, y, radius) {
  const [arm, half] = [1.25 * radius, 0.4 * radius];
  for (let quarter = 0; quarter < 4; quarter++) {
    const angle = Math.PI / 4 + (quarter * Math.PI) / 2;
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    for (const [along, across] of [
      [arm, -half],
      [arm, half],
      [half, half],
    ]) {
      context.lineTo(x + along * cos - across * sin, y + along * sin + across * cos);
    }
  }
  context.closePath();
}

/** Around the node that is looked at. */
export function drawRing(context, [x, y], { radius, ink }) {
  Object.assign(context, { strokeStyle: ink, lineWidth: 3 });
  context.beginPath();
  context.arc(x, y, radius + 5, 0, 2 * Math.PI);
  context.stroke();
}
