// Names with their values.

import { el } from "../core/dom.js";
import { withTerms } from "../glossary/terms.js";

/** @param {[string, string, string][]} facts name, value and explanation, for a `dl.gv-facts` */
export const factRows = (facts) =>
  facts.flatMap(([name, value, help]) => [
    el("dt", { title: help }, withTerms(name)),
    el("dd", value),
  ]);
