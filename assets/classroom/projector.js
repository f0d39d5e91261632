// @ts-check
// What the class sees: the QR code, the step's picture, or the votes. It is given no name.

import { copyOf, explain, letter, part, say, within, write } from "./page.js";
import { addressOf, ROOT } from "./server.js";

/**
 * @typedef {{label: string, counts: number[], right: boolean}} Bar
 * @typedef {import("./page.js").Shared & {view: string, address: string, addresses: string[],
 *   joined: number, present: number, counts: number[], problem: string, lessons: string[][],
 *   picture: string, shown: number[], bars: Bar[]}} Screen
 */

const MOST_DOTS = 400;
const ROUNDS = ["First vote", "Second vote"];
const LOCAL = /^https?:\/\/(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)[:/]/;

/** @type {Record<string, string>} */
const drawn = {};

// The app is laid out for a laptop, and scaled to the room that the question leaves it.
new ResizeObserver(([{ target, contentRect }]) => {
  const { width, height } = contentRect;
  const scale = width > 860 ? Math.max(0.8, Math.min(width / 1200, height / 520)) : 1;
  /** @type {HTMLElement} */ (target).style.setProperty("--scale", String(scale));
}).observe(part("picture"));

/** Whether this part was last drawn from other values. @param {string} name @param {unknown} values */
function isNew(name, values) {
  const [before, now] = [drawn[name], JSON.stringify(values)];
  drawn[name] = now;
  return before !== now;
}

/** @param {Screen} screen */
export function drawScreen(screen) {
  const { step } = screen;
  const view = step ? screen.view : "join";
  [part("join").hidden, part("step").hidden] = [view !== "join", view === "join"];
  part("step").dataset.view = view;
  say("place", step ? `${step.number} of ${step.of} · ${step.lessonTitle}` : "Live class");
  say("students", `${screen.joined} joined`);
  drawInvitation(screen);
  if (!step) return;
  write(part("question"), step.question || step.title);
  write(part("text"), step.question ? "" : step.text);
  if (isNew("choices", step.choices)) {
    const choices = step.choices.map(([, words], index) =>
      labelled("choice", letter(index), words),
    );
    part("choices").replaceChildren(...choices);
  }
  step.choices.forEach(([value], index) => {
    part("choices").children[index].classList.toggle(
      "right",
      !!screen.result?.right.includes(value),
    );
  });
  drawTally(screen);
  if (view === "picture" && isNew("picture", screen.picture)) {
    // A new frame, since a new address in the old one would add to the browser's history.
    const frame = document.createElement("iframe");
    Object.assign(frame, { src: new URL(screen.picture, ROOT).href, title: "The step's picture" });
    Object.assign(frame, { allow: "fullscreen", name: "gv-class" }); // app.js knows the name
    frame.onload = () => frame.contentWindow?.addEventListener("keydown", passClicker, true);
    part("picture").replaceChildren(frame);
  }
  drawBars(screen);
  drawResult(screen);
}

/** After a click in the picture, the keys go there. @param {KeyboardEvent} event */
function passClicker(event) {
  const fillsScreen = event.view?.document.querySelector(".gv-projected");
  if (fillsScreen || !event.key.startsWith("Page")) return;
  event.preventDefault();
  event.stopPropagation();
  dispatchEvent(new KeyboardEvent("keydown", event));
}

/** @param {string} template @param {string} mark @param {string} words HTML */
function labelled(template, mark, words) {
  const element = copyOf(template);
  Object.assign(within(element, "b"), { textContent: mark, hidden: !mark });
  write(within(element, "span"), words);
  return element;
}

/** @param {Screen} screen */
function drawInvitation({ address, addresses, joined, present }) {
  const own = new URL("class", ROOT).href;
  const given = address || (LOCAL.test(own) && addresses[0]) || own;
  if (isNew("address", given)) {
    for (const image of document.querySelectorAll(".qr")) {
      image.setAttribute("src", addressOf(`qr.svg?${new URLSearchParams({ address: given })}`));
    }
  }
  say("address", given.replace(/^http:\/\//, ""));
  part("local").hidden = !LOCAL.test(given);
  const here = present < joined ? `, and ${present} ${present === 1 ? "is" : "are"} here now` : "";
  say("joined", joined ? `${joined} ${joined === 1 ? "has" : "have"} joined${here}` : "Nobody yet");
  const dots = part("dots");
  while (dots.children.length < Math.min(present, MOST_DOTS))
    dots.append(document.createElement("i"));
  while (dots.children.length > present) dots.lastChild?.remove();
}

/** @param {Screen} screen */
function drawTally({ step, poll, counts, present }) {
  const count = counts[poll.round - 1] ?? 0;
  const expected = Math.max(count, present);
  say("count", poll.round ? String(count) : "");
  const state = poll.open ? `of ${expected} have voted` : count === 1 ? "vote" : "votes";
  const round = `${ROUNDS[poll.round - 1]}: ${poll.open ? "open" : "closed"}`;
  say("counted", poll.round ? `${state}\n${round}` : step?.question ? "The vote\nopens soon" : "");
  part("tally").classList.toggle("open", poll.open);
  Object.assign(part("share"), { hidden: !poll.open, max: expected || 1, value: count });
}

/** @param {Screen} screen */
function drawBars({ step, shown, bars, counts, poll }) {
  const lettered = !!step?.choices.length;
  if (isNew("bars", [step?.key, shown, bars.map((bar) => bar.label)])) {
    const rows = bars.map(({ label }, index) => {
      const row = labelled("bar", lettered ? letter(index) : "", label);
      within(row, "div").append(...shown.map((round) => length(round, "")));
      return row;
    });
    part("bars").replaceChildren(...rows);
    const named = shown.map((round) => length(round, ROUNDS[round - 1]));
    part("legend").replaceChildren(...named);
    part("bars").getBoundingClientRect(); // so that the bars grow from nothing
  }
  part("bars").className = `${lettered ? "" : "numbers"} ${shown.length ? "" : "bare"}`;
  const waiting = step?.question && !bars.length;
  if (waiting) part("bars").textContent = poll.open ? "Type a number on your phone." : "";
  bars.forEach((bar, index) => {
    const row = part("bars").children[index];
    row.classList.toggle("right", bar.right);
    bar.counts.forEach((count, place) => {
      const share = count / (counts[shown[place] - 1] || 1);
      const line = /** @type {HTMLElement} */ (within(row, "div").children[place]);
      line.style.setProperty("--share", String(share));
      within(line, "span").textContent = `${percent(share)} (${count})`;
    });
  });
}

/** @param {number} round @param {string} text */
function length(round, text) {
  const line = copyOf("length");
  line.dataset.round = String(round);
  within(line, "span").textContent = text;
  return line;
}

/** @param {number} share */
const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {Screen} screen */
function drawResult({ poll, result, problem, bars, shown, counts }) {
  part("result").hidden = !poll.revealed;
  const waiting = problem ? `The experiment failed. ${problem}` : "The experiment is running…";
  say("finding", result ? "The experiment found" : waiting);
  write(part("found"), result?.found ?? "");
  const right = bars.filter((bar) => bar.right);
  const shares = shown.flatMap((round, place) => {
    const count = right.reduce((sum, bar) => sum + bar.counts[place], 0);
    return counts[round - 1] ? [percent(count / counts[round - 1])] : [];
  });
  say("gain", result && shares.length ? `${shares.join(", then ")} predicted it.` : "");
  if (isNew("result", result)) explain(result);
}
