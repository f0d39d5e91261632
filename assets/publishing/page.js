// @ts-check
// What every page of a site needs.

/** @param {string} selector @param {ParentNode} within @returns {any} */
export const one = (selector, within = document) => within.querySelector(selector);
/** @param {string} selector @param {ParentNode} within @returns {any[]} */
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

/** The JSON that the page's template holds for its script. */
export const played = () => JSON.parse(one("#site-played")?.textContent ?? "null");

let fading = 0;

/** For a few seconds. @param {string} text */
export function say(text) {
  clearTimeout(fading);
  one(".gv-toast").textContent = text;
  if (text) fading = setTimeout(() => say(""), 5000);
}

/** @param {Record<string, ?string>} changes null takes a parameter out */
export function addressWith(changes, base = location.href) {
  const address = new URL(base, location.href);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) address.searchParams.delete(key);
    else address.searchParams.set(key, value);
  }
  return address;
}

/** @param {string} key */
export const asked = (key) => new URLSearchParams(location.search).get(key);
