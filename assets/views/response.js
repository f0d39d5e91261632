// @ts-check
// A network's measured gain and leak over the eigenvalues, by layer and epoch.

import { seriesColour } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { percent } from "../core/format.js";
import { between } from "../core/payload.js";
import { setWords } from "../glossary/terms.js";
import { backdrop, FREQUENCY } from "../spectral/series.js";
import { Chart, EPOCH } from "../widgets/chart.js";
import { Picker } from "../widgets/picker.js";
import { Player } from "../widgets/player.js";

/**
 * @typedef {{gain: Float32Array, leak: Float32Array, leaked: Float32Array, verdicts: string[]}} Curves
 * @typedef {{name: string, axis: string, eigenvalues: Float32Array, density: Float32Array,
 *   layers: Curves[]}} Laplacian
 * @typedef {{epochs: Int32Array, layers: string[], laplacians: Laplacian[], best: number,
 *   exact: boolean, note: string, status: string}} Data
 * @typedef {import("../widgets/chart.js").Series} Series
 */

const [GAIN, LEAK] = ["var(--gv-accent)", "var(--gv-bad)"];

export default class ResponseView {
  /** @type {Data | undefined} */
  data;

  /** @param {HTMLElement} root */
  constructor(root) {
    const redraw = () => this.draw(this.player.position);
    /** @type {Player} */
    this.player = new Player("Epoch", (position) => this.draw(position), { rate: 1.5 });
    this.layer = new Picker("Layer", redraw);
    this.laplacian = new Picker("Laplacian", redraw);
    this.response = new Chart("The measured response", FREQUENCY, {
      label: "Change out ÷ change in",
    });
    this.shapes = new Chart("The gain of each layer", FREQUENCY, {
      label: "Gain ÷ its peak",
      range: [0, 1.05],
    });
    this.leaked = new Chart("The leaked energy by epoch", EPOCH, {
      label: "Share of the energy",
      range: [0, 1],
      format: percent,
    });
    this.leaked.onScrub = (/** @type {number} */ epoch) => this.player.seekLabel(epoch);
    this.verdict = el("p.gv-verdict");
    this.note = el("p.gv-note");
    this.status = el("p.gv-note.gv-needs-python", { role: "status" });
    const below = [this.player.element, this.note, this.status];
    const pickers = [this.layer.element, this.laplacian.element];
    root.append(
      panel("Response", pickers, this.verdict, this.response.element, below),
      el(
        "div.gv-stack",
        panel("Layer by layer", [], this.shapes.element),
        panel("Leaked energy", [], this.leaked.element),
      ),
    );
  }

  /** @param {Data} data */
  update(data) {
    const before = this.data;
    const names = data.laplacians.map(({ name }) => name);
    // The least leaky one is followed, unless the visitor has chosen another.
    const following = !before || this.laplacian.index === before.best;
    const atEnd = this.player.position === this.player.last;
    this.data = data;
    this.layer.offer(data.layers, data.layers.at(-1));
    this.laplacian.offer(names);
    if (following) this.laplacian.select.selectedIndex = data.best;
    setWords(this.note, data.note);
    this.status.textContent = data.status;
    this.player.setFrames(data.epochs);
    if (!before || atEnd || before.epochs.at(-1) !== data.epochs.at(-1)) {
      this.player.seek(this.player.last);
    }
  }

  /** @param {number} position */
  draw(position) {
    if (!this.data) return;
    const { epochs, layers, laplacians, exact } = this.data;
    const { axis, eigenvalues: x, density, layers: curves } = laplacians[this.laplacian.index];
    const { gain, leak, verdicts } = curves[this.layer.index];
    const range = [0, 1.05 * Math.max(...gain, ...leak) || 1];
    /** @type {(name: string, frames: Float32Array, colour: string, kind: Series["kind"]) => Series[]} */
    const traced = (name, frames, colour, kind) => {
      const y = between(frames, position);
      return [
        {
          name,
          x,
          y,
          colour,
          kind,
          depicts: frames === leak ? "leak" : "filter",
          width: exact ? 1.5 : 2.5,
        },
        { x, y, colour, kind: "disc", width: exact ? 6 : 4 },
      ];
    };
    plot(this.response, { x: { label: axis }, y: { range } }, [
      ...backdrop(density, /** @type {[number, number]} */ (range)),
      ...traced("Gain: stays at its frequency", gain, GAIN, "line"),
      ...traced("Leak: goes to others", leak, LEAK, "dashed"),
    ]);
    setWords(this.verdict, verdicts[Math.round(position)]);

    const byLayer = layers.map((name, layer) => ({
      name,
      colour: layer === layers.length - 1 ? "currentColor" : seriesColour(layer),
      width: layer === this.layer.index ? 3 : 1.5,
    }));
    const shapes = byLayer.map((look, layer) => {
      /** @type {Float32Array} */
      const y = between(curves[layer].gain, position);
      const peak = Math.max(...y) || 1;
      return { ...look, x, y: y.map((value) => value / peak) };
    });
    plot(this.shapes, { x: { label: axis } }, shapes);
    const shares = byLayer.map((look, layer) => ({ ...look, x: epochs, y: curves[layer].leaked }));
    plot(this.leaked, {}, shares);
    this.leaked.cursor(this.player.label);
  }
}

/** @param {Chart} chart @param {object} axes @param {Series[]} series */
function plot(chart, axes, series) {
  chart.draw({ ...axes, series });
}
