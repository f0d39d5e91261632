// The menu behind each panel's save button.

import { el } from "../core/dom.js";
import { raster, vector } from "./capture.js";
import { record } from "./video.js";

const shown = (root, selector) =>
  [...root.querySelectorAll(selector)].find((e) => e.checkVisibility());

export function offerExports(root) {
  root.addEventListener("gv-save", ({ target }) => open(root, target));
}

function open(root, button) {
  const panel = button.closest(".gv-panel");
  const chart = shown(panel, 'svg[role="img"]');
  const player = shown(root, ".gv-player")?.player;
  const png = (element) => async () => {
    const canvas = await raster(element, 2);
    return new Promise((resolve) => canvas.toBlob(resolve));
  };
  const video = (element) => player?.last > 0 && ((progress) => record(element, player, progress));
  const kinds = {
    "PNG of this panel": png(panel),
    "PNG of all panels": png(root),
    "SVG of this chart": chart && (() => new Blob([vector(chart)], { type: "image/svg+xml" })),
    "Video of this panel": video(panel),
    "Video of all panels": video(root),
    "Web page that plays offline": root.replay,
  };
  const name = panel
    .querySelector("h3")
    .textContent.toLowerCase()
    .match(/[\p{L}\d]+/gu) ?? ["gnnviz"];
  const status = el("p", { role: "status" });
  const save = async (make) => {
    menu.replaceChildren(status);
    status.textContent = "Saving…";
    try {
      const file = await make((share) => {
        status.textContent = `Recording: ${Math.round(100 * share)}%. Keep this tab in front.`;
      });
      const href = URL.createObjectURL(file);
      el("a", { href, download: `${name.join("-")}.${file.type.match(/\/(\w+)/)[1]}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      menu.remove();
    } catch (error) {
      status.textContent = `It could not be saved: ${error.message}`;
    }
  };
  const offered = Object.entries(kinds).filter(([, make]) => make);
  const { right, bottom } = button.getBoundingClientRect();
  const top = Math.min(bottom + 4, innerHeight - 32 * offered.length - 16);
  const menu = el(
    "div.gv-menu",
    {
      popover: "auto",
      style: { top: `${top}px`, right: `${innerWidth - right}px` },
      ontoggle: ({ newState }) => newState === "closed" && menu.remove(),
    },
    offered.map(([text, make]) =>
      el("button", { type: "button", onclick: () => save(make) }, text),
    ),
  );
  button.after(menu);
  menu.showPopover();
  menu.firstChild.focus();
}
