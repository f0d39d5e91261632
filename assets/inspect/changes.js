// @ts-check
// Draws the edges that were added to a graph or removed from it.

export const ADDED = "#009e73";
export const REMOVED = "#d55e00";

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number[][]} ends in pixels
 * @param {string} colour
 * @param {boolean} dashed
 */
export function stroke(context, ends, colour, dashed) {
  context.strokeStyle = colour;
  context.lineWidth = 3;
  context.setLineDash(dashed ? [3, 5] : []);
  context.beginPath();
  for (const [x, y] of ends) context.lineTo(x, y);
  context.stroke();
  context.setLineDash([]);
}

/**
 * Added edges are green, and removed ones dashed and red.
 * @param {CanvasRenderingContext2D} context
 * @param {any} plane a `FocusPlane`
 * @param {{ends: number[], removed: boolean}[]} changes
 */
export function markChanges(context, plane, changes) {
  for (const { ends, removed } of changes) {
    const drawn = ends.map((id) => plane.ids.indexOf(id));
    if (drawn.includes(-1)) continue;
    const pixels = drawn.map((node) => plane.at(node));
    stroke(context, pixels, removed ? REMOVED : ADDED, removed);
  }
}
