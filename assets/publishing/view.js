// @ts-check
// The page of one view, and the bare one that other sites embed.

import { el } from "../core/dom.js";
import { explainInPlace } from "../glossary/explain.js";
import { Grid } from "./grid.js";
import { addressWith, one } from "./page.js";

const grid = new Grid();
const dialog = one("dialog");

function writeSnippet() {
  const [list, box] = [one("select", dialog), one("textarea", dialog)];
  const panels = list.value || null;
  const address = addressWith({ ...grid.chosen, panels }, dialog.dataset.page).href;
  const frame = el("iframe", {
    src: address,
    title: one("h1").textContent,
    width: "100%",
    height: panels && list.length > 2 ? "480" : "680",
    style: { border: "0" },
    loading: "lazy",
    allow: "fullscreen",
  });
  box.value = frame.outerHTML;
  one("a", dialog).href = address;
  one("[role=status]", dialog).textContent = "";
}

async function copy() {
  one("textarea", dialog).select();
  // On plain http, and in another site's frame, browsers withhold the newer way.
  const copied = await navigator.clipboard?.writeText(one("textarea", dialog).value).then(
    () => true,
    () => false,
  );
  const done = copied || document.execCommand("copy");
  one("[role=status]", dialog).textContent = done ? "Copied." : "Copy the selected text.";
}

explainInPlace();
if (dialog) {
  one(".site-local", dialog).hidden = !/^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
  one("select", dialog).addEventListener("change", writeSnippet);
  one(".site-copy", dialog).addEventListener("click", copy);
  one(".site-embed").addEventListener("click", async () => {
    await grid.opened;
    const panels = grid.picture.panelTitles.map((title, i) => new Option(title, `${i + 1}`));
    const list = one("select", dialog);
    list.replaceChildren(...panels, new Option("The whole view", ""));
    writeSnippet();
    dialog.showModal();
  });
}
