// @ts-check
// The front page and the lists of cards.

import { explainInPlace } from "../glossary/explain.js";
import { answerTo } from "./answers.js";
import { Grid } from "./grid.js";
import { all, one } from "./page.js";
import { Picture } from "./picture.js";

/** Pixels in which a card's picture is laid out, before it is scaled to fit. */
const [PANEL_WIDTH, NETWORK_WIDTH] = [480, 1150];

/** A card draws its own view, and holds it still. @param {HTMLElement} place */
async function drawCard(place) {
  const [picture, recording] = [new Picture(place), JSON.parse(place.dataset.recording ?? "")];
  const width = recording.view === "network" ? NETWORK_WIDTH : PANEL_WIDTH;
  picture.root.style.setProperty("--gv-zoom", `${place.clientWidth / width}`);
  await picture.show(recording);
  for (const { player } of all(".gv-player", picture.root))
    if (player.playing) player.seek(player.last);
}

function showProgress() {
  for (const each of all("[data-questions]")) {
    const keys = each.dataset.questions.split(" ").filter(Boolean);
    const done = keys.filter((/** @type {string} */ key) => answerTo(key).checked).length;
    if (done) each.textContent = `${done} of ${keys.length} questions answered`;
  }
}

explainInPlace();
showProgress();
addEventListener("pageshow", showProgress);
if (one(".site-picture")) await new Grid().opened;
const nearby = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    nearby.unobserve(target);
    drawCard(/** @type {HTMLElement} */ (target));
  }
});
for (const place of all("[data-recording]")) nearby.observe(place);
