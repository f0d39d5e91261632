// @ts-check
// The lecturer's buttons. The one to press next is coloured, and a clicker presses it.

import { field, part, say } from "./page.js";

/** @typedef {import("./projector.js").Screen} Screen */

/** @type {?Screen} */
let screen = null;
let listed = "";

/** @param {(action: object) => Promise<void>} steer */
export function offerControls(steer) {
  /** @param {string} id @param {(now: Screen) => object} action */
  function on(id, action) {
    part(id).onclick = () => screen && steer({ key: screen.step?.key, ...action(screen) });
  }
  /** @param {number} by @returns {(now: Screen) => object} */
  const move =
    (by) =>
    ({ step }) => ({ action: "go", lesson: step?.lesson, step: (step?.number ?? 0) + by });

  on("back", move(-1));
  on("forward", move(1));
  for (const round of [1, 2]) {
    on(`vote-${round}`, ({ poll }) => ({ action: poll.open ? "close" : "open", round }));
    on(`bars-${round}`, ({ shown }) => ({ action: "bars", round, shown: !shown.includes(round) }));
  }
  on("reveal", () => ({ action: "reveal" }));
  on("afresh", () => ({ action: "afresh" }));
  for (const button of part("views").querySelectorAll("button")) {
    button.onclick = () => steer({ action: "show", view: button.value });
  }
  field("lesson").onchange = () => {
    steer({ action: "go", lesson: field("lesson").value, step: 1 });
    field("lesson").blur(); // or a clicker's keys would choose the next lesson
  };

  const addressing = /** @type {HTMLDialogElement} */ (part("addressing"));
  part("readdress").onclick = () => {
    field("new-address").value = screen?.address ?? "";
    part("addresses").replaceChildren(...(screen?.addresses ?? []).map((each) => new Option(each)));
    addressing.returnValue = "";
    addressing.showModal();
  };
  addressing.onclose = () => {
    if (addressing.returnValue) steer({ action: "address", address: field("new-address").value });
  };

  addEventListener("keydown", (event) => {
    const taken = document.querySelector("dialog[open], select:focus");
    if (taken || event.repeat || event.altKey || event.ctrlKey || event.metaKey) return;
    const forward = ["PageDown", "ArrowRight"].includes(event.key);
    if (!forward && !["PageUp", "ArrowLeft"].includes(event.key)) return;
    event.preventDefault();
    if (screen) part(forward ? nextButton(screen) : "back").click();
  });
}

/** @param {Screen} now */
export function drawControls(now) {
  screen = now;
  const { step, poll } = now;
  drawLessons(now);
  for (const button of part("views").querySelectorAll("button")) {
    button.disabled = !step && button.value !== "join";
    button.setAttribute("aria-pressed", String(button.value === (step ? now.view : "join")));
    if (button.value === "votes") button.textContent = step && !step.question ? "Text" : "Votes";
  }
  field("back").disabled = !step || step.number === 1;
  field("forward").disabled = !step || step.number === step.of;
  part("polling").hidden = !step?.question;
  const next = nextButton(now);
  for (const button of document.querySelectorAll("footer :is(button, select), nav button")) {
    button.classList.toggle("primary", button.id === next && !button.matches("#forward:disabled"));
  }
  if (!step) return;
  for (const round of [1, 2]) {
    const current = poll.round === round;
    const verb = current ? (poll.open ? "Close" : "Reopen") : "Open";
    say(`vote-${round}`, `${verb} vote ${round}`);
    const due = current || (poll.round === round - 1 && !poll.open);
    field(`vote-${round}`).disabled = poll.revealed || !due;
    field(`bars-${round}`).disabled = poll.round < round;
    part(`bars-${round}`).setAttribute("aria-pressed", String(now.shown.includes(round)));
  }
  part("reveal").hidden = poll.revealed && !now.problem;
  part("afresh").hidden = !poll.revealed;
}

/** Vote, discuss, vote again, then let the experiment answer. @param {Screen} now */
function nextButton({ step, poll, shown, problem, view }) {
  if (!step) return "lesson";
  if (problem) return "reveal";
  if (!step.question) return "forward";
  if (poll.revealed) return view === "votes" ? "to-picture" : "forward";
  if (poll.open) return `vote-${poll.round}`;
  if (poll.round && !shown.includes(poll.round)) return `bars-${poll.round}`;
  return poll.round < 2 ? `vote-${poll.round + 1}` : "reveal";
}

/** @param {Screen} now */
function drawLessons({ lessons, step }) {
  const list = field("lesson");
  if (listed !== JSON.stringify(lessons)) {
    listed = JSON.stringify(lessons);
    /** @type {Map<string, HTMLOptGroupElement>} */
    const groups = new Map();
    for (const [name, title, label] of lessons) {
      const group =
        groups.get(label) ?? Object.assign(document.createElement("optgroup"), { label });
      groups.set(label, group);
      group.append(new Option(title, name));
    }
    list.replaceChildren(new Option("Choose a lesson", ""), ...groups.values());
  }
  if (document.activeElement !== list) list.value = step?.lesson ?? "";
}
