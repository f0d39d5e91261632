// A filter that is dragged into shape, and a signal before and after it.

import { DIVERGING, shade } from "../core/colours.js";
import { button, el, panel } from "../core/dom.js";
import { number } from "../core/format.js";
import { Plane } from "../plane/plane.js";
import { ExactAnalysis, PolynomialAnalysis } from "../spectral/analysis.js";
import { dragged, knots, response, TOP } from "../spectral/families.js";
import { FREQUENCY, stems } from "../spectral/series.js";
import { Chart } from "../widgets/chart.js";
import { Legend } from "../widgets/legend.js";
import { Picker } from "../widgets/picker.js";

const GRID = Array.from({ length: 201 }, (_, i) => (i * TOP) / 200);
const BRUSHES = { "+1": 1, "−1": -1, zero: 0 };
const HINTS = { Painted: "Tap or sweep to paint", Impulse: "Tap a node" };
const BRUSH_PIXELS = 14;
const SETTLE_MS = 250;
const ACCENT = "var(--gv-curve)";

const peak = (values) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;

export default class DesignView {
  constructor(root, send) {
    this.send = send;
    [this.before, this.after] = ["before", "after"].map((when) => new Plane(`The signal ${when}`));
    this.before.describe = (node) => [`Before: ${number(this.signal[this.data.drawn[node]])}`];
    this.after.describe = (node) => [`After: ${number(this.result[node])}`];
    this.before.tap = (x, y) => this.touch(x, y);
    this.before.drag = (x, y, event) =>
      this.data.kind in HINTS && !event.shiftKey
        ? { move: (...at) => this.touch(...at) }
        : this.before.pan(x, y);
    this.before.edits = (x, y) => this.data.kind in HINTS && this.before.nodeAt(x, y) >= 0;
    this.before.lassoButton.remove();
    this.legends = [new Legend(), new Legend()];
    this.hint = el("span.gv-note");
    this.brush = new Picker("Brush", () => {});
    this.brush.offer(Object.keys(BRUSHES));
    this.clear = button("Clear", () => this.change(this.signal.fill(0)));

    this.family = new Picker("Kind", () => this.setFamily(this.family.value));
    this.centre = this.slider("Position", 0, TOP, (centre) => ({ centre }));
    this.width = this.slider("Width", -3.2, 0.69, (log) => ({ width: Math.exp(log) }));
    this.curve = new Chart("The filter", FREQUENCY, { label: "g(λ)", range: [-0.25, 1.25] });
    this.curve.element.classList.add("gv-draggable");
    this.curve.onScrub = (x, y) => this.setFilter(dragged(this.filter, x, y, this.data.limits));
    this.spectrum = new Chart("The signal's spectrum", FREQUENCY, {
      label: "Size",
      range: [0, null],
    });
    this.exactness = el("span.gv-note");
    const brushes = [this.hint, this.brush.element, this.clear];
    const shapes = [this.family.element, this.centre, this.width];
    this.before.element.dataset.depicts = "signal";
    this.after.element.dataset.depicts = "filtered";
    this.curve.element.dataset.depicts = "filter";
    root.append(
      panel("Signal before", brushes, this.before.element, this.legends[0].element),
      panel("Signal after", [], this.after.element, this.legends[1].element),
      panel("Filter", shapes, this.curve.element),
      panel("Spectrum of the signal", this.exactness, this.spectrum.element),
    );
  }

  slider(label, min, max, change) {
    const oninput = ({ target }) =>
      this.setFilter({ ...this.filter, ...change(target.valueAsNumber) });
    return el(
      "label.gv-picker",
      label,
      el("input", { type: "range", min, max, step: 0.01, oninput }),
    );
  }

  /** The server only echoes what was done here, and late, so its signal counts when it is new. */
  update(data) {
    const fresh = data.scene !== this.data?.scene || data.signalName !== this.data.signalName;
    this.data = data;
    this.filter ??= data.filter;
    if (!fresh) return;
    for (const plane of [this.before, this.after]) {
      plane.show(data.scene);
      plane.squares = null;
    }
    this.family.offer(data.limits.families, this.filter.family);
    this.hint.textContent = HINTS[data.kind] ?? "";
    this.brush.element.hidden = this.clear.hidden = data.kind !== "Painted";
    this.exactness.textContent = data.basis
      ? ""
      : "Estimated in bands, by polynomials of order 100";
    this.signal = data.signal;
    this.unsent = {};
    this.analyse();
  }

  touch(x, y) {
    const { kind, drawn } = this.data;
    const { pixels, radius } = this.before;
    if (kind === "Impulse") {
      const node = this.before.nodeAt(x, y, BRUSH_PIXELS);
      if (node < 0) return;
      this.signal.fill(0)[drawn[node]] = 1;
      this.unsent.node = node;
    } else if (kind === "Painted") {
      drawn.forEach((place, node) => {
        const gap = Math.hypot(pixels[2 * node] - x, pixels[2 * node + 1] - y);
        if (gap < Math.max(BRUSH_PIXELS, radius + 4))
          this.signal[place] = BRUSHES[this.brush.value];
      });
    }
    this.change();
  }

  change() {
    const { kind, drawn } = this.data;
    if (kind === "Painted") this.unsent.painted = Array.from(drawn, (place) => this.signal[place]);
    this.analyse();
    this.tell();
  }

  /** A curve by hand starts as the one that was there, and is then kept. */
  setFamily(family) {
    const first = family === "By hand" && this.filter.gains.every((gain) => gain === 1);
    const gains = first ? knots(this.filter).map(response(this.filter)) : this.filter.gains;
    this.setFilter({ ...this.filter, family, gains });
  }

  setFilter(filter) {
    this.filter = filter;
    this.draw();
    this.tell();
  }

  tell() {
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.send({ ...this.unsent, filter: this.filter }), SETTLE_MS);
  }

  analyse() {
    const { basis, adjacency, drawn } = this.data;
    this.analysis = basis
      ? new ExactAnalysis(basis, this.signal)
      : new PolynomialAnalysis(adjacency, this.signal);
    const shown = Float32Array.from(drawn, (place) => this.signal[place]);
    this.limit = peak(shown);
    this.paint(0, shown, this.limit);
    this.draw();
  }

  paint(side, values, limit) {
    [this.before, this.after][side].paint(shade(values, DIVERGING, -limit, limit));
    this.legends[side].showScale("", DIVERGING, number(-limit), number(limit));
  }

  draw() {
    const { filter, analysis } = this;
    const g = response(filter);
    const filtered = analysis.filtered(g);
    this.result = this.after.values = Float32Array.from(
      this.data.drawn,
      (place) => filtered[place],
    );
    // An impulse spreads too thin to show on its own scale; other signals keep theirs.
    this.paint(1, this.result, this.data.kind === "Impulse" ? peak(this.result) / 2 : this.limit);

    const byHand = filter.family === "By hand";
    const handles = byHand
      ? knots(filter)
      : [filter.family === "Heat" ? filter.width : filter.centre];
    this.centre.hidden = byHand || filter.family === "Heat";
    this.width.hidden = byHand;
    this.centre.control.value = filter.centre;
    this.width.control.value = Math.log(filter.width);
    this.curve.draw({
      series: [
        { x: GRID, y: GRID.map(g), colour: ACCENT, width: 3 },
        { x: handles, y: handles.map(g), kind: "disc", colour: ACCENT, width: 13 },
      ],
    });
    const { frequencies, sizes } = analysis;
    const kept = sizes.map((size, i) => size * Math.abs(g(frequencies[i])));
    const width = frequencies.length > 100 ? 2 : 5;
    this.spectrum.draw({
      series: [
        stems(frequencies, sizes, { name: "Before", colour: "#b4b9c2", width }),
        stems(frequencies, kept, { name: "After", colour: ACCENT, width }),
      ],
      quiet: true,
    });
  }
}
