// Plays a view on the stage, saves it in each way, and posts the results to test_other_browsers.py.

import { endsDiffer } from "./video_ends.js";

const post = (name, body) => fetch(name, { method: "POST", body });
const find = (selector, within = document) => within.querySelector(selector);

async function until(look) {
  while (!look()) await new Promise((resolve) => setTimeout(resolve, 20));
  return look();
}

async function saved(kind) {
  let address;
  HTMLAnchorElement.prototype.click = function () {
    address = this.href;
  };
  find(".gv-save").click();
  [...find(".gv-menu").children].find((entry) => entry.textContent === kind).click();
  await until(() => address || find(".gv-menu")?.textContent.includes("could not"));
  if (!address) throw new Error(find(".gv-menu").textContent);
  return (await fetch(address)).blob();
}

async function check() {
  await window.show("payload");
  const [{ plane }, { player }] = [find("canvas[role=img]"), find(".gv-player")];
  const first = String(plane.colours);
  await until(() => player.position > 1 && String(plane.colours) !== first);
  player.seek(2);
  player.speed.select.value = "2×";
  await post(
    "drawn",
    await new Promise((resolve) => setTimeout(() => plane.canvas.toBlob(resolve))),
  );
  const colours = [...plane.colours];
  await post("png", await saved("PNG of all panels"));
  find("main").style.width = "500px"; // a busy machine encodes slowly
  const video = await saved("Video of this panel").then(endsDiffer, ({ message }) => message);
  find(".gv-menu")?.remove();
  const frame = Object.assign(document.createElement("iframe"), { width: 1000, height: 600 });
  frame.srcdoc = await (await saved("Web page that plays offline")).text();
  document.body.append(frame);
  const replayed = await until(
    () => find("canvas[role=img]", frame.contentDocument)?.plane.colours,
  );
  return { colours, video, replayed: [...replayed], cells: find("image").getAttribute("href") };
}

addEventListener("error", ({ message }) => post("result", JSON.stringify({ error: message })));
check()
  .catch((error) => ({ error: `${error}\n${error.stack}` }))
  .then((result) => post("result", JSON.stringify(result)));
