// @ts-check
// A reader's answers. They stay in the browser, where it allows that, and are sent nowhere.

/** @typedef {{prediction: string, tried: boolean, checked: boolean}} Answer */

const PREFIX = `gnnviz-answer-v1 ${new URL("../../../", import.meta.url).pathname} `;
/** @type {Map<string, Answer>} */
const given = new Map();

/** @param {string} key @returns {Answer} */
export function answerTo(key) {
  const none = { prediction: "", tried: false, checked: false };
  try {
    return given.get(key) ?? { ...none, ...JSON.parse(localStorage.getItem(PREFIX + key) ?? "{}") };
  } catch {
    return none;
  }
}

/** @param {string} key @param {Partial<Answer>} changes */
export function change(key, changes) {
  given.set(key, { ...answerTo(key), ...changes });
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(given.get(key)));
  } catch {
    // As in another site's frame. They then last as long as the page.
  }
}
