// @ts-check
// Draws a view with no server behind it, and answers its clicks from what was recorded.

import { SharedColour } from "../core/choices.js";
import { SharedEpoch } from "../core/epoch.js";
import { showOnly, stopAt } from "../core/panels.js";
import { offerProjector } from "../core/projector.js";
import { offerExports } from "./menu.js";
import { replyTo } from "./replies.js";

/**
 * @typedef {import("./replies.js").Message} Message
 * @typedef {new (root: HTMLElement, send: (message: Message) => void) => {update(data: object): void}} View
 * @typedef {object} Recorded
 * @property {Record<string, any>} values
 * @property {import("../core/scene.js").Scene[]} scenes
 * @property {Record<string, string>} hints for a key of a message: what to say if it has no reply
 * @property {() => Promise<import("./replies.js").Reply[]>} replies
 * @property {(reply: any) => Promise<object>} valuesOf
 */

export class Playback {
  /** @type {?InstanceType<View>} */
  #view = null;
  /** @type {Recorded} */
  #recorded = /** @type {any} */ (null);
  /** @type {object} the values of the last reply */
  #changes = {};
  /** @type {Message} */
  #chosen = {};
  #clicked = false;
  #turn = 0;

  /** @param {HTMLElement} root @param {(text: string) => void} say */
  constructor(root, say) {
    this.root = root;
    this.say = say;
    this.epoch = new SharedEpoch(root);
    this.colour = new SharedColour(root);
    offerExports(root);
    offerProjector(root);
  }

  /**
   * What was clicked stays chosen, if the next recording is of the same graph.
   * @param {View} View @param {Recorded} recorded
   */
  async show(View, recorded) {
    const [turn, { values, scenes }] = [++this.#turn, recorded];
    const same = this.#view instanceof View && scenes[0] === this.#recorded.scenes[0];
    const reply = same && this.#clicked && replyTo(await recorded.replies(), this.#chosen, {});
    const changes = reply ? await recorded.valuesOf(reply) : {};
    if (turn !== this.#turn) return;
    if (!reply) this.#chosen = { node: values.node, pair: values.pair };
    [this.#recorded, this.#changes, this.#clicked] = [recorded, changes, Boolean(reply)];
    if (!same) {
      this.root.replaceChildren();
      this.#view = new View(this.root, (message) => this.answer(message));
    }
    this.epoch.around(values, () => this.update(changes));
    this.colour.follow(values.colour);
    showOnly(this.root, values.shownPanels);
    stopAt(this.root, values.shownFrame);
  }

  /** Those that are drawn. @returns {Record<string, any>} */
  get values() {
    return { ...this.#recorded.values, ...this.#changes };
  }

  /** Draws other values on the same scenes. @param {object} changes */
  update(changes) {
    const { values, scenes } = this.#recorded;
    this.#view?.update({ ...values, ...changes, scene: scenes[0], scenes, standalone: true });
  }

  /** @param {Message} message */
  async answer(message) {
    const [recorded, turn] = [this.#recorded, this.#turn];
    const hinted = Object.keys(message).find((key) => key in recorded.hints);
    let said = hinted ? recorded.hints[hinted] : "";
    try {
      const reply = replyTo(await recorded.replies(), message, this.#chosen);
      if (reply) {
        const chosen = { ...this.#chosen, ...reply.message };
        this.#chosen = chosen;
        const changes = await recorded.valuesOf(reply);
        if (turn !== this.#turn || chosen !== this.#chosen) return;
        [this.#changes, this.#clicked, said] = [changes, true, ""];
      } else if (!said) return this.say("");
    } catch {
      said = "That did not arrive. Check your connection, and click again.";
    }
    this.say(said);
    // Without a reply too, since the view may have moved its ring already.
    this.update(this.#changes);
  }
}
