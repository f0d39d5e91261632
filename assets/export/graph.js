// The stand-alone page's script. graph.html puts vis-network, colours.js and element.js before it.
// biome-ignore-all lint/correctness/noUndeclaredVariables: those three declare them

const graph = JSON.parse(document.getElementById("graph").textContent);
const colourOf = (target) => css(classColour(target)).replace(/(\d+) (\d+) (\d+) \/ 1/, "$1,$2,$3");

const nodes = graph.nodes.map(({ id, label, x, y, target, part }) => ({
  id,
  x,
  y,
  label: String(label),
  shape: part === "train" ? "square" : "dot",
  color: colourOf(target),
  title: el("div", [String(label), graph.classNames[target], part].filter(Boolean).join(" · ")),
}));
const edges = graph.edges.map(({ from, to, weight }) => ({ from, to, title: `Weight ${weight}` }));

window.network = new vis.Network(
  document.querySelector("main"),
  { nodes, edges },
  {
    physics: false,
    layout: { improvedLayout: false },
    interaction: { hover: true, hideEdgesOnDrag: edges.length > 2000 },
    nodes: { size: 12 },
    edges: { smooth: false, color: "#b4b9c2", arrows: graph.directed ? "to" : "" },
  },
);

const share = (shown, total) => (shown < total ? `${shown} of ${total}` : String(total));
const summary = `${share(nodes.length, graph.totals.nodes)} nodes, ${share(edges.length, graph.totals.edges)} edges`;
const keys = graph.classNames.map((name, target) =>
  el("span", el("span", { style: { color: colourOf(target) } }, "● "), name),
);
document.querySelector("footer").append(...keys, el("span", "□ Training node"), el("b", summary));
