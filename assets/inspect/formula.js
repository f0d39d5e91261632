// @ts-check
// A skeletal formula, from gnnviz/graphs/layout/formula.py, with a halo behind each atom.

import { svg } from "../core/dom.js";

// In the units of the drawing.
const BOND = 40;
const GAP = 6.5;
const FONT = 18; // the room for a letter, which the styles set a little smaller
const CLEAR = 11.5;
const HALO = 17;
const SMALLEST = [5 * BOND, 4 * BOND];

/** @typedef {[number, number]} Point */
/**
 * @typedef {object} Formula
 * @property {Float32Array} points
 * @property {string[]} elements
 * @property {Int32Array} hydrogens
 * @property {Int32Array} charges
 * @property {Int32Array} ends
 * @property {string[]} kinds
 * @property {Int32Array} sides
 */

/**
 * @param {Formula} formula
 * @param {boolean} upright whether to turn a long molecule to suit a tall frame
 * @returns {{element: Element, halos: Element[]}} with a circle to colour for each atom
 */
export function skeletal(formula, upright) {
  const { points, elements, charges, ends, kinds, sides } = formula;
  /** @type {Point[]} */
  const places = elements.map((_, atom) => {
    const [x, y] = [BOND * points[2 * atom], -BOND * points[2 * atom + 1]];
    return upright ? [-y, x] : [x, y];
  });
  /** @type {number[][]} */
  const around = elements.map(() => []);
  for (const [place, atom] of ends.entries()) around[atom].push(ends[place ^ 1]);
  const lettered = elements.map(
    (element, atom) =>
      element !== "C" || charges[atom] !== 0 || isHidden(places, atom, around[atom]),
  );
  const bonds = kinds.map((kind, bond) => {
    const [from, to] = [ends[2 * bond], ends[2 * bond + 1]];
    const clear = [from, to].map((atom) => (lettered[atom] ? CLEAR : 0));
    return svg(`path.gv-${kind}`, {
      d: strokes(kind, places[from], places[to], clear, sides[bond]),
    });
  });
  const halos = places.map(([cx, cy], atom) =>
    svg("circle", { cx, cy, r: HALO, "data-node": atom }),
  );
  const letters = places.flatMap((place, atom) => {
    const pull = around[atom].reduce((sum, other) => sum + places[other][0] - place[0], 0);
    const leads = around[atom].length ? pull > 1 : /^(O|S|Se|F|Cl|Br|I)$/.test(elements[atom]);
    return lettered[atom]
      ? label(formula, atom, place, leads, crowdedFrom(places, atom, around))
      : [];
  });
  const viewBox = frame(places).join(" ");
  const look = { viewBox, role: "img", "aria-label": "The molecule" };
  return { element: svg("svg.gv-skeletal", look, halos, bonds, letters), halos };
}

/** A carbon that makes no corner: alone, or in the middle of a straight line.
 * @param {Point[]} places @param {number} atom @param {number[]} others */
function isHidden(places, atom, others) {
  if (others.length !== 2) return !others.length;
  const [[ax, ay], [bx, by], [x, y]] = [...others, atom].map((each) => places[each]);
  return Math.hypot((ax + bx) / 2 - x, (ay + by) / 2 - y) < 0.05 * BOND;
}

/** Where bonds leave an atom to both sides, its hydrogens go above (−1) or below (1). Else 0.
 * @param {Point[]} places @param {number} atom @param {number[][]} around */
function crowdedFrom(places, atom, around) {
  const [across, down] = [0, 1].map((axis) =>
    around[atom].map((other) => places[other][axis] - places[atom][axis]),
  );
  if (Math.min(...across) > -0.4 * BOND || Math.max(...across) < 0.4 * BOND) return 0;
  return down.reduce((sum, step) => sum + step) > 0 ? -1 : 1;
}

/** @param {Point[]} places */
function frame(places) {
  const [[x, width], [y, height]] = [0, 1].map((axis) => {
    const values = places.map((place) => place[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const size = Math.max(high - low + 2 * BOND, SMALLEST[axis]);
    return [(low + high - size) / 2, size];
  });
  return [x, y, width, height];
}

/** @param {string} kind @param {Point} from @param {Point} to @param {number[]} clear of each end
 * @param {number} side of a second stroke */
function strokes(kind, [ax, ay], [bx, by], clear, side) {
  const length = Math.hypot(bx - ax, by - ay) || 1;
  const [ux, uy] = [(bx - ax) / length, (by - ay) / length];
  const [start, end] = [clear[0], length - clear[1]];
  /** @type {(along: number, left: number) => string} */
  const at = (along, left) => `${ax + along * ux + left * uy} ${ay + along * uy - left * ux}`;
  /** @type {(left: number, from?: number, to?: number) => string} */
  const line = (left, from = start, to = end) => `M${at(from, left)}L${at(to, left)}`;
  /** @type {(count: number, piece: (share: number) => string) => string} */
  const pieces = (count, piece) =>
    Array.from({ length: count }, (_, n) => piece(n / (count - 1))).join("");
  const [inner, outer] = [Math.max(start, 5), Math.min(end, length - 5)];
  switch (kind) {
    case "double":
      return side ? line(0) + line(side * GAP, inner, outer) : line(GAP / 2.3) + line(-GAP / 2.3);
    case "triple":
      return line(0) + line(GAP / 1.4, inner, outer) + line(-GAP / 1.4, inner, outer);
    case "aromatic": {
      const from = (/** @type {number} */ share) => inner + share * (outer - inner - 4);
      return line(0) + pieces(4, (s) => line((side || 1) * GAP, from(s), from(s) + 4));
    }
    case "wedge":
      return `M${at(start, 0)}L${at(end, 3.5)}L${at(end, -3.5)}Z`;
    case "hash":
      return pieces(6, (share) => {
        const [along, half] = [start + 2 + share * (end - start - 3), 0.5 + 3.5 * share];
        return `M${at(along, half)}L${at(along, -half)}`;
      });
    default:
      return line(0);
  }
}

/** The element lies on the atom, with its hydrogens and its charge beside it.
 * @param {Formula} formula @param {number} atom @param {Point} place
 * @param {boolean} leads whether hydrogens come first @param {number} row of the hydrogens */
function label({ elements, hydrogens, charges }, atom, [x, y], leads, row) {
  const [element, count, charge] = [elements[atom], hydrogens[atom], charges[atom]];
  const half = FONT * (element === "I" ? 0.16 : 0.14 + 0.2 * element.length);
  const small = { "font-size": 0.7 * FONT };
  const trailing = count && !leads && !row ? FONT * (count > 1 ? 1.05 : 0.68) : 0;
  const beside = row
    ? { x, y: y + 0.9 * FONT * row, "text-anchor": "middle" }
    : { x: leads ? x - half : x + half, y, "text-anchor": leads ? "end" : "start" };
  const sign = `${Math.abs(charge) > 1 ? Math.abs(charge) : ""}${charge > 0 ? "+" : "−"}`;
  return [
    svg("text.gv-element", { x, y, "text-anchor": "middle" }, element),
    count > 0 && svg("text", beside, "H", count > 1 && svg("tspan", { dy: 5, ...small }, count)),
    charge !== 0 && svg("text", { x: x + half + trailing, y: y - 0.4 * FONT, ...small }, sign),
  ];
}
