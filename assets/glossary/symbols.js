// @ts-check
// The symbols of an equation in plain text. gnnviz/figures/equations.py makes the typeset ones.

import { el } from "../core/dom.js";

/** @typedef {[name: string, kind: string, meaning: string, lights: string]} Defined */

/** @param {Defined} defined */
export const symbol = ([name, kind, meaning, lights], focusable = true) =>
  el(
    `span.gv-symbol.gv-kind-${kind}`,
    {
      tabindex: focusable ? 0 : -1,
      "data-symbol": name,
      "data-meaning": meaning,
      "data-lights": lights,
    },
    name,
  );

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
