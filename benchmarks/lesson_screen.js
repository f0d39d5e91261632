// @ts-check
// Draws a picture that the server sent, without Streamlit, and says what can be seen of it.

/** @typedef {{payload: string, scenes: Record<string, string>, hidden: string[]}} Sent base 64 */

const /** @type {Record<string, string>} */ scenes = {};
const decoded = (/** @type {string} */ text) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0));
const fromTheServer = fetch.bind(window);
// The server forgets a scene once no page shows it.
window.fetch = async (address) => {
  const scene = scenes[String(address).split("/scenes/")[1]];
  return scene ? new Response(decoded(scene)) : fromTheServer(address);
};

/** @param {Sent} sent */
async function drawScreen({ payload, hidden, scenes: own }) {
  Object.assign(scenes, own);
  const [main, folder] = [document.createElement("main"), new URL("/_gnnviz/", location.href)];
  const marks = document.createElement("div");
  marks.className = hidden.map((name) => `st-key-hide-${name}`).join(" ");
  document.body.replaceChildren(marks, main);
  const { present } = await import(`${folder}assets/core/host.js`);
  await present(main, decoded(payload), folder, () => {});
  // Charts draw once they know their size.
  for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);

  /** @type {(selector: string) => any[]} */
  const seen = (selector) => [...main.querySelectorAll(selector)].filter((e) => e.checkVisibility());
  const planes = seen("canvas").flatMap(({ plane }) => (plane?.scene ? [plane] : []));
  const numbers = seen(".gv-note, .gv-sum, .gv-cell, h3, td").map((each) => each.innerText);
  const things = {
    square: planes.some((p) => p.squares?.some(Boolean)) || seen(".gv-node.gv-given").length > 0,
    ring: planes.some((p) => p.node >= 0),
    chart: seen(".gv-chart").length > 0,
    table: seen('table, [role="grid"]').length > 0,
    player: seen(".gv-player").length > 0,
  };
  return {
    text: main.innerText,
    printed: numbers.join("\n"), // without the ticks of axes and legends
    nodes: planes.flatMap(({ scene }) => scene.names ?? []),
    things: Object.entries(things).flatMap(([name, there]) => (there ? [name] : [])),
    filtered: seen(".gv-chosen-panels").length > 0,
  };
}

Object.assign(window, { drawScreen });
