// @ts-check
// A player for the Train page's picture, whose epoch the app's toolbar would choose.

import { setWords } from "../glossary/terms.js";
import { Player } from "../widgets/player.js";
import { all, one } from "./page.js";

export class Epochs {
  #player = new Player("Epoch", () => this.#moved());
  /** @type {?number} null while the player is being set */
  #wanted = null;

  /** @param {import("./picture.js").Picture} picture */
  constructor(picture) {
    this.picture = picture;
  }

  /** Call it once a recording is drawn. */
  offer() {
    const { recordedEpochs = [], recordedEpoch } = this.picture.playback.values;
    this.#wanted = null;
    if (recordedEpochs.length < 2) return this.#player.element.remove();
    one(".gv-panel:not(.gv-left-out)", this.picture.root).append(this.#player.element);
    this.#player.setFrames(recordedEpochs);
    this.#player.seekLabel(recordedEpoch);
    this.#wanted = recordedEpoch;
    this.#write();
  }

  async #moved() {
    if (this.#wanted === null || this.#wanted === this.#player.label) return;
    this.#wanted = this.#player.label;
    await this.picture.playback.answer({ recordedEpoch: this.#wanted });
    this.#write();
  }

  #write() {
    const { scoresInWords } = this.picture.playback.values;
    for (const each of scoresInWords ? all("[data-words=summary]") : [])
      setWords(each, scoresInWords);
  }
}
