// Each layer's filters over the epochs, above the spectrum, and one filter's impulse response.

import { css, SEQUENTIAL, seriesColour } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { number } from "../core/format.js";
import { between, nearest, row } from "../core/payload.js";
import { backdrop, FREQUENCY } from "../spectral/series.js";
import { SourcePlane } from "../spectral/source.js";
import { Chart } from "../widgets/chart.js";
import { UNIT_CIRCLE } from "../widgets/eigenvalues.js";
import { Legend } from "../widgets/legend.js";
import { Picker } from "../widgets/picker.js";
import { Player } from "../widgets/player.js";

export default class ResponsesView {
  constructor(root, send) {
    this.send = send;
    this.charts = [];
    this.layers = el("div.gv-tiles");
    this.player = new Player("Epoch", (position) => this.draw(position), { rate: 6, seconds: 7 });
    [this.subtitle, this.note] = [el("span.gv-note"), el("p.gv-note")];
    this.many = new Picker("Show", () => this.arrange());
    this.many.offer(["One filter", "The strongest of each layer"]);
    this.plane = new SourcePlane("The impulse response", send);
    this.pair = new Picker("Filter", (index) => send({ pair: this.choices[index] }));
    this.circle = new Chart(
      "The eigenvalues on the unit circle",
      { label: "Real part of (hλ − i)/(hλ + i)" },
      { label: "Imaginary part" },
    );
    this.zoom = el("span");
    const scale = new Legend();
    scale.showScale("λ", SEQUENTIAL, "0", "2");
    this.circlePanel = panel(this.zoom, scale.element, this.circle.element);
    const impulse = [this.plane.element, this.plane.colouring.legend.element];
    const above = [this.subtitle, this.many.element];
    root.append(
      panel("Filter responses", above, this.layers, this.player.element, this.note),
      el("div.gv-stack", panel("Impulse response", this.pair.element, impulse), this.circlePanel),
    );
  }

  update(data) {
    const before = this.data;
    this.data = data;
    if (String(data.layers.map(({ name }) => name)) !== this.names) this.makeCharts();
    this.subtitle.textContent = data.overlay
      ? "Each model's root mean square over its channels, scaled to a peak of 1"
      : "";
    this.many.element.hidden = Boolean(data.overlay);
    this.note.textContent = data.note.trim();
    this.plane.showSource(data.scene, data.node);
    this.plane.colouring.offer([data.impulse]);
    this.choices = data.layers.flatMap(({ pairs }, layer) =>
      pairs.map((_, curve) => [layer, curve]),
    );
    const title = ([layer, curve]) => {
      const { name, pairs } = data.layers[layer];
      return `${name}, ${pairs[curve].map((channel) => channel + 1).join(" → ")}`;
    };
    this.pair.offer(this.choices.map(title));
    this.pair.select.value = title(data.pair);
    this.circlePanel.hidden = !data.circle;
    this.player.setFrames(data.epochs);
    this.arrange();
    const moved = before?.epochs.at(-1) !== data.epochs.at(-1) || before?.live;
    if (!before && data.epochs.length > 1) this.player.autoplay();
    else if (moved) this.player.seek(this.player.last);
  }

  get single() {
    return !this.data.overlay && this.many.index === 0;
  }

  arrange() {
    const shown = this.charts.filter((_, layer) => !this.single || layer === this.data.pair[0]);
    const [wanted, now] = [shown.map((chart) => chart.element), this.layers.children];
    if (wanted.length !== now.length || wanted[0] !== now[0])
      this.layers.replaceChildren(...wanted);
    this.draw(this.player.position);
  }

  makeCharts() {
    const { layers } = this.data;
    this.names = String(layers.map(({ name }) => name));
    this.charts = layers.map(({ name }, layer) => {
      const chart = new Chart(`Filter responses of ${name}`, FREQUENCY, { label: `${name}: g(λ)` });
      chart.onScrub = (x, y, event) => event.type === "pointerdown" && this.pick(layer, x, y);
      return chart;
    });
  }

  pick(layer, at, height) {
    if (this.single) return;
    const { x, curves, pairs } = this.data.layers[layer];
    const [now, index] = [between(curves, this.player.position), nearest(x, at)];
    const heights = pairs.map((_, curve) => now[curve * x.length + index]);
    this.send({ pair: [layer, nearest(heights, height)] });
  }

  draw(position) {
    const { layers, overlay, density, axis, circle } = this.data;
    layers.forEach((layer, i) => {
      const range = overlay ? [0, 1.05] : [-1.05 * layer.limit, 1.05 * layer.limit];
      const curves = overlay ? this.overlaid(i) : this.own(i, position);
      const x = { label: overlay ? "Eigenvalue λ of each model's operator" : axis };
      const series = [...backdrop(density, range), ...curves];
      const marks = overlay
        ? []
        : [{ y: 0, label: this.single ? "g = 0 removes a frequency" : "" }];
      this.charts[i].draw({ series, marks, x, y: { range } });
    });
    this.plane.colouring.paint(position);
    if (!circle) return;
    const points = between(circle.points, position);
    const dot = (eigenvalue, i) => ({
      x: [points[2 * i]],
      y: [points[2 * i + 1]],
      colour: css(SEQUENTIAL[Math.round(127.5 * eigenvalue)]),
      width: 8,
    });
    this.circle.draw({
      series: [UNIT_CIRCLE, ...Array.from(circle.eigenvalues, dot)],
      square: 1.15,
    });
    this.zoom.textContent = `Zoom h = ${number(between(circle.zooms, position)[0])}`;
  }

  own(layer, position) {
    const { x, dotted, curves, ideal, gain, pairs } = this.data.layers[layer];
    const chosen = (curve) => String([layer, curve]) === String(this.data.pair);
    const drawn = [...pairs.keys()].filter((curve) => chosen(curve) || !this.single);
    const lines = (frames, look) => {
      const now = between(frames, position);
      return drawn.map((curve) => ({
        x,
        y: now.subarray(curve * x.length, (curve + 1) * x.length),
        colour: seriesColour(chosen(curve) ? 0 : 3),
        ...look(curve),
      }));
    };
    const kind = dotted ? "disc" : "line";
    const width = (curve) => (dotted ? 3.5 : 1.3) + 2.5 * chosen(curve);
    const exact = (curve) => ({
      name: curve === drawn[0] ? "With exact solves" : "",
      kind: "dashed",
      width: 1,
    });
    const other = drawn.find((curve) => !chosen(curve));
    const name = (curve) => {
      const [from, to] = pairs[curve];
      if (chosen(curve) && !this.single) return `Channel ${from + 1} → ${to + 1}`;
      if (chosen(curve)) return `The filter from channel ${from + 1} to channel ${to + 1}`;
      return curve === other ? "Others" : "";
    };
    const filters = [
      ...lines(curves, (curve) => ({
        name: name(curve),
        kind,
        depicts: "filter weights",
        width: width(curve),
      })),
      ...(ideal ? lines(ideal, exact) : []),
    ];
    if (this.single) return filters;
    return [
      ...filters,
      {
        name: "Root mean square of all pairs",
        x,
        y: between(gain, position),
        kind: dotted ? kind : "dashed",
        width: dotted ? 3 : 2,
      },
    ];
  }

  /** Each run at its recorded epoch nearest to the one shown. */
  overlaid(layer) {
    const ended = this.player.position === this.player.last;
    return this.data.overlay.flatMap(({ name, epochs, layers }, index) => {
      if (!layers[layer]) return [];
      const { x, dotted, gain } = layers[layer];
      const y = row(gain, ended ? epochs.length - 1 : nearest(epochs, this.player.label));
      const peak = Math.max(...y) || 1;
      const look = { kind: dotted ? "disc" : "line", colour: seriesColour(index) };
      return [{ name, x, y: y.map((value) => value / peak), ...look }];
    });
  }
}
