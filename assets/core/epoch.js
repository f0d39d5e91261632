// @ts-check
// Makes a view's player of epochs the page's one control of the epoch.

/** @typedef {import("../widgets/player.js").Player} Player */

const SETTLE_MS = 400;

export class SharedEpoch {
  /** @type {number | undefined} what the page last said that it shows */
  #heard;
  /** @type {number | undefined} */
  #wanted;
  /** @type {number[]} sent, and not yet come back */
  #travelling = [];
  #updating = false;
  #settling = 0;

  /** @param {HTMLElement} root @param {(message: {epoch: number}) => void} tell */
  constructor(root, tell = () => {}) {
    this.root = root;
    root.addEventListener("gv-rest", () => {
      if (this.#updating || this.#heard === undefined || !this.#player) return;
      const epoch = Number(this.#player.label);
      if (epoch === this.#wanted) return;
      this.#wanted = epoch;
      clearTimeout(this.#settling);
      this.#settling = setTimeout(() => {
        if (!root.isConnected || this.#heard === undefined) return;
        this.#travelling.push(epoch);
        tell({ epoch });
      }, SETTLE_MS);
    });
  }

  /** @returns {Player | undefined} */
  get #player() {
    const players = [...this.root.querySelectorAll(".gv-player")].map(
      (element) => /** @type {any} */ (element).player,
    );
    return players.find((player) => player?.unit === "Epoch");
  }

  /**
   * Has the view draw, and then leaves its player at the epoch that was chosen last.
   * @param {{shownEpoch?: number, lastEpoch?: number}} data none is shown while a run trains
   * @param {() => void} update
   */
  around({ shownEpoch, lastEpoch }, update) {
    if (shownEpoch !== this.#heard) {
      this.#heard = shownEpoch;
      // A late echo of one choice must not undo the next.
      const echoed = this.#travelling.indexOf(shownEpoch ?? -1);
      if (echoed >= 0) this.#travelling.splice(0, echoed + 1);
      else [this.#wanted, this.#travelling] = [shownEpoch, []];
    }
    this.#updating = true;
    try {
      update();
      const player = this.#player;
      player?.setTotal(lastEpoch);
      if (this.#wanted !== undefined && !player?.playing) player?.seekLabel(this.#wanted);
    } finally {
      this.#updating = false;
    }
  }
}
