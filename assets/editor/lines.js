// @ts-check
// Which of the visitor's graphs each drawing is of, so that an edit or an Undo changes no other.

/**
 * @typedef {object} Line one graph, through all its edits
 * @property {string} key
 * @property {number} version the last that this tab saw. With `writer`, it shows the server
 *   whether another tab has changed the graph since.
 * @property {string} writer
 * @property {string} name for the graph, if the server does not have it yet
 */

/** @type {Line[]} They outlive the page, as Undo does. */
const lines = [];

export const token = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

/** The line of a graph that the server names, or without a key a new one. @returns {Line} */
export function lineOf({ key = "", version = 0, name = "", writer = "" } = {}) {
  const known = lines.find((line) => line.key === key);
  const line = known ?? { key: key || token(), version, name, writer: token() };
  if (!known) lines.push(line);
  return Object.assign(line, { version, name }, writer && { writer });
}

/** Note what became of an edit. The key changes if it was set apart from another tab's. */
export function answered({ key = "", version = 0, writer = "" }) {
  const line = lines.find((line) => line.writer === writer);
  if (line) Object.assign(line, { key, version });
}
