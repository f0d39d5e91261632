// @ts-check
// The symbols of an equation in plain text. gnnviz/figures/equations.py makes the typeset ones.

import { el } from "../core/dom.js";

/** @typedef {[name: string, kind: string, meaning: string, lights: string]} Defined */

/** @template {Element} E @param {E} element @param {Defined} defined */
export function define(element, [name, kind, meaning, lights], focusable = true) {
  element.classList.add("gv-symbol", `gv-kind-${kind}`);
  element.setAttribute("tabindex", focusable ? "0" : "-1");
  element.setAttribute("data-symbol", name);
  element.setAttribute("data-meaning", meaning);
  element.setAttribute("data-lights", lights);
  return element;
}

/** @param {Defined} defined */
export const symbol = (defined, focusable = true) =>
  define(el("span", defined[0]), defined, focusable);

/** The keyboard stops at each symbol once. @param {(string | Defined)[]} parts */
export const written = (parts) =>
  parts.map((part, i) =>
    typeof part === "string"
      ? part
      : symbol(part, !parts.slice(0, i).some((other) => other[2] === part[2])),
  );

/** What the left side of an equation lights. @param {(string | Defined)[]} parts */
export function leftSide(parts) {
  const end = parts.findIndex((part) => typeof part === "string" && part.includes("="));
  const first = parts.slice(0, Math.max(0, end)).find((part) => typeof part !== "string");
  const activated = parts.some((part) => typeof part !== "string" && part[3] === "activation");
  return `${first?.[3] ?? ""}${activated ? " activation" : ""}`;
}
