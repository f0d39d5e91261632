// @ts-check
// What a visitor has done to a view in the browser alone, which its payload does not hold.

import { choose } from "../core/choices.js";
import { wantsLessMotion } from "../core/dom.js";

/**
 * @typedef {object} State each in the order of the page
 * @property {{label: ?string, index: number}[]} lists
 * @property {{position: number, playing: boolean}[]} players
 * @property {{selected: number[], aim: object}[]} planes
 */

/** @param {Element} root @param {string} selector @returns {any[]} */
const all = (root, selector) => [...root.querySelectorAll(selector)];
/** @param {Element} root @returns {import("../widgets/player.js").Player[]} */
const playersIn = (root) => all(root, ".gv-player").flatMap(({ player }) => player ?? []);
/** @param {Element} root @returns {any[]} */
const planesIn = (root) =>
  all(root, "canvas").flatMap(({ plane }) => (plane?.scene ? [plane] : []));

/** @param {Element} root @returns {State} */
export function stateOf(root) {
  return {
    lists: all(root, "select").map((list) => ({
      label: list.getAttribute("aria-label"),
      index: list.selectedIndex,
    })),
    players: playersIn(root).map(({ position, playing }) => ({ position, playing })),
    planes: planesIn(root).map(({ scene: { selection }, camera }) => ({
      selected: [...(selection?.keys() ?? [])].filter((node) => selection[node]),
      aim: camera.aim,
    })),
  };
}

/** For a view that has just drawn the same payload. @param {Element} root @param {State} state */
export function restore(root, { lists, players, planes }) {
  for (const [i, { label, index }] of lists.entries()) {
    // Found anew, since one choice can change the next list.
    const list = all(root, "select")[i];
    if (list?.getAttribute("aria-label") === label) choose(list, index);
  }
  for (const [i, plane] of planesIn(root).slice(0, planes.length).entries()) {
    const selected = new Set(planes[i].selected);
    plane.scene.select((/** @type {number} */ node) => selected.has(node));
    plane.camera.aim = planes[i].aim;
    plane.invalidate();
  }
  for (const [i, player] of playersIn(root).slice(0, players.length).entries()) {
    player.seek(players[i].position);
    player.play(players[i].playing && !wantsLessMotion());
  }
}
