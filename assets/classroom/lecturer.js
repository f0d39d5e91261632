// @ts-check
// The lecturer's page. At /class/projector it is the same without the controls.

import { drawControls, offerControls } from "./controls.js";
import { part, say } from "./page.js";
import { drawScreen } from "./projector.js";
import { offerRoster } from "./roster.js";
import { ask, inTurn, Refusal } from "./server.js";

const REFRESH_MS = 700;
const NOTICE_MS = 5000;
const OFFLINE = "No connection to the server. Every vote that was counted is kept. Trying again…";

const steers = !location.pathname.endsWith("projector");
const queued = inTurn();
let noticeUntil = 0;

/** @param {object} [action] */
function exchange(action) {
  return queued(async () => {
    try {
      await enter();
      const screen = await (action ? ask("steer", action) : ask("screen"));
      part("page").hidden = false;
      drawScreen(screen);
      drawControls(screen);
      if (action || Date.now() > noticeUntil) say("problem", "");
    } catch (error) {
      const refused = error instanceof Refusal;
      if (Date.now() > noticeUntil) say("problem", refused ? error.message : OFFLINE);
      if (refused && action) noticeUntil = Date.now() + NOTICE_MS;
      if (refused && [403, 404].includes(error.status)) part("page").hidden = true;
    }
  });
}

/** With the secret that secret.js has put aside, until the server has answered. */
async function enter() {
  const { dataset } = document.documentElement;
  if (!dataset.secret) return;
  await ask("enter", { secret: dataset.secret }).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
  });
  delete dataset.secret;
}

async function refresh() {
  await exchange();
  setTimeout(refresh, REFRESH_MS);
}

document.body.classList.toggle("projector", !steers);
if (steers) {
  offerControls(exchange);
  offerRoster(exchange);
}
refresh();
