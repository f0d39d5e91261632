// Gets every edit to the server. gnnviz/session/editor.py is the other side.
// Streamlit can drop a message, so each holds the whole drawing and is repeated until answered.

const RETRY_MS = 2000;
const LONGEST_HOLD_MS = 5000;
const UNSAVED = "gnnviz-unsaved-drawing";

export class Sync {
  #author = crypto.getRandomValues(new Uint32Array(3)).join("-");
  #revision = 0;
  #attempt = 0;
  #unsaved = null;
  #sent = 0;
  #opened = "";
  #held = null;

  constructor(root, send) {
    Object.assign(this, { root, send });
    const hold = (event) =>
      root.isConnected ? this.#hold(event) : document.removeEventListener("click", hold, true);
    document.addEventListener("click", hold, true);
  }

  get saved() {
    return !this.#unsaved;
  }

  /** The drawing that a reload cut off on its way to the server, if any. */
  static leftover() {
    return JSON.parse(sessionStorage.getItem(UNSAVED));
  }

  /** With `tidy`, the answer holds new positions. */
  save(drawing, tidy = false) {
    const waiting = !this.saved;
    this.#unsaved = { author: this.#author, revision: ++this.#revision, drawing, tidy };
    sessionStorage.setItem(UNSAVED, JSON.stringify(drawing));
    if (!waiting) this.#transmit();
  }

  /** @returns {"answer"|"other"|"stale"} whether the sheet answers the last edit or replaces it */
  receive({ author, revision }) {
    if (author !== this.#author) {
      const sheet = `${author} ${revision}`;
      if (sheet === this.#opened) return "stale";
      this.#opened = sheet;
      this.#settle();
      return "other";
    }
    this.#opened = "";
    if (this.saved || revision < this.#sent) return "stale";
    if (revision < this.#revision) {
      this.#transmit();
      return "stale";
    }
    this.#settle();
    return "answer";
  }

  #transmit() {
    clearTimeout(this.retry);
    if (!this.root.isConnected) return;
    this.#sent = this.#revision;
    this.send({ ...this.#unsaved, attempt: ++this.#attempt });
    this.retry = setTimeout(() => this.#transmit(), RETRY_MS);
  }

  #settle() {
    clearTimeout(this.retry);
    sessionStorage.removeItem(UNSAVED);
    this.#unsaved = null;
    this.#release();
  }

  /** A change of page would overtake the last edit, so a link waits for it. */
  #hold(event) {
    const link = event.target.closest?.("a[href]:not([download])");
    if (this.saved || !link || !event.isTrusted) return;
    event.preventDefault();
    event.stopPropagation();
    this.#held = link;
    setTimeout(() => this.#release(), LONGEST_HOLD_MS);
  }

  #release() {
    this.#held?.click();
    this.#held = null;
  }
}
