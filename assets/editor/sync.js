// Gets every edit to the server. gnnviz/session/editor.py is the other side.
// Streamlit can drop a message, so each holds the whole drawing and is repeated until answered.

import { token } from "./lines.js";

const RETRY_MS = 2000;
const LONGEST_HOLD_MS = 5000;
const UNSAVED = "gnnviz-unsaved-edits-1";

export class Sync {
  #author = token();
  #revision = 0;
  #attempt = 0;
  /** The last edit of each graph in turn, so that turning to another loses none. */
  #unsaved = [];
  #sent = 0;
  #opened = "";
  #key;
  #held = null;

  constructor(root, send) {
    Object.assign(this, { root, send });
    const hold = (event) =>
      root.isConnected ? this.#hold(event) : document.removeEventListener("click", hold, true);
    document.addEventListener("click", hold, true);
  }

  get saved() {
    return !this.#unsaved.length;
  }

  /** The edits that a reload cut off on their way to the server. */
  static leftover() {
    return stored((storage) => JSON.parse(storage.getItem(UNSAVED))) ?? [];
  }

  /** With `tidy`, the answer holds new positions. */
  save(drawing, tidy = false, line = null) {
    const waiting = !this.saved;
    if (this.#unsaved.at(-1)?.line === line) this.#unsaved.pop();
    this.#unsaved.push({ author: this.#author, revision: ++this.#revision, drawing, tidy, line });
    this.#store();
    if (!waiting) this.#transmit();
  }

  /** @returns {"answer"|"other"|"stale"} whether the sheet answers the last edit or replaces it */
  receive({ author, revision, line }) {
    // A graph that this tab edited earlier comes back under this tab's name.
    if (author !== this.#author || (this.saved && line?.key !== this.#key)) {
      const sheet = `${author} ${revision}`;
      if (sheet === this.#opened) return "stale";
      this.#opened = sheet;
      this.#settle(line);
      return "other";
    }
    this.#opened = "";
    if (this.saved || revision < this.#sent) return "stale";
    this.#unsaved = this.#unsaved.filter((edit) => edit.revision > revision);
    if (!this.saved) {
      this.#store();
      this.#transmit();
      return "stale";
    }
    this.#settle(line);
    return "answer";
  }

  #transmit() {
    clearTimeout(this.retry);
    if (!this.root.isConnected) return;
    const [edit] = this.#unsaved;
    this.#sent = edit.revision;
    this.send({ ...edit, attempt: ++this.#attempt });
    this.retry = setTimeout(() => this.#transmit(), RETRY_MS);
  }

  #settle(line) {
    clearTimeout(this.retry);
    [this.#unsaved, this.#key] = [[], line?.key];
    this.#store();
    this.#release();
  }

  #store() {
    stored((storage) => {
      storage.removeItem(UNSAVED); // so that no older edit stays if this one does not fit
      if (!this.saved) storage.setItem(UNSAVED, JSON.stringify(this.#unsaved));
    });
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

/** Storage throws when it is full, and in another site's frame. Only a hasty reload needs it. */
function stored(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}
