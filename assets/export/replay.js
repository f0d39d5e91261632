// A view with its data as one web page, which plays without the server.

import { stateOf } from "./state.js";
import { wordsOnPage } from "./words.js";

async function base64(bytes) {
  const packed = new Blob([bytes]).stream().pipeThrough(new CompressionStream("gzip"));
  const blob = await new Response(packed).blob();
  const reader = new FileReader();
  await new Promise((resolve) => {
    reader.onload = resolve;
    reader.readAsDataURL(blob);
  });
  return reader.result.split(",")[1];
}

/** @param {Uint8Array[]} payloads the view's, then its scenes' */
export async function replay(root, folder, payloads) {
  // Before any wait, since a run may train on.
  const [state, { title, summary, caption, equation }] = [stateOf(root), wordsOnPage()];
  const response = await fetch(new URL(`replays/${root.dataset.view}`, folder));
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  page.title = title;
  page.querySelector("h1").prepend(title);
  page.querySelector("h1 small").append(summary);
  page.querySelector("header p").append(caption);
  page.querySelector("[role=math]").replaceWith(equation?.cloneNode(true) ?? "");
  const { dataset } = page.querySelector("main");
  dataset.state = JSON.stringify(state);
  dataset.payloads = (await Promise.all(payloads.map(base64))).join(" ");
  return new Blob(["<!doctype html>", page.documentElement.outerHTML], { type: "text/html" });
}
