"""The node that is looked at, and the part of the graph that is drawn around it."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from gnnviz.datasets import molecules
from gnnviz.datasets.edits import Edits
from gnnviz.datasets.task import Task
from gnnviz.figures.scene import Scene, scene_of_part
from gnnviz.graphs.components import links
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.layout.formula import Formula
from gnnviz.graphs.molecules import has_rdkit
from gnnviz.graphs.sample import neighbourhood
from gnnviz.graphs.search import find_node
from gnnviz.params import short

MOST_WHOLE = 150
NEAREST = 80


@dataclass(frozen=True, eq=False)
class Focus:
    whole: Task
    item: int  # which graph, of a collection
    task: Task  # `whole`, that one graph of it, or a typed molecule
    node: int  # of `task.on_nodes`
    scene: Scene
    note: str  # which nodes are drawn, unless all are
    edits: Edits = field(default_factory=Edits)
    formula: Formula | None = None  # of a molecule
    smiles: str = ""  # as it was typed

    @classmethod
    def on(cls, whole: Task, item: int = 0) -> "Focus":
        task = whole.only(item) if whole.level == "graph" else whole
        node = task.graph.node_count if task.level == "edge" else _first_node(task.graph)
        scheme = molecules.scheme_of(whole)
        if scheme and has_rdkit() and task.graph.node_count <= molecules.MOST_DRAWN:
            return cls._on_molecule(whole, item, task, molecules.formula_of(task, scheme))
        return cls(whole, item, task, node, *_around(task, node))

    @classmethod
    def typed(cls, whole: Task, smiles: str, item: int = 0) -> "Focus":
        """`item` is the graph to go back to."""
        focus = cls._on_molecule(whole, item, *molecules.typed(whole, smiles))
        return replace(focus, smiles=smiles)

    @classmethod
    def _on_molecule(cls, whole: Task, item: int, task: Task, formula: Formula) -> "Focus":
        scene = scene_of_part(task, np.arange(task.graph.node_count), "", formula.points)
        return cls(whole, item, task, int(task.graph.degrees.argmax()), scene, "", formula=formula)

    def at(self, node: int) -> "Focus":
        """The picture holds still, unless it lacks the node or some of its neighbours."""
        needed = [node, *links(self.task.on_nodes.graph)[[node]].indices]
        if np.isin(needed, self.scene.nodes).all():
            return replace(self, node=node)
        scene, note = _around(self.task, node)
        return replace(self, node=node, scene=scene, note=note)

    def named(self, name: str) -> "Focus":
        return self.at(find_node(self.task.on_nodes.graph, name))


def _around(task: Task, node: int) -> tuple[Scene, str]:
    graph = task.graph
    nodes, note = np.arange(graph.node_count), ""
    if graph.node_count > MOST_WHOLE and not task.vocabulary:
        is_edge = node >= graph.node_count
        centre = graph.senders[graph.listed[node - len(nodes)]] if is_edge else node
        nodes = neighbourhood(graph, centre, NEAREST)
        if is_edge:
            nodes = np.union1d(nodes, links(task.on_nodes.graph)[[node]].indices)
        note = f"The {len(nodes)} nodes nearest to {short(graph.name(centre))}."
    return scene_of_part(task, nodes, note), note


def _first_node(graph: Graph) -> int:
    """One in the largest component with a few neighbours, so that its sum can be read."""
    degrees, few = graph.degrees, 3 if graph.node_count <= MOST_WHOLE else 5
    component = connected_components(links(graph))[1]
    oddness = 5 * np.abs(degrees - few) + np.abs(links(graph) @ degrees - 5 * few)
    return int(np.lexsort([oddness, -np.bincount(component)[component]])[0])
