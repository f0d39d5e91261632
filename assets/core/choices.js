// @ts-check
// Makes a view's choices for it, through the lists that a visitor would use.

const COLOURING = 'select[aria-label="Colour by"]';
/** Older links name these colourings by their former names. */
const RENAMED = new Map([
  ["Share still to go", "Relative error"],
  ["Gap between the runs", "Distance between the runs"],
  ["Step, over the first", "Relative residual"],
  ["Signal, over its peak", "Signal, scaled to its peak"],
]);

/**
 * The event does not bubble, so only the view hears it, and it is not taken for the visitor's.
 * @param {HTMLSelectElement} list
 * @param {number} index
 */
export function choose(list, index) {
  if (!list.options[index] || index === list.selectedIndex) return;
  list.selectedIndex = index;
  list.dispatchEvent(new Event("change"));
}

/** Keeps a view's "Colour by" in step with the payload's `colour`. */
export class SharedColour {
  #heard = "";
  #wanted = "";
  /** @type {string[]} sent, and not yet come back */
  #travelling = [];

  /** @param {HTMLElement} root @param {(message: {colour: string}) => void} tell */
  constructor(root, tell = () => {}) {
    this.root = root;
    root.addEventListener("change", ({ target }) => {
      if (!(target instanceof HTMLSelectElement && target.matches(COLOURING))) return;
      this.#wanted = target.selectedOptions[0].textContent;
      this.#travelling.push(this.#wanted);
      tell({ colour: this.#wanted });
    });
  }

  /**
   * Call it after each update. A name that the view does not offer waits until it does.
   * @param {?string} [colour]
   */
  follow(colour) {
    const name = colour ?? "";
    let cleared = false;
    if (name !== this.#heard) {
      this.#heard = name;
      // A late echo of one choice must not undo the next.
      const echoed = this.#travelling.indexOf(name);
      if (echoed >= 0) this.#travelling.splice(0, echoed + 1);
      else [this.#wanted, this.#travelling, cleared] = [name, [], !name];
    }
    if (name === this.#wanted) this.#travelling = [];
    const list = /** @type {?HTMLSelectElement} */ (this.root.querySelector(COLOURING));
    if (!list) return;
    const names = Array.from(list.options, (option) => option.textContent);
    choose(list, cleared ? 0 : names.indexOf(RENAMED.get(this.#wanted) ?? this.#wanted));
  }
}
