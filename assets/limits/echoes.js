// @ts-check
// Tells a choice that the link has made from Python's late answer to the view's own.

export const ANSWER_MS = 5000;

export class Echoes {
  /** @type {Map<string, number>} when each choice was last sent */
  #sent = new Map();
  #heard = "";

  /** @param {unknown} choice */
  sending(choice) {
    this.#sent.set(JSON.stringify(choice), performance.now());
  }

  /** Whether the view should follow this choice. @param {unknown} choice */
  isNews(choice) {
    const [before, now] = [this.#heard, JSON.stringify(choice)];
    this.#heard = now;
    return now !== before && performance.now() - (this.#sent.get(now) ?? -Infinity) > ANSWER_MS;
  }
}
