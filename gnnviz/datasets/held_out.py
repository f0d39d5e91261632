"""Any graph as a task of link prediction: some edges are hidden, to be found again."""

from dataclasses import replace

import numpy as np

from gnnviz.datasets.features import fallback_features, kind_of_features
from gnnviz.datasets.task import Links, Split, Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.pairs import non_edge_count, non_edges, pair_numbers
from gnnviz.params import counted

VALIDATION_SHARE = 0.05
TEST_SHARE = 0.1
FEWEST_EDGES = 10


def with_held_out_edges(task: Task, seed: int, leak: bool = False) -> Task:
    """Its graph lacks the held-out edges, unless they `leak`. Any classes stay, to colour by."""
    _check(task.graph)
    task = task.for_drawing
    whole, random = task.graph, np.random.default_rng(seed)
    ends = np.cumsum(_held_out_counts(whole))
    *held, kept = np.split(random.permutation(whole.pairs), ends)
    decoys = random.permutation(non_edges(whole, ends[-1], random, repeats=False))
    graph = whole if leak else without_edges(whole, np.concatenate(held))
    edges = [kept, *held]
    others = [non_edges(graph, len(kept), random), *np.split(decoys, ends[:1])]
    sizes = [len(part) for part in edges]
    links = Links(
        pairs=np.concatenate([each for part in zip(edges, others, strict=True) for each in part]),
        joined=np.concatenate([np.arange(2 * size) < size for size in sizes]),
        split=Split(*np.split(np.arange(2 * sum(sizes)), 2 * np.cumsum(sizes[:2]))),
        whole=whole,
        leaked=leak,
    )
    none = np.zeros(0, dtype=int)
    return Task(
        graph,
        task.targets,
        task.class_names,
        Split(none, none, none),
        task.signal,
        attributes=task.attributes,
        links=links,
    )


def without_edges(graph: Graph, pairs: np.ndarray) -> Graph:
    """In neither direction. Features that follow from the edges are made anew from the rest."""
    senders, receivers, labels = graph.senders, graph.receivers, graph.edge_features
    numbers = pair_numbers(np.column_stack([senders, receivers]))
    kept = (senders == receivers) | ~np.isin(numbers, pair_numbers(pairs), kind="sort")
    rest = replace(
        graph,
        senders=senders[kept],
        receivers=receivers[kept],
        weights=graph.weights[kept],
        edge_features=None if labels is None else labels[kept],
    )
    kind = kind_of_features(graph)
    return replace(rest, features=fallback_features(rest, kind)) if kind else rest


def _held_out_counts(graph: Graph) -> list[int]:
    return [max(1, round(share * len(graph.pairs))) for share in (VALIDATION_SHARE, TEST_SHARE)]


def _check(graph: Graph) -> None:
    if graph.graph_count > 1:
        raise GnnvizError(
            f"Links are predicted within one graph, and this data holds {graph.graph_count:,} "
            "separate ones. Choose data with one graph, or set the task to labels."
        )
    if (edges := len(graph.pairs)) < FEWEST_EDGES:
        raise GnnvizError(
            f"This graph has {counted(edges, 'edge')} between different nodes, and predicting "
            f"links needs {FEWEST_EDGES}, so that a tenth can be hidden for the test. Add edges, "
            "or choose a larger graph."
        )
    if (free := non_edge_count(graph)) < (needed := sum(_held_out_counts(graph))):
        raise GnnvizError(
            f"This graph has {counted(free, 'pair')} of nodes without an edge, and predicting "
            f"links needs {needed:,}: one to set against each hidden edge. Remove edges, or choose "
            "a sparser graph."
        )
