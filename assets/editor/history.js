// The drawing and its line, with its past for Undo and its future for Redo.

const MOST_STEPS = 200;

export class History {
  present = null;
  past = [];
  future = [];

  push(step) {
    if (this.present) this.past = [...this.past, this.present].slice(-MOST_STEPS);
    Object.assign(this, { present: step, future: [] });
  }

  /** Both say whether there was a step to take. */
  undo() {
    return this.#move(this.past, this.future);
  }

  redo() {
    return this.#move(this.future, this.past);
  }

  #move(from, to) {
    if (!from.length) return false;
    to.push(this.present);
    this.present = from.pop();
    return true;
  }
}
