// @ts-check
// Fetches what gnnviz/publishing/recording.py wrote, each file when it is first needed.

import { inflated } from "../core/payload.js";
import { Scene } from "../core/scene.js";

/**
 * @typedef {object} Recording
 * @property {string} view
 * @property {string} file
 * @property {string[]} scenes
 * @property {string} [panels]
 * @property {string} [colour]
 * @property {string} [frame]
 * @typedef {{caption: string, summary: string, latex: string, equation: string}} Words
 */

const SITE = new URL("../../../", import.meta.url);
const KEPT = 40; // files
const NO_REPLY = "This page replays recorded runs, and that click is not among them.";
export const LOST = new Error("A file did not arrive.");
/** @type {Map<string, Promise<any>>} */
const fetched = new Map();

/** A failure is forgotten, so that it can be tried again. @param {string} path */
function read(path, make = (/** @type {any} */ data) => data) {
  const found =
    fetched.get(path) ??
    fetch(new URL(path, SITE))
      .then((response) => (response.ok ? response.arrayBuffer() : Promise.reject(response)))
      .then(inflated)
      .then(make, () => Promise.reject(LOST));
  found.catch(() => fetched.delete(path));
  fetched.delete(path); // the last in the map is the last that was used
  fetched.set(path, found);
  if (fetched.size > KEPT) fetched.delete([...fetched.keys()][0]);
  return found;
}

/** @param {Recording} recording */
export async function load({ view, file, scenes, panels, colour, frame }) {
  const [module, { values, replies, hinted, ...words }, ...drawn] = await Promise.all([
    import(`../views/${view}.js`).catch(() => Promise.reject(LOST)),
    read(file),
    ...scenes.map((path) => read(path, (data) => new Scene(data))),
  ]);
  /** @type {import("../export/playback.js").Recorded} */
  const recorded = {
    values: { ...values, shownPanels: panels, colour, shownFrame: frame ? +frame : undefined },
    scenes: drawn,
    hints: Object.fromEntries(hinted.map((/** @type {string} */ key) => [key, NO_REPLY])),
    replies: async () => (replies ? (await read(replies)).replies : []),
    valuesOf: async (reply) => (await read(reply.file)).values[reply.place],
  };
  return { View: module.default, recorded, words: /** @type {Words} */ (words) };
}
