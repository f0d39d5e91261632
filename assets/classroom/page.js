// @ts-check
// What the students' page and the lecturer's have in common.

/**
 * @typedef {{lesson: string, lessonTitle: string, number: number, of: number, key: string,
 *   title: string, text: string, question: string, choices: [string, string][]}} Step
 *   Its last four, and the second of each choice, are HTML that the server made of a lesson.
 * @typedef {{round: number, earlier: number, open: boolean, revealed: boolean}} Poll
 * @typedef {{right: string[], found: string, explanation: string, compared: string[][]}} Result
 * @typedef {{step: ?Step, poll: Poll, result: ?Result}} Shared
 */

/** @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ (part(id));

/** An empty text hides it. @param {string} id @param {string} text */
export function say(id, text) {
  if (part(id).textContent !== text) part(id).textContent = text;
  part(id).hidden = !text;
}

/** @type {WeakMap<Element, string>} */
const written = new WeakMap();

/** Only for a lesson's words, never a student's. @param {HTMLElement} element @param {string} html */
export function write(element, html) {
  if (written.get(element) !== html) element.innerHTML = html;
  written.set(element, html);
  element.hidden = !html;
}

/** A copy of what a <template> holds. @param {string} id */
export function copyOf(id) {
  const { content } = /** @type {HTMLTemplateElement} */ (part(id));
  return /** @type {HTMLElement} */ (content.children[0].cloneNode(true));
}

/** @param {Element} parent @param {string} selector */
export const within = (parent, selector) =>
  /** @type {HTMLElement} */ (parent.querySelector(selector));

/** @param {number} index */
export const letter = (index) => String.fromCharCode(65 + (index % 26));

/** The explanation, and the table of before and after. @param {?Result} result */
export function explain(result) {
  write(part("explanation"), result?.explanation ?? "");
  const rows = (result?.compared ?? []).map((cells) => {
    const row = document.createElement("tr");
    for (const cell of cells) row.insertCell().innerHTML = cell;
    return row;
  });
  const heads = document.createElement("tr");
  for (const textContent of ["", "Before", "After"])
    heads.append(Object.assign(document.createElement("th"), { textContent }));
  part("compared").replaceChildren(heads, ...rows);
  part("compared").hidden = !rows.length;
}

/** The step in the app, relative to its root. @param {Step} step */
export const linkTo = (step) =>
  `lessons?${new URLSearchParams({ lesson: step.lesson, step: String(step.number) })}`;
