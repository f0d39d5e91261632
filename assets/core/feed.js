// @ts-check
// The tab's one socket for what gnnviz/serving/feeds.py pushes: frames, progress, and that the
// page must run again. Each message is asked for only when the last has been drawn.

import { el } from "./element.js";

/**
 * @typedef {{ticket: string, feed: number, seen: number, over: boolean, parent: HTMLElement,
 *   note: HTMLElement, again: () => void}} Listener
 * @typedef {(frame: Uint8Array) => unknown} Taker
 */

const RETRY_MS = [200, 1000, 2000];
const REPEAT_MS = 3000;
const HIDDEN_MS = 1000; // between the frames of a tab that nobody sees
const KEPT_TAKERS = 4;

/** @type {Map<HTMLElement, Listener>} */
const listeners = new Map();
/** @type {Map<number, Taker>} */
const takers = new Map();
/** @type {WebSocket | undefined} */
let socket;
let failures = 0;

/** @param {number} feed @param {Taker} take */
export function takeFrames(feed, take) {
  takers.set(feed, take);
  for (const old of [...takers.keys()].slice(0, -KEPT_TAKERS)) takers.delete(old);
}

/**
 * Follows a feed until `parent` leaves the page or gets another. `again` runs its fragment.
 * @param {HTMLElement} parent @param {{ticket: string, feed: number}} named
 * @param {URL} folder @param {() => void} again
 */
export function listen(parent, { ticket, feed }, folder, again) {
  const earlier = listeners.get(parent);
  if (earlier?.ticket === ticket) return void Object.assign(earlier, { again });
  earlier?.note.remove();
  const note = el("div.gv-queue", { role: "status" });
  parent.append(note);
  const listener = { ticket, feed, seen: 0, over: false, parent, note, again };
  listeners.set(parent, listener);
  if (socket) ask(listener);
  else connect(folder);
}

function current() {
  for (const parent of listeners.keys()) if (!parent.isConnected) listeners.delete(parent);
  return [...listeners.values()];
}

/** @param {Listener} listener */
function ask(listener) {
  if (socket?.readyState !== WebSocket.OPEN || listener.over) return;
  if (current().includes(listener)) socket.send(`${listener.ticket} ${listener.seen}`);
}

/** @param {URL} folder */
function connect(folder) {
  socket = new WebSocket(new URL("feed", folder).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => receive(data);
  socket.onopen = () => {
    failures = 0;
    current().forEach(ask);
  };
  socket.onclose = () => {
    const retry = () => {
      socket = undefined;
      const waiting = current().filter((listener) => !listener.over);
      if (waiting.length) connect(folder);
      // Behind a proxy that lets only Streamlit's socket through, the page still moves on.
      if (failures > 1) for (const listener of waiting) listener.again();
    };
    setTimeout(retry, RETRY_MS[failures++] ?? RETRY_MS.at(-1));
  };
}

/** @param {ArrayBuffer} message a length, a JSON header, and then a payload or nothing */
async function receive(message) {
  const length = new DataView(message).getUint32(0, true);
  const news = JSON.parse(new TextDecoder().decode(new Uint8Array(message, 4, length)));
  const frame = new Uint8Array(message, 4 + length);
  const listener = current().find(({ feed }) => feed === news.feed);
  if (!listener) return;
  if (news.again) return insist(listener);
  if ("place" in news || news.ended) {
    const text = `Waiting for a free worker: number ${news.place} in the queue`;
    listener.note.textContent = news.place ? text : "";
  }
  if (news.progress) {
    const told = new CustomEvent("gv-progress", { detail: news.progress });
    document.querySelector(".gv-progress")?.dispatchEvent(told);
  }
  const take = takers.get(news.feed);
  try {
    if (frame.length) await take?.(frame);
  } finally {
    await new Promise((painted) => {
      requestAnimationFrame(painted);
      setTimeout(painted, HIDDEN_MS);
    });
    // A frame that came before its view is asked for again.
    if (take || !frame.length) Object.assign(listener, { seen: news.count, over: !!news.ended });
    ask(listener);
  }
}

/** Streamlit drops the request if its own connection is down. @param {Listener} listener */
function insist(listener) {
  if (!current().includes(listener)) return;
  listener.over = true;
  listener.again();
  setTimeout(() => insist(listener), REPEAT_MS);
}
