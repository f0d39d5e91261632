"""The graph of a collection and the node that a visitor is looking at, from page to page."""

import math
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from gnnviz.datasets.edits import Edits
from gnnviz.datasets.task import Task
from gnnviz.graphs.components import links
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.sample import neighbourhood
from gnnviz.ui.scene import Scene, scene_of_part
from gnnviz.ui.state import workspace

MOST_WHOLE = 150
NEAREST = 80
MOST_EDITS = 50


class Focus:
    task: Task  # `whole`, or the one graph of it that is looked at
    scene: Scene
    node: int  # of `task.on_nodes`

    def __init__(self, whole: Task) -> None:
        self.whole = whole
        self.open(0)

    def open(self, graph: int) -> None:
        """Turn to this graph of the collection."""
        self.graph, self.edits = graph, Edits()
        self.task = task = self.whole.only(graph) if self.whole.level == "graph" else self.whole
        self.node = task.graph.node_count if task.level == "edge" else _first_node(task.graph)
        self._draw_around()

    def choose(self, node: int) -> None:
        """The picture holds still, unless it lacks the node or some of its neighbours."""
        self.node = node
        needed = [node, *links(self.task.on_nodes.graph)[[node]].indices]
        if not np.isin(needed, self.scene.nodes).all():
            self._draw_around()

    def receive(self, message: Any) -> None:
        """What a view sends after a click or an edit. What makes no sense is ignored."""
        match message:
            case {"graph": int(graph)} if 0 <= graph < self.whole.graph.graph_count:
                self.open(graph)
            case {"node": int(node)} if 0 <= node < self.task.on_nodes.graph.node_count:
                self.choose(node)
        match message:
            case {"edges": list(edges), "features": list(features)}:
                self.edits = self._checked(edges[:MOST_EDITS], features[:MOST_EDITS])

    def _checked(self, edges: list[Any], features: list[Any]) -> Edits:
        graph, pairs, values = self.task.graph, [], {}
        nodes, columns = range(graph.node_count), range(graph.feature_count)
        for entry in edges:
            match entry:
                case [int(sender), int(receiver)] if sender in nodes and receiver in nodes:
                    pairs.append((sender, receiver))
        for entry in features:
            match entry:
                case [int(node), int(column), int(value) | float(value)]:
                    if node in nodes and column in columns and math.isfinite(value):
                        values[node, column] = float(np.clip(value, -1e9, 1e9))
        return Edits(tuple(pairs), values)

    def _draw_around(self) -> None:
        graph, spread = self.task.graph, self.task.on_nodes.graph
        nodes, self.note = np.arange(graph.node_count), ""
        if graph.node_count > MOST_WHOLE and not self.task.vocabulary:
            is_edge = self.node >= graph.node_count
            centre = graph.senders[graph.listed[self.node - len(nodes)]] if is_edge else self.node
            nodes = neighbourhood(graph, centre, NEAREST)
            if is_edge:
                nodes = np.union1d(nodes, links(spread)[[self.node]].indices)
            self.note = f"The {len(nodes)} nodes nearest to {graph.name(centre)}."
        self.scene = scene_of_part(self.task, nodes, self.note)


def _first_node(graph: Graph) -> int:
    """The best-connected node; but in a large graph, a hub's neighbours would fill the picture."""
    degrees = graph.degrees
    if len(degrees) <= MOST_WHOLE:
        return int(degrees.argmax())
    component = connected_components(links(graph))[1]
    oddness = 5 * np.abs(degrees - 5) + np.abs(links(graph) @ degrees - 25)
    return int(np.lexsort([oddness, -np.bincount(component)[component]])[0])


def focus_on(task: Task) -> Focus:
    """The choice stays when only the split is another."""
    work = workspace.current()
    before = work.focus
    if before is None or before.whole is not task:
        work.focus = Focus(task)
        if before and before.whole.graph is task.graph:
            work.focus.open(before.graph)
            work.focus.choose(before.node)
    return work.focus
