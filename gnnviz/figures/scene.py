"""A task's graph as the browser draws it. assets/core/scene.js reads it."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary, ref

import numpy as np
from cachetools import LRUCache, cached

from gnnviz.analysis.runner import IN_PLACE, QUICK_NODES, Runner, structure
from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.figures.payload import pack
from gnnviz.graphs.disk_cache import remembered
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.layout import layout
from gnnviz.graphs.sample import neighbourhood, sample_nodes, subgraph
from gnnviz.graphs.trees import tiled
from gnnviz.params import short

MOST_NODES = 20_000
MOST_EDGES = 100_000
MOST_EMBEDDED = 4_000
_MOST_EMBEDDED_GRAPHS = 1_500
_MOST_GRAPHS = 30
_NEIGHBOURHOOD = 300


@dataclass(frozen=True, eq=False)
class Scene:
    """Browsers fetch `payload` by `key`, its hash, for as long as the scene lives."""

    sent_once = True  # to each worker

    key: str
    payload: bytes
    nodes: np.ndarray  # the task's nodes that are drawn; index any value for each node by it
    points: np.ndarray
    note: str  # what is left out, if anything

    def __reduce__(self) -> tuple[Any, ...]:
        """One that a worker has made is served by the process that it comes to."""
        return _arrived, (self.key, self.payload, self.nodes, self.points, self.note)

    def places(self, nodes: np.ndarray) -> np.ndarray:
        """Where these nodes of the task are among the drawn ones, or −1."""
        found = np.searchsorted(self.nodes, nodes).clip(max=len(self.nodes) - 1)
        return np.where(self.nodes[found] == nodes, found, -1)

    def place(self, node: int) -> int:
        return int(self.places(np.array([node]))[0])


SERVED: WeakValueDictionary[str, Scene] = WeakValueDictionary()
_of_task: WeakKeyDictionary[Task, Scene] = WeakKeyDictionary()
_of_items: WeakKeyDictionary[Task, Scene] = WeakKeyDictionary()


def _arrived(key: str, *rest: Any) -> Scene:
    return SERVED.setdefault(key, Scene(key, *rest))


def scene_of(task: Task, runner: Runner = IN_PLACE) -> Scene:
    """The whole graph or, if that is too large to draw, a sample that says so."""
    if task not in _of_task:
        graph = task.graph
        if runner is not IN_PLACE and (
            graph.node_count > MOST_NODES or len(graph.senders) > MOST_EDGES
        ):  # even to choose the sample takes long
            _of_task[task] = runner.run("Layout", ref(task), scene_of, task)
        else:
            _of_task[task] = scene_of_part(task, *_drawn(task), runner=runner)
    return _of_task[task]


def known(tasks: Iterable[Task]) -> dict[Task, Scene]:
    """The scenes that are at hand, for another process to `adopt`."""
    return {task: _of_task[task] for task in tasks if task in _of_task}


def adopt(scenes: dict[Task, Scene]) -> None:
    _of_task.update(scenes)


def _laid_out(task: Task) -> Graph:
    """With any held-out edges, so that the nodes stay in their places whichever are hidden."""
    return task.links.whole if task.links else task.graph


def _drawn(task: Task) -> tuple[np.ndarray, str]:
    graph = _laid_out(task)
    if graph.graph_count > _MOST_GRAPHS:
        count = np.clip(QUICK_NODES * graph.graph_count // graph.node_count, 6, _MOST_GRAPHS)
        chosen = np.linspace(0, graph.graph_count - 1, count).astype(int)
        note = f"{count} of the {graph.graph_count:,} graphs."
        return np.flatnonzero(np.isin(graph.graph_of, chosen)), note
    nodes = sample_nodes(graph, MOST_NODES)
    note = f"A sample of {len(nodes):,} of the {graph.node_count:,} nodes."
    return nodes, note if len(nodes) < graph.node_count else ""


def scene_of_part(
    task: Task,
    nodes: np.ndarray,
    note: str,
    points: np.ndarray | None = None,
    runner: Runner = IN_PLACE,
) -> Scene:
    """These sorted nodes, with the edges among them. Keep the result while it is shown.

    If edges are predicted, a node for each drawn edge follows, and lies on it.
    """
    whole = task.graph
    graph = whole if len(nodes) == whole.node_count else subgraph(whole, nodes)
    edges = graph.listed
    if len(edges) > MOST_EDGES:
        note = f"{note} {MOST_EDGES:,} of their {len(edges):,} edges are drawn.".strip()
        edges = np.sort(np.random.default_rng(0).choice(edges, MOST_EDGES, replace=False))
    if points is None and task.links:
        part = _laid_out(task) if graph is whole else subgraph(_laid_out(task), nodes)
        points = _layout(part, runner)
    elif points is None:
        points = tiled(graph, whole.owners[nodes]) if task.vocabulary else _layout(graph, runner)
    ends = np.column_stack([graph.senders, graph.receivers])[edges]
    data: dict[str, Any] = {
        "edges": ends,
        "directed": graph.directed,
        "weights": graph.weights[edges] if (graph.weights != 1).any() else None,
        "edgeKinds": edge_kinds(task, graph, edges),
        "edgeKindNames": task.edge_kinds,
        "names": graph.names and [*map(short, graph.names)],
        "item": task.level,
    }
    if task.level == "edge":
        data["firstEdgeNode"] = len(nodes)
        keys = (whole.receivers * whole.node_count + whole.senders)[whole.listed]
        items = np.searchsorted(keys, nodes[ends] @ [1, whole.node_count])
        nodes = np.concatenate([nodes, whole.node_count + items])
        points = np.vstack([points, _on_edges(points[ends], graph.directed)])
        data["names"] = [short(task.on_nodes.graph.name(node), 80) for node in nodes]
    return _served(task.on_nodes, nodes, points, note, data)


def scene_around(task: Task, node: int) -> Scene:
    """The whole graph if it can be drawn, else this node's surroundings."""
    whole = scene_of(task)
    if not whole.note:
        return whole
    nodes = neighbourhood(task.graph, node, _NEIGHBOURHOOD)
    note = f"The {len(nodes):,} nodes nearest to {short(task.graph.name(node))}."
    return scene_of_part(task, nodes, note)


def scene_of_items(task: Task) -> Scene:
    """For an embedding: few enough nodes for t-SNE or, of a collection, a point for each graph."""
    if task not in _of_items:
        _of_items[task] = _of_graphs(task) if task.level == "graph" else _of_nodes(task)
    return _of_items[task]


def _of_nodes(task: Task) -> Scene:
    scene, graph = scene_of(task), task.graph
    if len(scene.nodes) <= MOST_EMBEDDED:
        return scene
    drawn = scene.nodes[scene.nodes < graph.node_count]
    count = max(2, MOST_EMBEDDED * len(drawn) // len(scene.nodes))
    kept = sample_nodes(subgraph(graph, drawn), count)
    note = f"A sample of {len(kept):,} of the {graph.node_count:,} nodes."
    return scene_of_part(task, drawn[kept], note, scene.points[kept])


def _of_graphs(task: Task) -> Scene:
    count = task.graph.graph_count
    graphs = np.sort(np.random.default_rng(0).permutation(count)[:_MOST_EMBEDDED_GRAPHS])
    note = f"A sample of {len(graphs):,} of the {count:,} graphs." * (len(graphs) < count)
    data = {"edges": np.zeros((0, 2), int), "names": [*map(task.graph_title, graphs.tolist())]}
    data |= {"ofGraphs": True, "item": "graph"}
    return _served(task, graphs, np.zeros((len(graphs), 2)), note, data)


def of_points(task: Task, values: np.ndarray, none: float = UNLABELLED) -> np.ndarray:
    """From a value for each item, one for each point of `scene_of_items`."""
    spread = values if task.level == "graph" else task.per_node(values, none)
    return spread[scene_of_items(task).nodes]


def edge_kinds(task: Task, graph: Graph, edges: np.ndarray) -> np.ndarray | None:
    """For these edges of a part of the task's graph: indices into `task.edge_kinds`."""
    labels = graph.edge_features
    return labels[edges].argmax(axis=1) if task.edge_kinds and labels is not None else None


def _served(
    task: Task, nodes: np.ndarray, points: np.ndarray, note: str, data: dict[str, Any]
) -> Scene:
    parts = task.part_numbers
    labels = {
        "targets": task.targets[nodes],
        "classNames": task.class_titles,
        "parts": parts[nodes],
    }
    payload = pack(
        data | labels | {"points": points, "note": note and f"{note} Training uses all."}
    )
    key = blake2b(payload + nodes.tobytes(), digest_size=16).hexdigest()
    return _arrived(key, payload, nodes, points, note)


def _on_edges(ends: np.ndarray, directed: bool) -> np.ndarray:
    """Midway; off the middle if there may be an edge back; and beside the node for a loop."""
    senders, receivers = ends[:, 0], ends[:, 1]
    loops = (senders == receivers).all(axis=1, keepdims=True)
    return senders + (0.62 if directed else 0.5) * (receivers - senders) + 0.06 * loops


@cached(LRUCache(200), key=lambda graph: graph.fingerprint, lock=Lock())
def _quick_layout(graph: Graph) -> np.ndarray:
    return layout(graph)


def _layout(graph: Graph, runner: Runner) -> np.ndarray:
    if graph.positions is not None:
        return layout(graph)
    if graph.node_count <= QUICK_NODES:
        return _quick_layout(graph)
    key, bare = f"{graph.fingerprint}-layout", structure(graph)
    return remembered(key, lambda: (runner.run("Layout", key, layout, bare),))[0]
