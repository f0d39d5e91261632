// @ts-check
// Plays a view in a page of its own, or in a notebook's frame, with no server behind it.

import { SharedColour } from "../core/choices.js";
import { SharedEpoch } from "../core/epoch.js";
import { showOnly, stopAt } from "../core/panels.js";
import { unpack } from "../core/payload.js";
import { offerProjector } from "../core/projector.js";
import { Scene } from "../core/scene.js";
import { explainInPlace } from "../glossary/explain.js";
import { withTerms } from "../glossary/terms.js";
import { offerExports } from "./menu.js";
import { replyTo } from "./replies.js";
import { restore } from "./state.js";

/**
 * @typedef {import("./replies.js").Message} Message
 * @typedef {new (root: HTMLElement, send: (message: Message) => void) => {update(data: object): void}} View
 */

/** @param {string} text gzip, in base 64 */
async function read(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return unpack(new Uint8Array(await new Response(stream).arrayBuffer()));
}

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
  const opening = { ...values, scene: scenes[0], scenes, standalone: true };
  let [shown, chosen] = [opening, { node: values.node, pair: values.pair }];

  const view = new View(root, (message) => {
    const reply = replyTo(replies, message, chosen);
    const hinted = Object.keys(message).find((key) => key in hints);
    status.textContent = !reply && hinted ? hints[hinted] : "";
    if (reply)
      [shown, chosen] = [
        { ...opening, ...reply.values },
        { ...chosen, ...reply.message },
      ];
    // Without a reply too, since the view may have moved its ring already.
    if (reply || status.textContent) queueMicrotask(() => view.update(shown));
  });
  offerExports(root);
  offerProjector(root);
  new SharedEpoch(root).around(values, () => view.update(opening));
  new SharedColour(root).follow(values.colour);
  showOnly(root, values.shownPanels);
  stopAt(root, values.shownFrame);
  if (state) restore(root, JSON.parse(state));
  return (later) => view.update({ ...opening, ...later, scenes });
}
