// @ts-check
// The dot-product decoder, so that a click is answered at once and in a saved page too.

/**
 * @param {Float32Array} embeddings [nodes, channels], flat
 * @param {number} count of the nodes
 * @param {number} node
 * @returns {Float64Array} the logit of a link from `node` to each node
 */
export function logitsWith(embeddings, count, node) {
  const width = embeddings.length / count;
  return Float64Array.from({ length: count }, (_, other) => {
    let sum = 0;
    for (let i = 0; i < width; i++) {
      sum += embeddings[node * width + i] * embeddings[other * width + i];
    }
    return sum;
  });
}

/** @param {number} logit */
export const sigmoid = (logit) => 1 / (1 + Math.exp(-logit));

/**
 * @param {Float64Array} logits @param {number[]} excluded @param {number} count
 * @returns {number[]} the nodes with the highest logits, the best first
 */
export function highest(logits, excluded, count) {
  const skipped = new Set(excluded);
  const others = [...logits.keys()].filter((node) => !skipped.has(node));
  return others.sort((a, b) => logits[b] - logits[a]).slice(0, count);
}

/**
 * Turn or mirror points about the origin, to lie as the earlier ones did. No dot product changes.
 * @param {Float32Array} points @param {Float32Array} earlier
 */
export function aligned(points, earlier) {
  let [xx, xy, yx, yy] = [0, 0, 0, 0];
  for (let i = 0; i < points.length; i += 2) {
    xx += points[i] * earlier[i];
    xy += points[i] * earlier[i + 1];
    yx += points[i + 1] * earlier[i];
    yy += points[i + 1] * earlier[i + 1];
  }
  const mirror = xx * yy < xy * yx ? -1 : 1;
  const angle = Math.atan2(xy - mirror * yx, xx + mirror * yy);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return points.map((value, i) =>
    i % 2 ? sin * points[i - 1] + cos * mirror * value : cos * value - sin * mirror * points[i + 1],
  );
}
