// @ts-check
// A line through the middle of several seeds' results, with a dot for each seed.

/** @param {(?number)[]} seeds @returns {?number} the median of those that are known */
export function middle(seeds) {
  const known = seeds.filter((one) => one !== null).sort((a, b) => a - b);
  const half = (known.length - 1) / 2;
  return known.length ? (known[Math.floor(half)] + known[Math.ceil(half)]) / 2 : null;
}

/**
 * @param {number[]} x
 * @param {(?number)[][]} rows the seeds' results at each x
 * @param {string} colour
 * @param {string} [name]
 * @returns {import("./chart.js").Series[]}
 */
export function overSeeds(x, rows, colour, name) {
  const across = rows.flatMap((row, i) => row.map(() => x[i]));
  return [
    { x: across, y: rows.flat(), kind: "disc", colour, opacity: 0.55, width: 6 },
    { x, y: rows.map(middle), colour, name, width: 2.2 },
  ];
}
