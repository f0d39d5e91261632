// The small form that opens beside a tapped node or edge or, if it has no room, below the drawing.

import { button, el, field } from "../core/dom.js";
import { Picker } from "../widgets/picker.js";
import { erase } from "./board.js";
import * as edits from "./edits.js";

const GAP = 22;

function select(label, options, index, changed) {
  const picker = new Picker(label, changed);
  picker.offer(options);
  picker.select.selectedIndex = index;
  return picker.element;
}

export class Card {
  element = el("div.gv-card", { hidden: "", role: "dialog" });

  constructor(editor) {
    this.editor = editor;
    this.element.addEventListener("keydown", ({ key, target }) => {
      if (key === "Escape" || (key === "Enter" && target.tagName === "INPUT")) {
        if (key === "Escape" && target.tagName === "INPUT") target.value = target.defaultValue;
        editor.board.canvas.focus();
        editor.choose(null);
      }
    });
  }

  close() {
    // What was being typed takes effect now, while the item is still the one that it was meant for.
    if (this.element.contains(document.activeElement)) document.activeElement.blur();
    this.element.hidden = true;
  }

  /** `typing` puts the cursor in the first field, which on a touch screen would raise a keyboard. */
  open(item, [x, y], typing) {
    const { element, editor } = this;
    const remove = button("Delete", () => {
      editor.choose(null);
      editor.commit((drawing) => erase(drawing, item));
    });
    const isNode = item.node !== undefined;
    element.ariaLabel = isNode ? "Node" : "Edge";
    element.replaceChildren(...(isNode ? this.#node(item.node) : this.#edge(item.edge)), remove);
    element.hidden = false;
    const { clientWidth, clientHeight } = element.parentElement;
    const { offsetWidth: width, offsetHeight: height } = element;
    // Never over what was tapped, where it would take the next tap.
    const left = [x + GAP, x - GAP - width].find((at) => at >= 0 && at + width <= clientWidth);
    const top = Math.max(0, Math.min(y - 20, clientHeight - height));
    element.style.left = `${left ?? Math.max(0, (clientWidth - width) / 2)}px`;
    element.style.top = `${left === undefined ? clientHeight + GAP / 2 : top}px`;
    element.scrollIntoView({ block: "nearest" });
    if (typing) element.querySelector("input").select();
  }

  #node(index) {
    const { drawing, limits } = this.editor;
    const { name, target, mark, signal } = drawing.nodes[index];
    const edit = (change) => (value) => this.editor.commit((now) => change(now, index, value));
    const set = (key) => edit((now, _, value) => edits.changeNode(now, index, { [key]: value }));
    const classes = ["None", ...drawing.classes, "New class"];
    const others = ["…", ...drawing.nodes.map((node) => node.name)];
    const toggleEdge = edit((now, _, other) => {
      const edge = edits.findEdge(now, index, other);
      return edge < 0 ? edits.addEdge(now, index, other) : edits.removeEdge(now, edge);
    });
    const link = select("Add or remove edge", others, 0, (choice) => {
      if (choice) toggleEdge(choice - 1);
      link.querySelector("select").selectedIndex = 0;
    });
    link.title = "Adds or removes the edge to a node. Choose this node for a self-loop.";
    return [
      field("Name", { value: name, maxlength: limits.name }, edit(edits.renameNode)),
      select("Class", classes, target + 1, (choice) => edit(edits.paintClass)(choice - 1)),
      select("Split", edits.MARKS, mark, set("mark")),
      field("Signal", { type: "number", step: "any", value: signal }, (value) =>
        set("signal")(Number.isFinite(value) ? value : 0),
      ),
      link,
    ];
  }

  #edge(index) {
    const { editor } = this;
    const ends = el("b");
    const name = () => {
      const { nodes, edges, directed } = editor.drawing;
      const [from, to] = edges[index];
      ends.textContent = `${nodes[from].name} ${directed ? "→" : "–"} ${nodes[to].name}`;
    };
    name();
    const value = editor.drawing.edges[index][2];
    const weight = field("Weight", { type: "number", step: "any", value }, (typed) =>
      editor.commit((drawing) => edits.setWeight(drawing, index, typed)),
    );
    const reverse = button("Reverse", () => {
      editor.commit((drawing) => edits.reverseEdge(drawing, index));
      name();
    });
    return editor.drawing.directed ? [ends, weight, reverse] : [ends, weight];
  }
}
