// @ts-check
// Speaks to gnnviz/classroom/api.py.

/** The app's own address, with its sub-path. */
export const ROOT = new URL("../../../", import.meta.url);

const PATIENCE_MS = 12_000;
const SILENCE_MS = 35_000; // the server speaks every 15 s

/** The server has answered, and said no. Any other error means that it was not reached. */
export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @param {string} name */
export const addressOf = (name) => new URL(`class/api/${name}`, ROOT).href;

/** @param {string} name @param {object} [sent] @returns {Promise<any>} */
export async function ask(name, sent) {
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), PATIENCE_MS);
  const headers = { "Content-Type": "application/json" };
  const posted = sent && { method: "POST", headers, body: JSON.stringify(sent) };
  try {
    const response = await fetch(addressOf(name), { ...posted, signal: stop.signal });
    const reply = await response.json();
    if (!response.ok) throw new Refusal(reply.problem, response.status);
    return reply;
  } finally {
    clearTimeout(timer);
  }
}

/** Runs tasks one after another, so that no reply overtakes a later one. */
export function inTurn() {
  let last = Promise.resolve();
  /** @param {() => Promise<void>} task */
  return (task) => {
    last = last.then(task, task);
    return last;
  };
}

/**
 * Calls `changed` when the class has moved on. While the line is down, it calls every few seconds.
 * @param {() => void} changed
 */
export function listen(changed) {
  /** @type {?WebSocket} */
  let socket = null;
  let timer = 0;

  /** @param {number} delay */
  function reconnectIn(delay) {
    clearTimeout(timer);
    timer = setTimeout(connect, delay);
  }

  function connect() {
    if (socket) {
      socket.onclose = socket.onmessage = null;
      socket.close();
      changed();
    }
    socket = new WebSocket(addressOf("changes").replace(/^http/, "ws"));
    socket.onmessage = ({ data }) => {
      reconnectIn(SILENCE_MS);
      if (data === "changed") changed();
    };
    socket.onclose = () => reconnectIn(1500 + 1500 * Math.random()); // not the whole hall at once
    reconnectIn(SILENCE_MS);
  }

  connect();
  // A phone that slept may hold a socket that is dead.
  document.addEventListener("visibilitychange", () => document.hidden || connect());
  addEventListener("online", connect);
}
