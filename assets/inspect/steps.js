// One step of a layer's equation as a table, from gnnviz/figures/inspect.py.

import { el } from "../core/dom.js";
import { number } from "../core/format.js";
import { leftSide, written } from "../glossary/symbols.js";

const SIGNS = { sum: "+", max: "max", min: "min", sequence: "then", apart: "" };
const NOTE = { fontWeight: 400, maxWidth: "100cqw" };
const FEW = 4; // the entries that a narrow table keeps: see styles/7-inspect.css

export function stepTable(step, plane) {
  const { note, channels, width, combine, receives, rows, result } = step;
  const sizes = [combine === "apart" ? [] : result, ...rows.map((row) => row.values)].flatMap(
    (values) => [...values],
  );
  const largest = Math.max(...sizes.filter(Number.isFinite).map(Math.abs)) || 1;
  const cells = (values) => Array.from(values, (value) => cell(value, largest));
  const heads = Array.from(channels, (channel) => el("th", { scope: "col" }, `#${channel + 1}`));
  const terms = rows.map(({ label, node, factor, values }, i) =>
    el(
      "tr",
      { ...plane.linked(node), "data-depicts": depicted(label, node) },
      el(
        "th",
        { scope: "row", title: label, colspan: typeof factor === "number" ? 1 : 2 },
        el("i", i ? SIGNS[combine] : ""),
        label,
      ),
      typeof factor === "number" &&
        el("td.gv-factor", { "data-depicts": "edges" }, `${number(factor)} ×`),
      cells(values),
    ),
  );
  const silent = receives && !rows.some((row) => row.node !== undefined);
  const entries = (count) => (count < width ? `${count} of ${width} entries` : "");
  const shown = [
    el("span.gv-all-entries", entries(channels.length)),
    el("span.gv-few-entries", entries(Math.min(FEW, channels.length))),
  ];
  const caption = el(
    "caption",
    written(step.written),
    silent && el("span.gv-note", " Nothing arrives at this node."),
    note && el("p.gv-note", { style: NOTE }, note),
  );
  if (!width) return el("table.gv-step", caption);
  return el(
    "table.gv-step",
    caption,
    el("thead", el("tr", el("th", { colspan: 2 }, shown), heads)),
    el("tbody", terms),
    combine !== "apart" &&
      el(
        "tfoot",
        el(
          "tr",
          { "data-depicts": leftSide(step.written) },
          el("th", { scope: "row", colspan: 2 }, el("i", "=")),
          cells(result),
        ),
      ),
  );
}

function depicted(label, node) {
  if (node !== undefined) return "senders input";
  return /^b\b/.test(label) ? "bias" : undefined;
}

function cell(value, largest) {
  const hue = value < 0 ? "#ec4a63" : "#12a594"; // as on the network page
  const tint = `${Math.round((48 * Math.abs(value || 0)) / largest)}%`;
  const style = { background: `color-mix(in srgb, ${hue} ${tint}, transparent)` };
  // Beside larger numbers, a power of ten would only be in the way.
  const tiny = value && Math.abs(value) < 0.01 && largest >= 0.01;
  const text = tiny ? value.toFixed(4).replace("-", "−") : number(value);
  return el("td", { style, title: value }, text);
}
