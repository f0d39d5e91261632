// @ts-check
// Lights the part of a graph that a symbol stands for: see assets/glossary/explain.js.

const GLOW = "#ffc53d";
const MOST_EDGES = 20_000;
const SENT = ["senders", "input", "features"];
const COMPUTED = ["node", "aggregate", "product", "output", "scores"];
const AT_EVERY_NODE = ["nodes", "input", "features", "output", "scores", "state"];

/**
 * Around the `chosen` node, or else all over the graph.
 * @param {CanvasRenderingContext2D} context @param {string[]} parts
 * @param {{scene: any, pixels: Float32Array, radius: number, showsEdges: boolean}} plane
 */
export function drawGlow(context, parts, { scene, pixels, radius, showsEdges }, chosen = -1) {
  const lit = (/** @type {string[]} */ names) => names.some((name) => parts.includes(name));
  const /** @type {number[][]} */ edges = [];
  if (showsEdges && lit(["edges", ...SENT])) {
    for (let i = 0; i < scene.edges.length && edges.length < MOST_EDGES; i += 2) {
      const [from, to] = [scene.edges[i], scene.edges[i + 1]];
      if (chosen < 0 || to === chosen) edges.push([from, to]);
      else if (from === chosen && !scene.directed) edges.push([to, from]);
    }
  }
  const all = chosen < 0 ? lit(AT_EVERY_NODE) : lit(["nodes", "state"]);
  const nodes = all ? [...Array(scene.count).keys()] : [];
  if (chosen >= 0 && lit(SENT)) nodes.push(...edges.map(([from]) => from));
  if (chosen >= 0 && lit([...COMPUTED, "input", "features"])) nodes.push(chosen);

  context.save();
  context.strokeStyle = context.fillStyle = GLOW;
  context.lineWidth = Math.min(5, radius / 2);
  for (const [from, to] of lit(["edges"]) ? edges : []) {
    context.beginPath();
    context.moveTo(pixels[2 * from], pixels[2 * from + 1]);
    context.lineTo(pixels[2 * to], pixels[2 * to + 1]);
    context.stroke();
  }
  for (const node of nodes) {
    const halo = Math.min(5, radius / 2) + radius + (node === chosen ? 6 : 0);
    context.beginPath();
    context.arc(pixels[2 * node], pixels[2 * node + 1], halo, 0, 2 * Math.PI);
    context.fill();
  }
  context.restore();
}
