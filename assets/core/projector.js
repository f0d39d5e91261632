// @ts-check
// Lets one panel fill the screen, enlarged as a whole, and steps it with a clicker's keys.

/** @typedef {import("../widgets/player.js").Player} Player */

/** @type {Record<string, number>} */
const STEPS = { PageUp: -1, ArrowLeft: -1, ArrowUp: -1, PageDown: 1, ArrowRight: 1, ArrowDown: 1 };
/** A panel is laid out in at least this room, unless its styles set `--gv-projected-width`. */
const [WIDTH, SHAPE] = [800, 9 / 16];
const TYPING = 'textarea, select, input:not([type="range"], [type="checkbox"])';
const [ENTER, LEAVE] = ["Fill the screen", "Leave the full screen (Esc)"];

/** @type {?Projection} */
let current = null;

/** @param {HTMLElement} root a view */
export function offerProjector(root) {
  root.addEventListener("gv-project", ({ target }) => {
    const panel = /** @type {HTMLElement} */ (target).closest(".gv-panel");
    if (current) current.end();
    else if (panel instanceof HTMLElement) current = new Projection(root, panel);
  });
}

/** The panel stays where it is in the document, so its view goes on drawing in it. */
class Projection {
  #listeners = new AbortController();
  /** @type {?{player: Element, place: Comment}} one that belongs to another panel */
  #borrowed = null;

  /** @param {HTMLElement} root @param {HTMLElement} panel */
  constructor(root, panel) {
    this.root = root;
    this.panel = panel;
    this.index = this.#panels.indexOf(panel);
    const options = { signal: this.#listeners.signal, capture: true };
    addEventListener("keydown", (event) => this.#key(event), options);
    addEventListener("resize", () => this.#enlarge(), options);
    // In the full screen, the browser keeps Esc to itself.
    addEventListener("fullscreenchange", () => document.fullscreenElement || this.end(), options);
    this.changes = new MutationObserver(() => this.#follow());
    this.changes.observe(document.body, { childList: true, subtree: true });
    this.#raise();
    // Where a browser refuses, as on an iPhone, the panel fills the window.
    document.documentElement.requestFullscreen?.().catch(() => {});
  }

  end() {
    current = null;
    this.#listeners.abort();
    this.changes.disconnect();
    this.#lower();
    this.#button?.focus({ preventScroll: true });
    if (document.fullscreenElement) document.exitFullscreen();
  }

  get #panels() {
    return /** @type {HTMLElement[]} */ ([...this.root.querySelectorAll(".gv-panel")]);
  }

  /** @returns {?HTMLElement} */
  get #button() {
    return this.panel.querySelector(":scope > header > .gv-project");
  }

  #raise() {
    const { panel } = this;
    panel.classList.add("gv-projected");
    Object.assign(panel, { popover: "manual", tabIndex: -1 });
    this.#enlarge();
    panel.showPopover();
    panel.focus();
    Object.assign(this.#button ?? {}, { title: LEAVE, ariaLabel: LEAVE });
    const player = !panel.querySelector(".gv-player") && this.root.querySelector(".gv-player");
    if (player) {
      this.#borrowed = { player, place: new Comment() };
      player.replaceWith(this.#borrowed.place);
      panel.append(player);
    }
  }

  #lower() {
    const { panel } = this;
    this.#borrowed?.place.replaceWith(this.#borrowed.player);
    this.#borrowed = null;
    panel.classList.remove("gv-projected");
    panel.style.removeProperty("--gv-zoom");
    for (const name of ["popover", "tabindex"]) panel.removeAttribute(name);
    Object.assign(this.#button ?? {}, { title: ENTER, ariaLabel: ENTER });
  }

  #enlarge() {
    const asked = getComputedStyle(this.panel).getPropertyValue("--gv-projected-width");
    const zoom = Math.min(innerWidth, innerHeight / SHAPE) / (Number(asked) || WIDTH);
    this.panel.style.setProperty("--gv-zoom", String(Math.max(1, zoom)));
  }

  /** Some views make their panels anew when their data changes. */
  #follow() {
    if (this.panel.matches(":popover-open")) return;
    const next = this.root.isConnected && this.#panels[this.index];
    if (!next) return this.end();
    this.#lower();
    this.panel = next;
    this.#raise();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const { key } = event;
    const target = /** @type {Element} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (this.panel.querySelector(":popover-open")) return;
    if (key !== "Escape" && !key.startsWith("Page") && target.matches(TYPING)) return;
    const toggles = key === " " && !target.matches("button, input");
    // Keys that this module's listeners send to other controls are theirs.
    if (!event.isTrusted || !(key === "Escape" || key in STEPS || toggles)) return;
    event.preventDefault();
    event.stopPropagation();
    if (key === "Escape") return this.end();
    const element = /** @type {?(Element & {player: Player})} */ (
      this.panel.querySelector(".gv-player:not([hidden])")
    );
    // Without a player, the app's toolbar goes through the epochs: see page.js.
    if (!element) dispatchEvent(new CustomEvent("gv-clicker", { detail: STEPS[key] ?? 0 }));
    else if (toggles) element.player.playOrPause();
    else element.player.step(STEPS[key]);
  }
}
