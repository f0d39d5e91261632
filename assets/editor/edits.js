// Changes to a drawing, whose form gnnviz/datasets/drawing_state.py defines.
// Each gives a new drawing and leaves the old one whole, so that Undo need only keep it.

export const MARKS = ["Automatic", "Training", "Validation", "Test", "Unused"];

/** An edit that cannot be made. Its message is for the user. */
export class Refusal extends Error {}

export const blank = () => ({
  nodes: [],
  edges: [],
  directed: false,
  classes: [],
  features: "one-hot",
  source: "",
});

export function addNode(drawing, x, y) {
  const name = unusedName(drawing.nodes.map((node) => node.name));
  const node = { name, x, y, target: -1, mark: 0, signal: 0, origin: -1 };
  return { ...drawing, nodes: [...drawing.nodes, node] };
}

export function changeNode(drawing, index, changes) {
  const node = drawing.nodes[index];
  if (Object.entries(changes).every(([key, value]) => node[key] === value)) return drawing;
  return { ...drawing, nodes: drawing.nodes.with(index, { ...node, ...changes }) };
}

export function renameNode(drawing, index, typed) {
  const names = drawing.nodes.map((node) => node.name);
  return changeNode(drawing, index, { name: checkedName(typed, names, index, "node") });
}

export function removeNode(drawing, index) {
  const shifted = (end) => (end > index ? end - 1 : end);
  const edges = drawing.edges
    .filter(([from, to]) => from !== index && to !== index)
    .map(([from, to, weight]) => [shifted(from), shifted(to), weight]);
  return { ...drawing, nodes: drawing.nodes.toSpliced(index, 1), edges };
}

export function moveAll(drawing, points) {
  const nodes = drawing.nodes.map((node, i) => ({
    ...node,
    x: points[2 * i],
    y: points[2 * i + 1],
  }));
  return { ...drawing, nodes };
}

/** The index of the edge from one node to another, or -1. */
export function findEdge({ edges, directed }, from, to) {
  return edges.findIndex(
    ([a, b]) => (a === from && b === to) || (!directed && a === to && b === from),
  );
}

export function addEdge(drawing, from, to) {
  if (findEdge(drawing, from, to) >= 0) return drawing;
  return { ...drawing, edges: [...drawing.edges, [from, to, 1]] };
}

export const removeEdge = (drawing, index) => ({
  ...drawing,
  edges: drawing.edges.toSpliced(index, 1),
});

export function setWeight(drawing, index, weight) {
  if (!Number.isFinite(weight)) throw new Refusal("A weight must be a number, such as 0.5.");
  return { ...drawing, edges: drawing.edges.with(index, drawing.edges[index].with(2, weight)) };
}

/** Where the opposite edge is there too, the two swap their weights. */
export function reverseEdge(drawing, index) {
  const [from, to, weight] = drawing.edges[index];
  const opposite = findEdge(drawing, to, from);
  const edges = drawing.edges.with(index, [to, from, weight]);
  if (opposite >= 0) edges[opposite] = [from, to, drawing.edges[opposite][2]];
  return { ...drawing, edges };
}

/** Edges point the way they were drawn. Two opposite ones become one, with the larger weight. */
export function setDirected(drawing, directed) {
  if (directed) return { ...drawing, directed };
  const kept = new Map();
  for (const edge of drawing.edges) {
    const pair = `${Math.min(edge[0], edge[1])} ${Math.max(edge[0], edge[1])}`;
    if (!kept.has(pair) || kept.get(pair)[2] < edge[2]) kept.set(pair, edge);
  }
  return { ...drawing, directed, edges: [...kept.values()] };
}

/** With classes added, if need be, until there is one of this index. */
export function withClass(drawing, index) {
  if (index < drawing.classes.length) return drawing;
  const classes = [...drawing.classes, unusedName(drawing.classes, "Class ")];
  return withClass({ ...drawing, classes }, index);
}

export function paintClass(drawing, index, target) {
  return changeNode(withClass(drawing, target), index, { target });
}

export function renameClass(drawing, index, typed) {
  const { classes } = withClass(drawing, index);
  return { ...drawing, classes: classes.with(index, checkedName(typed, classes, index, "class")) };
}

function unusedName(names, prefix = "") {
  const taken = new Set(names);
  let number = names.length + 1;
  while (taken.has(prefix + number)) number++;
  return prefix + number;
}

function checkedName(typed, names, index, noun) {
  const name = typed.trim().toWellFormed();
  if (!name) throw new Refusal(`Every ${noun} needs a name.`);
  if (names.some((other, i) => other === name && i !== index)) {
    throw new Refusal(`Another ${noun} is called “${name}”. Choose a different name.`);
  }
  return name;
}
