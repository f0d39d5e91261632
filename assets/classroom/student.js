// @ts-check
// A student's page: it follows the lecturer's step, and sends votes until they are acknowledged.

import { copyOf, explain, field, letter, linkTo, part, say, within, write } from "./page.js";
import { ask, inTurn, listen, Refusal } from "./server.js";

/**
 * @typedef {import("./page.js").Shared & {name: string, joined: boolean, answered: boolean,
 *   votes: (?string)[], verdict?: {right: boolean, reply: string}}} State
 */

const OFFLINE = "No connection to the class. Trying again…";
const RETRY_MS = 2000;

const queued = inTurn();
/** @type {?State} */
let state = null;
/** @type {?{key: string, round: number, answer: string}} */
let unsent = null;
let [refused, drawnFor, waiting, retry] = ["", "", false, 0];

function update() {
  if (waiting) return;
  waiting = true;
  queued(async () => {
    waiting = false;
    clearTimeout(retry);
    try {
      await sendVote();
      state = await (state?.joined ? ask("state") : ask("join", { name: null }));
      say("problem", "");
    } catch (error) {
      say("problem", error instanceof Refusal ? error.message : OFFLINE);
      retry = setTimeout(update, RETRY_MS);
    }
    draw();
  });
}

async function sendVote() {
  const vote = unsent;
  if (!vote) return;
  try {
    state = await ask("vote", vote);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    refused = error.message;
  }
  if (unsent === vote) unsent = null;
  draw();
}

/** @param {string} answer */
function vote(answer) {
  if (!state?.step) return;
  unsent = { key: state.step.key, round: state.poll.earlier + state.poll.round, answer };
  refused = "";
  draw();
  update();
}

function draw() {
  if (!state) return;
  const { step, poll, result, verdict } = state;
  [part("waiting").hidden, part("step").hidden] = [!!step, !step];
  part("you").hidden = false;
  part("download").hidden = !state.answered;
  if (!field("name").dataset.edited) field("name").value = state.name;
  say("place", step ? `${step.number} of ${step.of} · ${step.lessonTitle}` : "gnnviz");
  if (!step) return;

  const moment = JSON.stringify([step, poll.earlier + poll.round]);
  if (moment !== drawnFor) begin(step, state);
  drawnFor = moment;
  part("poll").hidden = !step.question;
  part("experiment").setAttribute("href", linkTo(step));
  say("experiment", poll.revealed ? "Run the experiment yourself" : "Open the picture");
  part("experiment").classList.toggle("primary", poll.revealed);
  drawPoll(step, state);

  part("result").hidden = !result;
  part("verdict").className = verdict ? (verdict.right ? "right" : "wrong") : "";
  say("judged", verdict ? (verdict.right ? "As you predicted." : "Not as you predicted.") : "");
  write(part("found"), result?.found ?? "");
  write(part("reply"), verdict?.reply ?? "");
  explain(result);
}

/** A new step, or a new round. @param {import("./page.js").Step} step @param {State} now */
function begin(step, { poll, votes }) {
  for (const name of /** @type {const} */ (["title", "text", "question"])) {
    write(part(name), step[name]);
  }
  // Once the vote is on, the question comes first.
  part("reading").toggleAttribute("open", !poll.round);
  const buttons = step.choices.map(([value, words], index) => {
    const button = copyOf("choice");
    within(button, "b").textContent = letter(index);
    write(within(button, "span"), words);
    button.onclick = () => vote(value);
    return button;
  });
  part("choices").replaceChildren(...buttons);
  field("number").value = votes[poll.round - 1] ?? "";
  refused = "";
  if (drawnFor) scrollTo(0, 0);
}

/** @param {import("./page.js").Step} step @param {State} now */
function drawPoll(step, { poll, votes, result }) {
  const counted = poll.open ? votes[poll.round - 1] : (votes[1] ?? votes[0]);
  const sending = unsent?.key === step.key ? unsent.answer : null;
  step.choices.forEach(([value], index) => {
    const button = part("choices").children[index];
    button.toggleAttribute("disabled", !poll.open);
    button.setAttribute("aria-pressed", String(value === counted));
    button.classList.toggle("sending", value === sending);
    button.classList.toggle("right", !!result?.right.includes(value));
    const before = poll.round === 2 && value === votes[0] && (poll.open || value !== counted);
    within(button, "small").hidden = !before;
  });
  part("typed").hidden = step.choices.length > 0 || !poll.open;
  say("round", poll.open ? ["Vote now", "Vote again"][poll.round - 1] : "");

  const typed = step.choices.length ? "" : `: ${counted}`;
  const first = !step.choices.length && poll.round === 2 && votes[0];
  let status = poll.round ? "The vote is closed." : "Think it over. The vote opens soon.";
  if (poll.open) status = first ? `Your first vote was ${first}.` : "";
  else if (poll.revealed) status = result ? "" : "The experiment is running…";
  if (counted && poll.open) status = `✓ Counted${typed}. You can still change it.`;
  else if (counted && (typed || !poll.revealed)) status += ` Your vote was counted${typed}.`;
  say("status", refused || (sending ? "Sending… It is not counted yet." : status.trim()));
  part("status").className = refused
    ? "refused"
    : counted && poll.open && !sending
      ? "counted"
      : "";
}

part("typed").onsubmit = (event) => {
  event.preventDefault();
  vote(field("number").value.trim());
};

// A phone's keys for numbers often have no minus sign.
part("sign").onclick = () => {
  const { value } = field("number");
  field("number").value = /^[-−]/.test(value) ? value.slice(1) : `−${value}`;
  field("number").focus();
};

field("name").oninput = () => {
  field("name").dataset.edited = "yes";
  say("named", "");
};

field("name").onchange = () => saveName();
part("naming").onsubmit = (event) => {
  event.preventDefault();
  saveName();
};

function saveName() {
  queued(async () => {
    const name = field("name").value;
    try {
      state = await ask("join", { name });
      if (field("name").value === name) delete field("name").dataset.edited;
      say("named", "✓ Saved. Only the lecturer sees it.");
      draw();
    } catch (error) {
      say("named", error instanceof Refusal ? error.message : "Not saved yet. Try again.");
    }
  });
}

update();
listen(update);
