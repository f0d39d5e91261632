"""Graphs of a collection as small cards. assets/widgets/gallery.js draws them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gnnviz.datasets.task import Task
from gnnviz.figures.predictions import truth
from gnnviz.figures.scene import edge_kinds
from gnnviz.graphs.collection import batch
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.layout import layout
from gnnviz.graphs.sample import neighbourhood, subgraph
from gnnviz.graphs.trees import tiled

CARDS = 12
MOST_NODES = 150
_MOST_KINDS = 40


class Page(NamedTuple):
    number: int = 0
    list: int = 0  # of the gallery's lists


def gallery(
    task: Task, lists: Sequence[tuple[str, np.ndarray]], page: Page, chosen: int | None
) -> dict[str, Any]:
    """`lists` are the graphs on offer, under their titles. The `chosen` one is outlined."""
    shown = min(page.list, len(lists) - 1)
    graphs = lists[shown][1]
    count = max(1, -(-len(graphs) // CARDS))
    number = min(page.number, count - 1)
    return {
        "lists": [title for title, _ in lists],
        "list": shown,
        "page": number,
        "pages": count,
        "total": len(graphs),
        "chosen": chosen,
        **cards(task, graphs[number * CARDS :][:CARDS]),
    }


def cards(task: Task, graphs: Sequence[int] | np.ndarray) -> dict[str, Any]:
    kinds = [] if task.vocabulary else _node_kinds(task.graph)
    found = []
    for index in map(int, graphs):
        graph, points, size = _drawn(task.graph, index, bool(task.vocabulary))
        found.append(
            {
                "graph": index,
                "name": task.graph_title(index) + (" (part)" if size > graph.node_count else ""),
                "target": task.targets[index],
                "truth": truth(task, index),
                "points": points,
                "edges": np.column_stack([graph.senders, graph.receivers])[graph.listed],
                "edgeKinds": edge_kinds(task, graph, graph.listed),
                "kinds": np.array([kinds.index(n) for n in graph.names or ()]) if kinds else None,
            }
        )
    return {"cards": found, "kindNames": kinds, "edgeKindNames": task.edge_kinds}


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
