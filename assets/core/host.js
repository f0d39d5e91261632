// Keeps one view alive in each Streamlit component, and feeds it the updates.

import { offerExports } from "../export/menu.js";
import { replay } from "../export/replay.js";
import { SharedColour } from "./choices.js";
import { button, el } from "./dom.js";
import { SharedEpoch } from "./epoch.js";
import { takeFrames } from "./feed.js";
import { showOnly, stopAt } from "./panels.js";
import { unpack } from "./payload.js";
import { offerProjector } from "./projector.js";
import { Scene } from "./scene.js";

const KEPT_SCENES = 6;
/** @type {Map<string, Promise<?Scene>>} These outlive a page, and so does their selection. */
const scenes = new Map();
const hosts = new WeakMap();

/**
 * A view is the default export of a file in `views/`: a class built with `(root, send)`,
 * whose `update(data)` draws. `send(value)` hands a JSON value to the page's Python.
 * `post(slot, value)` is Streamlit's. It keeps only the last value of a slot, and calls Python
 * when that changes, so the colouring has a slot apart from the view's own messages.
 */
export async function present(parent, bytes, folder, post, pushed = false) {
  if (!hosts.has(parent)) hosts.set(parent, newHost(parent));
  const host = hosts.get(parent);
  if (!host.root.isConnected) parent.append(host.root);
  host.post = post;
  const data = unpack(bytes);
  // The frames of a feed follow the picture that names it, until the page sends another.
  if (!pushed) {
    const { feed } = data;
    if (feed && feed === host.feed) return;
    host.feed = feed;
    const take = (frame) => host.feed === feed && present(parent, frame, folder, host.post, true);
    if (feed) takeFrames(feed, take);
  }
  const update = ++host.updates;
  const [{ default: View }, ...fetched] = await Promise.all([
    import(`../views/${data.view}.js`),
    ...data.scenes.map((key) => fetchScene(new URL(`scenes/${key}`, folder))),
  ]);
  if (update !== host.updates) return;
  if (fetched.includes(null)) {
    return offerRetry(host, () => present(parent, bytes, folder, host.post, true));
  }
  if (!(host.view instanceof View)) {
    host.root.replaceChildren();
    host.root.dataset.view = data.view;
    host.view = new View(host.root, (value) => host.post("message", value));
  }
  host.root.replay = () => replay(host.root, folder, [bytes, ...fetched.map((s) => s.bytes)]);
  host.epoch.around(data, () => host.view.update({ ...data, scene: fetched[0], scenes: fetched }));
  host.colour.follow(data.colour);
  showOnly(host.root, data.shownPanels);
  stopAt(host.root, data.shownFrame);
}

function newHost(parent) {
  const host = { root: screenFilling(parent), updates: 0 };
  // The time makes it news, also if Python has chosen another since the same one was sent.
  const tell = (slot) => (message) => host.post(slot, { ...message, at: Date.now() });
  host.colour = new SharedColour(host.root, tell("colour"));
  host.epoch = new SharedEpoch(host.root, tell("message"));
  return host;
}

/** The old picture goes too, since it may be of another graph. */
function offerRetry(host, retry) {
  host.view = null;
  delete host.root.dataset.view;
  const advice = "The graph did not arrive. Check your connection, or reload the page. ";
  host.root.replaceChildren(el("p", { role: "alert" }, advice, button("Try again", retry)));
}

/** An element that knows how much of the screen is taken by what stands above it. */
function screenFilling(parent) {
  const root = el("div.gv-view");
  offerExports(root);
  offerProjector(root);
  const page = parent.closest('[data-testid="stMainBlockContainer"]');
  const observer = new ResizeObserver(() =>
    requestAnimationFrame(() => {
      if (!root.isConnected) return observer.disconnect();
      const above = root.getBoundingClientRect().top - page.getBoundingClientRect().top;
      root.style.setProperty("--gv-above", `${Math.ceil(above)}px`);
    }),
  );
  if (page) observer.observe(page);
  return root;
}

/** Gives null if the network or the server fails, and then asks anew the next time. */
function fetchScene(address) {
  if (!scenes.has(address.href)) {
    if (scenes.size >= KEPT_SCENES) scenes.delete(scenes.keys().next().value);
    const scene = fetch(address)
      .then((response) => (response.ok ? response.arrayBuffer() : Promise.reject(response)))
      .then(
        (buffer) => {
          const bytes = new Uint8Array(buffer);
          return new Scene({ ...unpack(bytes), bytes });
        },
        () => {
          scenes.delete(address.href);
          return null;
        },
      );
    scenes.set(address.href, scene);
  }
  return scenes.get(address.href);
}
