// @ts-check
// A place on a page in which recordings are played.

import { button, el } from "../core/dom.js";
import { Playback } from "../export/playback.js";
import { setWords } from "../glossary/terms.js";
import { all, one, say } from "./page.js";
import { LOST, load } from "./recordings.js";

export class Picture {
  root = el("div.gv-view");
  playback = new Playback(this.root, say);
  #turn = 0;

  /** @param {HTMLElement} place it is busy until a recording is drawn */
  constructor(place) {
    this.place = place;
    if (place.closest(".site-embedded")) this.root.classList.add("gv-standalone");
    place.replaceChildren(this.root);
    place.addEventListener("wheel", letThePageScroll, { capture: true, passive: true });
  }

  /**
   * @param {import("./recordings.js").Recording} recording
   * @param {(words: import("./recordings.js").Words) => void} write
   */
  async show(recording, write = () => {}) {
    const [turn, { place, root }] = [++this.#turn, this];
    place.ariaBusy = "true";
    try {
      const found = await load(recording);
      if (turn !== this.#turn) return;
      one(":scope > [role=alert]", place)?.remove();
      root.hidden = false;
      write(found.words);
      root.dataset.view = recording.view;
      this.fit();
      await this.playback.show(found.View, found.recorded); // it fetches a clicked node's values
      if (root.matches(".gv-standalone")) keepPlayer(root);
    } catch (error) {
      if (error !== LOST) reportError(error);
      if (turn !== this.#turn) return;
      one(":scope > [role=alert]", place)?.remove();
      // The old picture goes too, since it is not of what the controls say.
      root.hidden = true;
      const retry = button("Try again", () => location.reload());
      place.append(el("p", { role: "alert" }, "The picture did not arrive. ", retry));
    }
    if (turn === this.#turn) place.ariaBusy = "false";
  }

  /** Tells the view how much of the screen is taken by what stands above it. */
  fit() {
    const above = this.root.getBoundingClientRect().top + scrollY;
    this.root.style.setProperty("--gv-above", `${Math.ceil(above)}px`);
  }

  get panelTitles() {
    return all(".gv-panel", this.root).map((panel) => one("h3", panel)?.textContent ?? "");
  }
}

/** In a longer page, the wheel zooms only a graph that was clicked. @param {WheelEvent} event */
function letThePageScroll(event) {
  const longer = window !== top || document.documentElement.scrollHeight > innerHeight;
  const chosen = /** @type {Element} */ (event.target).closest("canvas:focus, .gv-projected");
  if (longer && !chosen && !event.ctrlKey) event.stopPropagation();
}

/** A panel that is embedded alone takes the player that moves it. @param {HTMLElement} root */
function keepPlayer(root) {
  const shown = all(".gv-panel:not(.gv-left-out)", root);
  if (!shown.some((panel) => one(".gv-player", panel)))
    shown[0]?.append(one(".gv-left-out .gv-player", root) ?? "");
}

/**
 * Fills the places that a template has for a recording's words.
 * @param {import("./recordings.js").Words} words @param {ParentNode} within
 */
export function writeWords({ caption, summary, latex, equation }, within = document) {
  for (const each of all("[data-words=caption]", within)) setWords(each, caption);
  for (const each of all("[data-words=summary]", within)) setWords(each, summary);
  for (const each of all("[data-words=equation]", within)) {
    if (each.ariaLabel === latex) continue;
    // Outlines from the typesetter, and never an author's text.
    Object.assign(each, { ariaLabel: latex, innerHTML: equation, hidden: !latex });
  }
}
