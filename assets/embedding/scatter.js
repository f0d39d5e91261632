// One embedding: its points at any position between frames, its colours and its measures.

import { el, wantsLessMotion } from "../core/dom.js";
import { percent } from "../core/format.js";
import { between, row } from "../core/payload.js";
import { setWords, withTerms } from "../glossary/terms.js";
import { Plane } from "../plane/plane.js";
import { Colouring } from "../widgets/colouring.js";
import { MISTAKE_MARK } from "../widgets/legend.js";

const GLIDE_MS = 600;
const fixed = (digits) => (value) => value?.toFixed(digits).replace("-", "−") ?? "–";

const CAUTIONS = {
  "t-SNE":
    "In t-SNE only nearness counts: the size of a cluster, and the gaps between clusters, mean little.",
  PCA: "PCA shows the two widest directions, so points that overlap here may lie apart in others.",
};

export class Scatter {
  title = el("span");
  pending = el("span.gv-note", { role: "status" });
  measures = el("table.gv-table.gv-measures");
  caution = el("p.gv-note");
  position = 0;

  /** @param {() => void} painted */
  constructor(label, painted = () => {}) {
    this.plane = new Plane(label, { edges: false, lasso: true });
    this.colouring = new Colouring(this.plane);
    this.colouring.crossMark = MISTAKE_MARK;
    this.painted = painted;
    this.colouring.picker.select.addEventListener("change", () => this.draw(this.position));
  }

  /** @param {object} data as made by gnnviz/figures/embeddings.py */
  show(scene, data) {
    const fresh = scene !== this.plane.scene || !this.data?.points;
    const before = this.data?.points;
    this.data = data;
    this.frame = null;
    this.plane.show(scene, false);
    this.colouring.offer(data.fields);
    this.pending.textContent = data.pending;
    if (!data.points) return;
    if (fresh || this.plane.camera.zoom === 1) this.plane.camera.fit(data.points);
    const moved = !fresh && row(before, 0).some((value, i) => value !== data.points[i]);
    if (moved && !wantsLessMotion()) this.#glide();
  }

  draw(position) {
    const { points, frames, wrong } = this.data;
    this.position = Math.min(position, frames.length - 1);
    const index = Math.round(this.position);
    if (frames[index] !== this.frame) this.#describe(frames[index]);
    const crossed = wrong && this.colouring.field.name === "Mistake";
    this.colouring.crosses = crossed ? row(wrong, index) : null;
    this.colouring.paint(this.position);
    this.painted();
    if (!points) return;
    const [target, from] = [between(points, this.position), this.from];
    const left =
      from?.length === target.length
        ? Math.max(0, 1 - (performance.now() - this.began) / GLIDE_MS) ** 2
        : 0;
    this.plane.place(left ? target.map((value, i) => value + left * (from[i] - value)) : target);
  }

  #glide() {
    const began = performance.now();
    Object.assign(this, { from: this.plane.points, began });
    const tick = () => {
      if (this.began !== began) return;
      const ended = performance.now() - began >= GLIDE_MS;
      this.draw(this.position);
      if (!ended) requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
  }

  #describe(frame) {
    const { method, note, empty, trust, layer, picture } = frame;
    const { subject, sampled } = this.data;
    this.frame = frame;
    setWords(this.title, `${method} of ${subject}`);
    this.caution.textContent = CAUTIONS[method] ?? "";
    this.plane.notice.textContent = empty ? note : `${note} ${this.plane.scene.note}`.trim();
    this.plane.element.classList.toggle("gv-empty", empty);
    const line = (name, title, ...cells) =>
      el(
        "tr",
        { title },
        el("th", withTerms(name)),
        cells.map((cell) => el("td", cell)),
      );
    const shares = [layer, picture].map((one) => (one ? percent(one.accuracy) : "–"));
    this.measures.replaceChildren(
      line(sampled ? `Averaged over ${sampled} points` : "", "", "Layer", "Picture"),
      line(
        "Nearest-neighbour accuracy",
        "How often a vote of a point's five nearest gives its true class.",
        ...shares,
      ),
      line(
        "Silhouette",
        "From −1 to 1: how much nearer points are to their own class than to the next.",
        ...[layer?.silhouette, picture?.silhouette].map(fixed(2)),
      ),
      line(
        "Trustworthiness",
        "1 if neighbours in the picture are neighbours in the layer; about 0.5 by chance.",
        "",
        fixed(3)(trust),
      ),
    );
  }
}

/** Calls `send` with the first selected points of this scene whenever those change. */
export function reportSelection(scene, element, send, changed = () => {}) {
  let sent = null;
  const report = () => {
    const { selection } = scene;
    if (selection === sent) return;
    sent = selection;
    const places = [...(selection?.keys() ?? [])].filter((place) => selection[place]);
    changed(places);
    send({ places: places.slice(0, 12) });
  };
  const stop = scene.watch(element, report);
  report();
  return stop;
}
