// Play, pause, step, scrub and speed for a run of frames.

import { el, iconButton, wantsLessMotion } from "../core/dom.js";
import { nearest } from "../core/payload.js";
import { Picker } from "./picker.js";

const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M8 5v14M16 5v14",
  back: "M6 6v12M18 6l-8 6 8 6z",
  forward: "M18 6v12M6 6l8 6-8 6z",
};
const SPEEDS = { "¼×": 0.25, "½×": 0.5, "1×": 1, "2×": 2, "4×": 4 };
const REST_SECONDS = 1.2;

export class Player {
  /** Runs from 0 to the last frame's index, through the fractions between frames. */
  position = 0;
  playing = false;
  /** Whether more frames are to come, so that it waits at the last one. */
  growing = false;
  #labels = [0];
  #names = [];
  #total;
  #rested = 0;
  #ticket = 0;

  /**
   * @param {string} unit what a frame is, such as "Iteration"
   * @param {(position: number) => void} draw
   * @param {{rate?: number, seconds?: number}} pace at least `rate` frames a second,
   *   and faster if the whole would otherwise take more than `seconds`
   */
  constructor(unit, draw, { rate = 3, seconds = 10 } = {}) {
    Object.assign(this, { unit, draw, rate, seconds });
    this.toggle = iconButton("Play", ICONS.play, () => this.playOrPause());
    const oninput = () => this.seek(Math.round(this.slider.valueAsNumber));
    this.slider = el("input", { type: "range", min: 0, step: 1, "aria-label": unit, oninput });
    this.readout = el("output", { "aria-live": "off" });
    this.speed = new Picker("Speed", () => {});
    this.speed.offer(Object.keys(SPEEDS), "1×");
    this.element = el(
      "div.gv-player",
      iconButton("Previous frame", ICONS.back, () => this.step(-1)),
      this.toggle,
      iconButton("Next frame", ICONS.forward, () => this.step(1)),
      this.slider,
      this.readout,
      this.speed.element,
    );
    this.element.player = this;
  }

  get last() {
    return this.#labels.length - 1;
  }

  get framesASecond() {
    return Math.max(this.rate, this.last / this.seconds) * SPEEDS[this.speed.value];
  }

  /** The number that the nearest frame goes by. */
  get label() {
    return this.#labels[Math.round(this.position)];
  }

  /**
   * Draws the same frame as before, wherever it now stands. If it is gone, the position is kept.
   * @param {ArrayLike<number|string>} labels each frame's number or name
   * @param {ArrayLike<number|string>} names what tells frames apart, if the labels only count them
   */
  setFrames(labels, names = labels) {
    const index = Math.round(this.position);
    const name = this.#names[index];
    const found = names[index] === name ? -1 : Array.from(names).indexOf(name);
    [this.#labels, this.#names] = [labels, names];
    this.slider.max = this.last;
    this.#go(found < 0 ? this.position : found);
  }

  /** Frames that are counted from 1, and known by these names. */
  setNamedFrames(names) {
    const numbers = names.map((_, index) => index + 1);
    this.setFrames(numbers, names);
  }

  /** Play from the start; or, for someone who has asked for less motion, show the end. */
  autoplay() {
    if (wantsLessMotion()) return this.seek(this.last);
    this.#go(0);
    this.play(true);
  }

  seek(position) {
    this.play(false);
    this.#go(position);
    this.element.dispatchEvent(new Event("gv-rest", { bubbles: true }));
  }

  step(by) {
    this.seek(Math.round(this.position) + by);
  }

  playOrPause() {
    if (this.playing) this.step(0);
    else this.play(true);
  }

  /** @param {number} [total] the number that frames count towards, if it is not the last one's */
  setTotal(total) {
    this.#total = total;
    this.#read();
  }

  /** Go to the frame whose number is nearest to `label`. */
  seekLabel(label) {
    this.seek(nearest(this.#labels, label));
  }

  play(playing) {
    if (playing === this.playing) return;
    this.playing = playing;
    const label = playing ? "Pause the animation" : "Play";
    Object.assign(this.toggle, { title: label, ariaLabel: label });
    this.toggle.querySelector("path").setAttribute("d", playing ? ICONS.pause : ICONS.play);
    const ticket = ++this.#ticket;
    if (!playing) return this.#go(Math.round(this.position));
    this.#rested = REST_SECONDS;
    let before = null;
    const tick = (now) => {
      if (ticket !== this.#ticket || !this.element.isConnected) return;
      this.#advance(Math.min(0.1, (now - (before ?? now)) / 1000));
      before = now;
      requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
  }

  #advance(seconds) {
    if (this.position < this.last) {
      this.#rested = 0;
      return this.#go(this.position + seconds * this.framesASecond);
    }
    this.#rested += seconds;
    if (this.#rested >= REST_SECONDS && this.last > 0 && !this.growing) this.#go(0);
  }

  #go(position) {
    this.position = Math.max(0, Math.min(this.last, position));
    this.slider.value = Math.round(this.position);
    this.#read();
    this.draw(this.position);
  }

  #read() {
    const { unit, label } = this;
    const total = this.#total ?? this.#labels[this.last];
    const text = typeof label === "string" ? label : `${unit} ${label} of ${total}`;
    if (text !== this.readout.value) this.readout.value = text;
  }
}
