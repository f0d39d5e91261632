// @ts-check
// Explains the term or symbol that is pointed at, tapped or focused, and lights its counterpart.

import { el } from "../core/dom.js";
import { termOf } from "./terms.js";

const EXPLAINED = '.gv-symbol, .gv-defined, a[href^="#term-"]';
const [GAP, REACH] = [8, 14]; // pixels

const tip = el("div.gv-definition", { id: "gv-definition", role: "tooltip", popover: "manual" });
/** @type {?Element} */
let shown = null;
/** @type {?Element} what was tapped or focused, which a passing pointer only interrupts */
let held = null;

// A picture that follows training is drawn afresh, and the subject may go with it.
const redrawn = new MutationObserver(() => (shown?.isConnected ? light(shown) : show(null)));

/** A subscript is too small to hit, so a typeset equation gives its nearest symbol. @param {Event} event */
function subjectOf(event) {
  if (!(event.target instanceof Element)) return null;
  const [hit, equation] = [event.target.closest(EXPLAINED), event.target.closest(".gv-equation")];
  if (!equation || !(event instanceof MouseEvent)) return hit;
  let [nearest, least] = [hit, REACH];
  for (const each of equation.querySelectorAll(".gv-symbol")) {
    const { left, right, top, bottom } = each.getBoundingClientRect();
    const across = Math.max(0, left - event.clientX, event.clientX - right);
    const distance = Math.hypot(across, Math.max(0, top - event.clientY, event.clientY - bottom));
    if (distance < least) [nearest, least] = [each, distance];
  }
  return nearest;
}

/** @param {Element} subject */
function definitionOf(subject) {
  const [name, meaning] = ["data-symbol", "data-meaning"].map((key) => subject.getAttribute(key));
  if (name && meaning) return { name, meaning };
  const linked = subject.getAttribute("href")?.replace("#term-", "");
  return termOf(linked ?? subject.getAttribute("data-term") ?? "");
}

/** @param {?Element} subject */
function show(subject) {
  if (subject === shown) return;
  shown?.removeAttribute("aria-describedby");
  shown = subject;
  const definition = subject && definitionOf(subject);
  light(subject);
  tip.hidden = !definition;
  redrawn.disconnect();
  if (!definition) return;
  const kind = [...subject.classList].find((name) => name.startsWith("gv-kind-"));
  tip.replaceChildren(el(kind ? `b.${kind}` : "b", definition.name), " ", definition.meaning);
  subject.setAttribute("aria-describedby", tip.id);
  document.body.append(tip);
  tip.showPopover(); // above a panel that fills the screen
  place(subject);
  redrawn.observe(document.body, { childList: true, subtree: true });
}

/** Above its subject if there is room, since the picture that it lights is below. @param {Element} subject */
function place(subject) {
  const { left, right } = subject.getBoundingClientRect();
  const { top, bottom } = (subject.closest(".gv-equation") ?? subject).getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = tip;
  const furthest = document.documentElement.clientWidth - width - GAP;
  tip.style.left = `${Math.max(GAP, Math.min((left + right - width) / 2, furthest))}px`;
  tip.style.top = `${top > height + GAP ? top - height - GAP / 2 : bottom + GAP / 2}px`;
}

/**
 * An element says what it depicts in `data-depicts`, and gets the class `gv-lit`. One that has to
 * draw, such as a canvas, has `data-lightable`, and hears of every symbol by a `gv-light` event.
 * @param {?Element} subject
 */
function light(subject) {
  const [lights, meaning] = ["data-lights", "data-meaning"].map((key) =>
    subject?.getAttribute(key),
  );
  const parts = lights ? lights.split(" ") : [];
  for (const each of document.querySelectorAll(".gv-symbol")) {
    const alike = each.getAttribute("data-meaning") === meaning;
    each.classList.toggle("gv-lit", alike && each.getAttribute("data-lights") === lights);
  }
  for (const each of document.querySelectorAll("[data-depicts]")) {
    const depicted = each.getAttribute("data-depicts")?.split(" ");
    each.classList.toggle(
      "gv-lit",
      parts.some((part) => depicted?.includes(part)),
    );
  }
  for (const each of document.querySelectorAll("[data-lightable]"))
    each.dispatchEvent(new CustomEvent("gv-light", { detail: parts }));
}

/** @param {?Element} subject */
function hold(subject) {
  held = subject;
  show(subject);
}

/** Once for a page. It listens at the document, so what is drawn later is explained too. */
export function explainInPlace() {
  const present = () => (held?.isConnected ? held : null);
  document.addEventListener("pointermove", (event) => {
    if (event.pointerType === "mouse") show(subjectOf(event) ?? present());
  });
  document.documentElement.addEventListener("pointerleave", () => show(present()));
  /** @param {MouseEvent} event */
  const clicked = (event) => {
    const subject = subjectOf(event);
    hold(subject);
    if (!subject?.matches("a")) return;
    // A term in Markdown is a link, which leads nowhere.
    event.preventDefault();
    event.stopPropagation();
  };
  document.addEventListener("click", clicked, true);
  // Safari on a phone sends no click for a tap on plain text.
  document.addEventListener("pointerdown", (event) => hold(subjectOf(event)), true);
  document.addEventListener("focusin", (event) => hold(subjectOf(event)));
  document.addEventListener("focusout", ({ target }) => target === held && hold(null));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && hold(null));
  document.addEventListener("scroll", () => shown?.isConnected && place(shown), true);
}
