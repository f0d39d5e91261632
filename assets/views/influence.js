// One node's receptive field, and the nodes that sway it most.

import { el, panel } from "../core/dom.js";
import { counted, number, percent } from "../core/format.js";
import { bar } from "../inspect/bars.js";
import { FocusPlane } from "../inspect/focus.js";
import { Chart } from "../widgets/chart.js";
import { Picker } from "../widgets/picker.js";
import { Player } from "../widgets/player.js";

export default class InfluenceView {
  constructor(root, send) {
    this.plane = new FocusPlane("Influence on the graph", send);
    this.player = new Player("Layer", (position) => this.draw(Math.round(position)), { rate: 0.7 });
    this.layer = new Picker("On", (index) => this.player.seek(index));
    this.reach = el("p.gv-note");
    this.byHop = new Chart(
      "Influence by distance",
      { label: "Hops away", whole: true },
      { label: "Share", range: [0, null], format: percent },
    );
    this.strongest = el("table.gv-table");
    root.append(
      this.plane.panel([], this.player.element),
      el(
        "div.gv-stack",
        panel("Receptive field", this.layer.element, this.reach, this.byHop.element),
        panel("The most influential", [], el("div.gv-fill", this.strongest)),
      ),
    );
  }

  update(data) {
    const first = !this.data;
    this.data = data;
    this.plane.focus(data);
    this.plane.colouring.offer([data.field]);
    const names = data.layers.map((layer) => layer.name);
    this.layer.offer(names);
    const named = names.indexOf(data.layer);
    if (first) this.player.position = named < 0 ? data.layers.length - 1 : named;
    this.player.setNamedFrames(names);
  }

  draw(index) {
    const layer = this.data.layers[index];
    if (layer === this.drawn) return;
    this.drawn = layer;
    this.layer.select.selectedIndex = index;
    this.plane.colouring.paint(index);
    this.reach.textContent = this.describe(layer);
    const hops = layer.byHop.subarray(0, layer.farthest + 2);
    this.byHop.draw({
      series: [{ x: [...hops.keys()], y: hops, kind: "bars", colour: "var(--gv-accent)" }],
      x: { range: [-0.5, hops.length - 0.5] },
    });
    this.list(layer.strongest);
  }

  describe({ count, farthest, beyond }) {
    const { total, hops, limitKnown } = this.data;
    if (!count) return "No small change to any feature would have an effect here.";
    const far = beyond ? "even where no path leads" : `up to ${counted(farthest, "hop")} away`;
    const limit = hops === null ? "has no limit" : `can see ${counted(hops, "hop")}`;
    const reached = `${count.toLocaleString("en")} of ${counted(total, "node")}, ${far}.`;
    return limitKnown ? `${reached} The model ${limit}.` : reached;
  }

  list(strongest) {
    const signed = strongest.some(({ support }) => support !== null);
    const help = "Gradient × features, for the lead of the predicted class over the runner-up";
    const rows = strongest.map(({ node, label, share, support }) =>
      el(
        "tr",
        this.plane.linked(node),
        el("th", { scope: "row" }, label),
        el("td", percent(share)),
        el("td.gv-wide", bar(share / strongest[0].share)),
        signed &&
          el(
            "td",
            support ? `${support > 0 ? "for" : "against"} ${number(Math.abs(support))}` : "–",
          ),
      ),
    );
    const heads = [el("th", "Node"), el("th", "Share"), el("th")];
    this.strongest.replaceChildren(
      el("tr", heads, signed && el("th", { title: help }, "Effect on the class")),
      ...rows,
    );
    this.plane.highlightIn(this.strongest);
  }
}
