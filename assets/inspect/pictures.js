// Draws the pictures of gnnviz/models/parts/pictures.py that do not lie on the graph.

import { DIVERGING, NEUTRAL, SEQUENTIAL, seriesColour, shade } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { number } from "../core/format.js";
import { Chart } from "../widgets/chart.js";
import { HeatMap } from "../widgets/heatmap.js";
import { Legend } from "../widgets/legend.js";
import { Tree } from "./tree.js";

class Plot {
  constructor(_, { title, x, y }) {
    this.chart = new Chart(title, { label: x, whole: x === "Entry" }, { label: y });
    this.element = this.chart.element;
  }

  show({ series }) {
    const drawn = series.map(({ points, hue, ...look }) => ({
      ...look,
      x: points.filter((_, i) => i % 2 === 0),
      y: points.filter((_, i) => i % 2 === 1),
      colour: hue === undefined ? undefined : seriesColour(hue),
    }));
    const bars = drawn.find(({ kind }) => kind === "bars");
    const axes = bars && { x: { range: [0.5, bars.x.length + 0.5] }, y: { range: [0, null] } };
    this.chart.draw({ series: drawn, quiet: true, ...axes });
  }
}

class Heat {
  legend = new Legend();

  constructor(plane, { title, x, y, nodes }) {
    const ticks = nodes ? { ticks: 0 } : { whole: true };
    this.map = new HeatMap(title, { label: x, ...ticks }, { label: y, ...ticks });
    this.map.onPoint = (column, row) => this.#point(plane, Math.round(column), Math.round(row));
    this.element = el("div.gv-chart", this.map.element, this.legend.element);
    this.element.classList.toggle("gv-matrix", Boolean(nodes));
  }

  /** The first row is drawn at the top, as in a matrix. */
  show(picture) {
    this.picture = picture;
    const { values, nodes } = picture;
    const [rows, columns] = values.shape;
    const most = values.reduce((size, value) => Math.max(size, Math.abs(value)), 0);
    const signed = values.some((value) => value < 0);
    const [palette, low] = signed ? [DIVERGING, -most] : [SEQUENTIAL, 0];
    const blank = NEUTRAL & 0x30ffffff;
    const colours = shade(values, palette, low, most).map((c, i) => (values[i] ? c : blank));
    // The axis can only rise, so a numbered one gets its first row at the bottom.
    const ordered = colours.map((colour, i) =>
      nodes ? colour : colours[(rows - 1 - Math.floor(i / columns)) * columns + (i % columns)],
    );
    this.map.show(ordered, [...Array(columns).keys()], [-0.5, rows - 0.5]);
    this.legend.showScale("", palette, number(low), number(most));
  }

  #point(plane, column, height) {
    const { values, nodes, labels, x, y } = this.picture;
    const [rows, columns] = values.shape;
    const row = nodes ? rows - 1 - height : height;
    const inside = row >= 0 && row < rows && column < columns;
    if (nodes) plane.scene.hover(inside ? nodes[row] : -1);
    if (!inside) return [];
    const place = nodes ? `${labels[row]} and ${labels[column]}` : `${y} ${row}; ${x}: ${column}`;
    return [number(values[row * columns + column]), place];
  }
}

const KINDS = { Plot, Heat, Tree };

/** A panel for each picture, after any that `element` already holds. */
export class Pictures {
  #shown = [];

  constructor(plane, element) {
    Object.assign(this, { plane, element });
  }

  show(pictures) {
    const titles = (list) => JSON.stringify(list.map(({ title }) => title));
    if (titles(pictures) !== titles(this.#shown)) {
      for (const { card } of this.#shown) card.remove();
      this.#shown = pictures.map((picture) => {
        const [drawer, note] = [new KINDS[picture.kind](this.plane, picture), el("p.gv-note")];
        const card = panel(picture.title, [], drawer.element, note);
        return { title: picture.title, drawer, note, card: this.element.appendChild(card) };
      });
    }
    for (const [i, { drawer, note }] of this.#shown.entries()) {
      note.textContent = pictures[i].note;
      drawer.show(pictures[i]);
    }
  }
}
