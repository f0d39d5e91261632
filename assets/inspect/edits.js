// The controls of "What if", and the list of edits so far. The whole list is sent each time.

import { button, el, field } from "../core/dom.js";
import { number } from "../core/format.js";
import { Picker } from "../widgets/picker.js";

const ANSWER_MS = 3000;
const MOST_CHIPS = 12;

export class Edits {
  #edits = { edges: [], features: [] };
  #sentAt = -Infinity;

  constructor(plane, send) {
    Object.assign(this, { plane, send });
    this.other = new Picker("Edge to", () => {});
    const toggle = () => this.toggle(plane.node, this.others[this.other.index]);
    this.edgeRow = el("div.gv-row", this.other.element, button("Add or remove", toggle));
    this.column = field("Feature", { type: "number", min: 1, value: 1 }, () => this.#read());
    this.value = field("to", { type: "number", step: "any" }, () => {});
    const set = () => this.set(this.#column, this.value.lastChild.valueAsNumber);
    this.featureRow = el("div.gv-row", this.column, this.value, button("Set", set));
    this.chips = el("div.gv-row");
    this.made = el("div.gv-row", { role: "status" });
    this.reset = button("Undo all", () => this.#send({ edges: [], features: [] }));
    this.rows = [el("div.gv-row.gv-edits", this.edgeRow, this.featureRow, this.chips), this.made];
    for (const control of [this.edgeRow, this.featureRow, this.chips, this.reset]) {
      control.classList.add("gv-needs-python");
    }
  }

  show({ scene, node, ids, edges, features, own, refusal }) {
    const known = {
      edges: edges.map(({ ends }) => ends),
      features: features.map((edit) => [edit.node, edit.column, edit.value]),
    };
    // An answer to an earlier edit must not take back a later one.
    if (performance.now() - this.#sentAt > ANSWER_MS) this.#edits = known;
    Object.assign(this, { own, refusal });
    const count = scene.firstEdgeNode ?? scene.count;
    const repeated = new Set(scene.names).size < (scene.names?.length ?? 0);
    this.others = [...Array(count).keys()].filter((other) => other !== node);
    this.other.offer(this.others.map((n) => scene.name(n) + (repeated ? ` (${ids[n] + 1})` : "")));
    this.edgeRow.hidden = Boolean(refusal) || !own || !this.others.length;
    this.featureRow.hidden = !own;
    this.reset.hidden = !edges.length && !features.length;

    const summary = JSON.stringify([ids[node], own, edges, features, refusal]);
    if (summary === this.summary) return;
    this.summary = summary;
    this.#offerFeatures();
    this.#list(edges, features, known, scene.directed);
  }

  /** Add the edge between these drawn nodes, or remove it. */
  toggle(from, to) {
    const { ids, scene } = this.plane;
    const pair = [ids[from], ids[to]];
    const same = ([u, v]) =>
      (u === pair[0] && v === pair[1]) || (!scene.directed && u === pair[1] && v === pair[0]);
    const { edges } = this.#edits;
    this.#send({ edges: edges.some(same) ? edges.filter((e) => !same(e)) : [...edges, pair] });
  }

  set(column, value) {
    const [columns, values] = [this.column.lastChild, this.value.lastChild];
    if (!columns.reportValidity() || !values.reportValidity()) return;
    const node = this.plane.ids[this.plane.node];
    const others = this.#edits.features.filter(([n, c]) => n !== node || c !== column);
    this.#send({ features: [...others, [node, column, value]] });
  }

  get #column() {
    return this.column.lastChild.valueAsNumber - 1;
  }

  #read() {
    const value = this.own.values[this.own.columns.indexOf(this.#column)] ?? 0;
    this.value.lastChild.value = Number(value.toPrecision(4));
  }

  #offerFeatures() {
    const { own } = this;
    if (!own) return this.chips.replaceChildren(el("p.gv-note", "Click a node to edit it."));
    Object.assign(this.column.lastChild, { max: own.count, required: true });
    this.value.lastChild.required = true;
    this.#read();
    const chips = Array.from(own.columns.subarray(0, MOST_CHIPS), (column, i) => {
      const chip = button(`#${column + 1}`, () => this.set(column, 0));
      return Object.assign(chip, { title: `Now ${number(own.values[i])}` });
    });
    this.chips.replaceChildren(
      ...(chips.length ? [el("span.gv-note", "Set to 0:"), ...chips] : []),
    );
  }

  #list(edges, features, known, directed) {
    const undo = (text, kind, index) => {
      const rest = known[kind].filter((_, i) => i !== index);
      const chip = button(`${text} ✕`, () => this.#send({ [kind]: rest }));
      return Object.assign(chip, { title: "Undo this edit", ariaPressed: true });
    };
    this.made.replaceChildren(
      ...edges.map(({ removed, names }, i) =>
        undo(
          `${removed ? "Removed" : "Added"} ${names.join(directed ? " → " : " – ")}`,
          "edges",
          i,
        ),
      ),
      ...features.map(({ name, column, value }, i) =>
        undo(`${name}: #${column + 1} = ${number(value)}`, "features", i),
      ),
      el("p.gv-note", this.refusal),
    );
  }

  #send(changes) {
    this.#edits = { ...this.#edits, ...changes };
    this.#sentAt = performance.now();
    this.send({ ...this.#edits, at: Date.now() });
  }
}
