// Where two runs predict differently: on the graph, and as a list.

import { css, kindColour } from "../core/colours.js";
import { el, panel } from "../core/dom.js";
import { Plane } from "../plane/plane.js";
import { Colouring } from "../widgets/colouring.js";
import { key } from "../widgets/legend.js";
import { tableRow } from "../widgets/scores.js";

export default class DisagreementView {
  constructor(root, send) {
    this.send = send;
    this.plane = new Plane("Disagreements on the graph");
    this.colouring = Object.assign(new Colouring(this.plane), { colourOf: kindColour });
    this.summary = el("span");
    this.counts = el("p.gv-note");
    this.names = el("p.gv-note");
    this.table = el("table.gv-table");
    this.unlisted = el("p.gv-note");
    root.append(
      panel(this.summary, [], this.names, this.plane.element, this.colouring.legend.element),
      panel(
        "Where the runs disagree",
        [],
        this.counts,
        el("div.gv-fill", this.table, this.unlisted),
      ),
    );
  }

  update({ scene, names, field, summary, counts, rows, unlisted }) {
    this.plane.show(scene);
    this.colouring.offer([field]);
    this.colouring.paint();
    this.summary.textContent = summary;
    this.names.textContent = `A is ${names[0]}. B is ${names[1]}.`;
    this.counts.textContent = counts.map(([kind, count]) => `${kind}: ${count}.`).join(" ");
    this.unlisted.textContent = unlisted ? `And ${unlisted.toLocaleString("en")} more.` : "";
    this.table.replaceChildren(
      tableRow("th", "", ["Split", "True", "A says", "B says"]),
      ...rows.map(({ message, place, verdict, cells: [name, ...cells] }) => {
        const swatch = key("disc", el("span", name), css(kindColour(verdict)));
        return tableRow("td", el("button.gv-plain", { type: "button" }, swatch), cells, {
          "data-node": place,
          onpointerenter: () => scene.hover(place),
          onpointerleave: () => scene.hover(-1),
          onclick: () => {
            scene.select((node) => node === place);
            this.send(message);
          },
        });
      }),
    );
  }
}
