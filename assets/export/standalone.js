// @ts-check
// Plays a view in a page of its own, or in a notebook's frame, with no server behind it.

import { inflated, unpack } from "../core/payload.js";
import { Scene } from "../core/scene.js";
import { explainInPlace } from "../glossary/explain.js";
import { withTerms } from "../glossary/terms.js";
import { Playback } from "./playback.js";
import { restore } from "./state.js";

/** @typedef {import("./playback.js").View} View */

/** @param {string} text gzip, in base 64 */
const read = (text) => inflated(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)));

/**
 * @param {View} View
 * @param {HTMLElement} root its data are the payload and then its scenes, with spaces between, and
 *   the state in which the app saved it
 * @param {HTMLElement} status says what to do about a click that only Python can answer
 */
export function play(View, root, status) {
  const caption = document.querySelector("body > header p");
  caption?.replaceChildren(...withTerms(caption.textContent));
  explainInPlace();
  const opened = open(View, root, status);
  /** @type {?{payload: Uint8Array, summary: string}} */
  let latest = null;
  // From widget.js, while a model trains. A frame that is out of sight draws only the last.
  addEventListener("message", async ({ source, data }) => {
    if (source !== parent || !ArrayBuffer.isView(data?.payload)) return;
    const waiting = latest;
    latest = data;
    if (waiting) return;
    const update = await opened;
    requestAnimationFrame(() => {
      if (!latest) return;
      const { payload, summary } = latest;
      latest = null;
      update(unpack(new Uint8Array(payload.buffer, payload.byteOffset, payload.byteLength)));
      document.querySelector("h1 small")?.replaceChildren(summary);
    });
  });
}

/**
 * @param {View} View @param {HTMLElement} root @param {HTMLElement} status
 * @returns {Promise<(values: object) => void>} draws other values on the same scenes
 */
async function open(View, root, status) {
  const { payloads = "", state } = root.dataset;
  delete root.dataset.payloads; // or else every frame of a video would hold them
  delete root.dataset.state;
  const [{ replies = [], hints = {}, ...values }, ...drawn] = await Promise.all(
    payloads.split(" ").map(read),
  );
  // Pictures of one scene share their hover and their selection.
  const byKey = new Map(drawn.map((scene, i) => [values.scenes[i], new Scene(scene)]));
  const scenes = values.scenes.map((/** @type {string} */ key) => byKey.get(key));
  const playback = new Playback(root, (text) => status.replaceChildren(text));
  const answers = {
    replies: async () => replies,
    valuesOf: async (/** @type {any} */ r) => r.values,
  };
  await playback.show(View, { values, scenes, hints, ...answers });
  if (state) restore(root, JSON.parse(state));
  return (later) => playback.update(later);
}
