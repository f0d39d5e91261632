// @ts-check
// Plays a lesson. The page holds every step's words, and this shows those that are due.

import { el } from "../core/dom.js";
import { explainInPlace } from "../glossary/explain.js";
import { answerTo, change } from "./answers.js";
import { judge, readings } from "./judging.js";
import { addressWith, all, asked, one, played } from "./page.js";
import { Picture, writeWords } from "./picture.js";

/**
 * @typedef {import("./recordings.js").Recording & {captioned: boolean}} Shown
 * @typedef {object} Step
 * @property {string} key
 * @property {Shown} before
 * @property {?Shown} after
 * @property {boolean} beside
 * @property {?import("./judging.js").Question} question
 */

/** @type {Step[]} */
const steps = played();
const [sections, stage] = [all(".site-step"), one(".site-stage")];
const [earlier, later] = all(".site-side", stage);
let index = 0;
/** @type {Picture[]} */
let pictures = [];

/** @param {Step} step */
const isRight = ({ key, question }) => question && judge(question, answerTo(key).prediction).right;

/** @param {HTMLElement} side @param {Shown} shown */
function draw(side, shown) {
  const place = el("div.site-picture");
  one(".site-picture", side).replaceWith(place);
  one(".site-words", side).hidden = !shown.captioned;
  const picture = new Picture(place);
  pictures = [...pictures.filter(({ root }) => root.isConnected), picture];
  return picture.show(shown, (words) => writeWords(words, side));
}

/** @param {boolean} kept whether the picture from before is there, as the reader left it */
function drawPictures(kept = false) {
  const { key, before, after, beside } = steps[index];
  const tried = after && answerTo(key).tried;
  stage.classList.toggle("site-beside", Boolean(tried && beside));
  later.hidden = !(tried && beside);
  one(".site-action", later).textContent = one("[data-do=try]", sections[index])?.textContent;
  if (!later.hidden && after) draw(later, after);
  else one(".site-picture", later).replaceChildren();
  if (tried && !beside) draw(earlier, after);
  else if (!kept) draw(earlier, before);
  for (const picture of pictures) picture.fit();
}

function drawWords() {
  const [{ key, after, question }, section] = [steps[index], sections[index]];
  const { prediction, tried, checked } = answerTo(key);
  const typed = question?.number !== null;
  const ready = !question || (typed ? readings(prediction).length > 0 : prediction !== "");
  const verdict = question && checked ? judge(question, prediction) : null;
  const toTry = Boolean(after) && !tried;
  /** @type {Record<string, unknown>} */
  const due = {
    try: toTry,
    check: question && !checked,
    next: !question || checked,
    advice: prediction.trim() && !ready,
    checked: verdict,
    right: verdict?.right,
    wrong: verdict && !verdict.right,
    [`reply-${verdict?.reply}`]: true,
  };
  for (const each of all("[data-when]", section)) each.hidden = !due[each.dataset.when];
  for (const each of all("[data-do=try], [data-do=check]", section)) each.disabled = !ready;
  const first = toTry && !checked ? "try" : due.check ? "check" : "next";
  for (const each of all(".site-buttons > *", section))
    each.classList.toggle("site-primary", each.dataset.when === first);
  for (const input of all("input", section)) {
    // Once the result has been seen, the prediction is final.
    input.disabled = tried || checked;
    if (input.type === "radio") input.checked = input.value === prediction;
    else if (input.value !== prediction) input.value = prediction;
  }
  section.classList.toggle("site-checked", checked);
  section.classList.toggle("site-folded", Boolean(question && (tried || checked)));
  one("details", section).open = !(question && (tried || checked));
  const answered = steps.filter((step) => step.question && answerTo(step.key).checked);
  one("[data-count=answered]")?.replaceChildren(`${answered.length}`);
  one("[data-count=right]")?.replaceChildren(`${answered.filter(isRight).length}`);
  for (const [i, mark] of all(".site-progress a").entries()) {
    mark.ariaCurrent = i === index ? "step" : null;
    mark.classList.toggle("site-done", answered.includes(steps[i]));
  }
}

function open() {
  index = Math.min(Math.max(Math.trunc(Number(asked("step"))) || 1, 1), steps.length) - 1;
  for (const [i, section] of sections.entries()) section.hidden = i !== index;
  one("[data-count=step]").textContent = index + 1;
  drawWords();
  drawPictures();
}

/** @param {string} number */
function goTo(number) {
  history.pushState(null, "", addressWith({ step: number }));
  scrollTo(0, 0);
  open();
  one("h2", sections[index]).focus({ preventScroll: true });
}

/** @param {string} action */
function act(action) {
  const { key, after, beside } = steps[index];
  const unseen = after && !answerTo(key).tried;
  if (action === "again") change(key, { prediction: "", tried: false, checked: false });
  else change(key, { tried: true, ...(action === "check" ? { checked: true } : {}) });
  drawWords();
  if (action === "again" || unseen) drawPictures(action !== "again" && beside);
  one(".site-primary", sections[index]).focus({ preventScroll: true });
  // On a phone the picture is below, and its change would go unseen.
  if (action === "try" && stage.getBoundingClientRect().top > 0.7 * innerHeight)
    one(".site-buttons", sections[index]).scrollIntoView({ behavior: "smooth" });
}

const panel = one(".site-lesson");
panel.addEventListener("input", (/** @type {any} */ { target }) => {
  change(steps[index].key, { prediction: target.value });
  drawWords();
});
panel.addEventListener("keydown", (/** @type {any} */ { key, target }) => {
  if (key === "Enter" && target.matches("input")) one(".site-primary", sections[index]).click();
});
panel.addEventListener("click", (/** @type {any} */ event) => {
  const { dataset } = event.target.closest("[data-do], [data-step]") ?? {};
  if (!dataset || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (dataset.step) goTo(dataset.step);
  else act(dataset.do);
});
addEventListener("popstate", open);
addEventListener("resize", () => {
  for (const picture of pictures) picture.fit();
});
explainInPlace();
open();
