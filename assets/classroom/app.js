// @ts-check
// In the app's own pages: notices a restart of the server, and says where the class is.

import { el } from "../core/dom.js";
import { linkTo } from "./page.js";
import { ask, inTurn, listen, ROOT } from "./server.js";

const LOOK_MS = 1000;
const GRACE_LOOKS = 2; // a line that drops for a moment is not worth a message
const LOST = "No connection to the server. What you do now is not saved. Trying again…";
const RESTARTED =
  "The server was restarted, and no longer has your answers, graphs or runs. " +
  "Reload to go on with what this page's address holds.";

/** @param {string} launch names the server's process that sent this page @param {boolean} classroom */
export function watchServer(launch, classroom) {
  const banner = el("div.gv-connection", { role: "alert", hidden: "" });
  document.body.append(banner);
  let missed = 0;
  let woke = false;

  // Streamlit reconnects by itself, but then goes on showing a page that the server never drew.
  async function look() {
    const app = document.querySelector("[data-test-connection-state]");
    const state = app?.getAttribute("data-test-connection-state") ?? "INITIAL";
    const down = state !== "CONNECTED" && (missed > 0 || /PINGING|DISCONNECTED/.test(state));
    if (down || missed || woke) {
      woke = false; // before asking, since the tab may sleep again until the answer comes
      const now = await currentLaunch();
      if (now && now !== launch) return restarted();
      missed = down || !now ? missed + 1 : 0;
      banner.hidden = missed <= GRACE_LOOKS;
      if (!banner.hidden) banner.textContent = LOST;
    }
    setTimeout(look, LOOK_MS);
  }

  function restarted() {
    const reload = () => location.reload();
    // In a class everything was kept. The delay spares the server a whole hall at once.
    if (classroom) setTimeout(reload, 3000 * Math.random());
    const text = classroom ? "The server is back, with your answers. Reloading…" : RESTARTED;
    banner.replaceChildren(text, el("button", { onclick: reload }, "Reload"));
    banner.hidden = false;
  }

  // A tab that slept through a restart may have seen no break.
  document.addEventListener("visibilitychange", () => {
    woke = true;
  });
  look();
  if (classroom && window.name !== "gv-class") followClass(); // not inside the lecturer's page
}

async function currentLaunch() {
  try {
    const response = await fetch(new URL("_gnnviz/launch", ROOT));
    return response.ok ? await response.text() : "";
  } catch {
    return "";
  }
}

/** Offers the way to the vote or to the lecturer's step. It takes nobody away from their work. */
function followClass() {
  const link = el("a.gv-class", { hidden: "" });
  document.body.append(link);
  const queued = inTurn();
  /** @type {?import("./page.js").Shared} */
  let state = null;

  function draw() {
    const [step, here] = [state?.step, new URLSearchParams(location.search)];
    link.hidden = !step;
    if (!state || !step) return;
    const there = here.get("lesson") === step.lesson && here.get("step") === String(step.number);
    const follows = !state.poll.open && !there;
    const text = follows ? `Follow to step ${step.number}` : state.poll.open ? "Vote now" : "Class";
    if (link.textContent !== text) link.textContent = text;
    link.setAttribute("href", new URL(follows ? linkTo(step) : "class", ROOT).href);
    link.classList.toggle("gv-voting", state.poll.open);
  }

  listen(() =>
    queued(async () => {
      state = await ask("state").catch(() => state);
      draw();
    }),
  );
  setInterval(draw, LOOK_MS); // Streamlit changes the address without an event
}
