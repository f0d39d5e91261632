// A sentence's tree that can be played, edited and opened at any node.

import { button, el, field, panel } from "../core/dom.js";
import { stepTable } from "../inspect/steps.js";
import { Drawing } from "../trees/drawing.js";
import { SentenceList } from "../trees/list.js";
import { PairCharts } from "../trees/pair.js";
import { Player } from "../widgets/player.js";

const EDITS = { swap: "Swap children", left: "Regroup ←", right: "Regroup →" };

export default class TreesView {
  constructor(root, send) {
    // The time makes each message news, so that one edit can be made twice.
    this.send = (message) => send({ ...message, at: Date.now() });
    this.drawing = new Drawing((node) => this.choose(node));
    this.player = new Player("Height", (front) => this.drawing.rise(front), { rate: 1.3 });
    this.list = new SentenceList(this.send);
    this.pair = new PairCharts();
    this.inputs = ["Sentence", "Second sentence"].map((label) =>
      el("input", {
        type: "text",
        "aria-label": label,
        spellcheck: false,
        placeholder: "A sentence, or a tree in brackets",
      }),
    );
    const onsubmit = (event) => {
      event.preventDefault();
      this.send({ texts: this.inputs.filter((input) => !input.hidden).map(({ value }) => value) });
    };
    const submit = el("button.gv-button.gv-needs-python", { type: "submit" }, "Read");
    this.form = el("form.gv-typing", { onsubmit }, el("div", this.inputs), submit);
    this.verdict = el("span", { role: "status" });
    this.change = el("span.gv-note");
    this.note = el("p.gv-note", { role: "status" });
    this.title = el("span.gv-clipped");
    this.tools = el("div.gv-row.gv-needs-python");
    this.tables = el("div.gv-fill");
    this.scores = button("Scores", () => this.openNode(false));
    const { element, legend } = this.drawing;
    root.append(
      panel(
        this.verdict,
        this.change,
        this.form,
        this.note,
        element,
        legend.element,
        this.player.element,
      ),
      el(
        "div.gv-stack",
        this.list.element,
        panel(this.title, [this.tools, this.scores], this.tables, this.pair.element),
      ),
    );
  }

  update(data) {
    const { tree, texts, chosen } = data;
    const before = this.data;
    this.data = data;
    this.form.hidden = !texts.length;
    // What is being typed stays, unless the tree has become another.
    const another = String(texts) !== String(before?.texts);
    for (const [i, input] of this.inputs.entries()) {
      input.hidden = i >= texts.length;
      input.readOnly = Boolean(data.standalone);
      if (another) input.value = texts[i] ?? "";
    }
    this.verdict.textContent = data.verdict;
    this.change.textContent = data.change ?? "";
    this.note.textContent = data.problem || data.note;
    this.note.classList.toggle("gv-fault", Boolean(data.problem));
    this.list.element.hidden = !data.list;
    if (data.list) this.list.show(data.list);

    this.drawing.show(tree, chosen.node);
    this.player.setFrames([...Array(this.drawing.top + 1).keys()]);
    if (!before || (another && !data.change)) this.player.autoplay();
    else if (another) this.player.seek(this.player.last);
    this.offerEdits(chosen, tree.worded && tree.names[chosen.node]);
    this.tables.replaceChildren(...chosen.steps.map((step) => stepTable(step, this)));
    this.openNode(this.nodeIsOpen);
  }

  choose(node) {
    this.nodeIsOpen = true;
    this.player.seek(this.player.last);
    this.send({ node });
  }

  /** For a pair, its scores take the panel until a node is clicked. */
  openNode(open) {
    const { pair, chosen } = this.data;
    const scoring = Boolean(pair) && !open;
    this.nodeIsOpen = open;
    this.title.textContent = scoring ? "Relatedness" : chosen.title;
    this.tables.hidden = this.tools.hidden = scoring;
    this.pair.element.hidden = !scoring;
    this.scores.hidden = scoring || !pair;
    if (scoring) this.pair.show(pair);
  }

  offerEdits({ node, edits }, word) {
    const summary = JSON.stringify([node, edits, word]);
    if (summary === this.offered) return;
    this.offered = summary;
    const edit = (message) => {
      this.nodeIsOpen = true;
      this.send({ node, ...message });
    };
    this.tools.replaceChildren(
      word ? field("Word", { type: "text", value: word }, (typed) => edit({ word: typed })) : "",
      ...edits.map((name) => button(EDITS[name], () => edit({ edit: name }))),
    );
  }

  /** Attributes for a table's row that stands for a node. */
  linked(node) {
    if (node === undefined) return {};
    return {
      "data-node": node,
      onpointerenter: () => this.drawing.point(node),
      onpointerleave: () => this.drawing.point(-1),
      onpointerdown: () => this.choose(node),
    };
  }
}
