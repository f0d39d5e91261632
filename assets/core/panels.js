// @ts-check
// Shows only the panels that a link names, so that they have the room of all, and its frame.

/**
 * @param {HTMLElement} root
 * @param {string} [wanted] places from 1, or the first words of titles, with commas between.
 *   If none of them is there, all panels show.
 */
export function showOnly(root, wanted = "") {
  const names = wanted.toLowerCase().match(/[^,\s][^,]*/g) ?? [];
  if (!names.length && !root.classList.contains("gv-chosen-panels")) return;
  const panels = [...root.querySelectorAll(".gv-panel")];
  const chosen = panels.filter((panel, place) => {
    const title = panel.querySelector("h3")?.textContent?.toLowerCase() ?? "";
    return names.some((name) => (+name ? +name === place + 1 : title.startsWith(name.trim())));
  });
  root.classList.toggle("gv-chosen-panels", chosen.length > 0);
  root.classList.toggle("gv-one-panel", chosen.length === 1);
  for (const panel of panels)
    panel.classList.toggle("gv-left-out", chosen.length > 0 && !chosen.includes(panel));
}

/** @type {WeakMap<object, number | undefined>} */
const stopped = new WeakMap();

/** Once, so that the visitor can play on. @param {HTMLElement} root @param {number} [label] */
export function stopAt(root, label) {
  const { player } = /** @type {any} */ (root.querySelector(".gv-player") ?? {});
  if (!player || stopped.get(player) === label) return;
  stopped.set(player, label);
  if (label === undefined) return;
  player.play(false);
  player.seekLabel(label);
}
