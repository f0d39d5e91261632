"""Graphs of a collection as small cards. assets/widgets/gallery.js draws them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import streamlit as st

from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.graphs.collection import batch
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.layout import layout
from gnnviz.graphs.sample import neighbourhood, subgraph
from gnnviz.graphs.trees import tiled
from gnnviz.ui.scene import edge_kinds
from gnnviz.ui.state.focus import Focus

CARDS = 12
MOST_NODES = 150
_MOST_KINDS = 40


class Pages:
    """Which page of which list a visitor has open in one gallery."""

    def __init__(self, name: str, focus: Focus) -> None:
        self.focus = focus
        key = f"gallery-{name}-{focus.whole.graph.fingerprint}"
        self.state: dict[str, Any] = st.session_state.setdefault(key, {"page": 0, "list": 0})

    def receive(self, message: Any) -> None:
        self.focus.receive(message)
        match message:
            case {"page": int(page), "list": int(chosen)}:
                self.state.update(page=max(0, page), list=max(0, chosen))

    def of(self, lists: Sequence[tuple[str, np.ndarray]]) -> dict[str, Any]:
        """`lists` are the graphs on offer, under their titles."""
        chosen = min(self.state["list"], len(lists) - 1)
        graphs = lists[chosen][1]
        count = max(1, -(-len(graphs) // CARDS))
        page = min(self.state["page"], count - 1)
        return {
            "lists": [title for title, _ in lists],
            "list": chosen,
            "page": page,
            "pages": count,
            "total": len(graphs),
            "chosen": self.focus.graph,
            **cards(self.focus.whole, graphs[page * CARDS :][:CARDS]),
        }


def cards(task: Task, graphs: Sequence[int] | np.ndarray) -> dict[str, Any]:
    kinds = [] if task.vocabulary else _node_kinds(task.graph)
    found = []
    for index in map(int, graphs):
        graph, points, size = _drawn(task.graph, index, bool(task.vocabulary))
        found.append(
            {
                "graph": index,
                "name": task.graph_name(index) + (" (part)" if size > graph.node_count else ""),
                "target": task.targets[index],
                "truth": truth(task, index),
                "points": points,
                "edges": np.column_stack([graph.senders, graph.receivers])[graph.listed],
                "edgeKinds": edge_kinds(task, graph, graph.listed),
                "kinds": np.array([kinds.index(n) for n in graph.names or ()]) if kinds else None,
            }
        )
    return {"cards": found, "kindNames": kinds, "edgeKindNames": task.edge_kinds}


def truth(task: Task, item: int) -> str:
    if task.targets[item] == UNLABELLED:
        return "unknown"
    if task.values is None:
        return task.class_names[task.targets[item]]
    return f"{task.values[item]:.3g}"


@per_graph
def _node_kinds(collection: Graph) -> list[str]:
    """Names that recur, as atoms' do, the most common first. Empty for names of single nodes."""
    names, counts = np.unique(collection.names or [], return_counts=True)
    if len(names) > _MOST_KINDS:
        return []
    return names[np.argsort(-counts, kind="stable")].tolist()


@per_graph
def _drawn(collection: Graph, index: int, worded: bool) -> tuple[Graph, np.ndarray, int]:
    graph = batch(collection, [index])
    size = graph.node_count
    if worded:
        return graph, tiled(graph, graph.owners), size
    if size > MOST_NODES:
        graph = subgraph(graph, neighbourhood(graph, int(graph.degrees.argmax()), MOST_NODES))
    return graph, layout(graph), size
