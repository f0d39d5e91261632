"""A task with a few edges added or removed, and a few features changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from gnnviz.datasets.task import UNLABELLED, Split, Task
from gnnviz.graphs.graph import Graph

Pair = tuple[int, int]


@dataclass(frozen=True)
class Edits:
    edges: tuple[Pair, ...] = ()  # each is removed if the graph has it, and otherwise added
    features: Mapping[Pair, float] = field(default_factory=dict)  # by node and column


def edited(task: Task, edits: Edits) -> tuple[Task, np.ndarray]:
    """The new task, and for each of its items the place it had before, or −1 if it is new."""
    before = task.graph
    graph = _with_features(before, edits.features) if edits.features else before
    graph = _toggled(graph, edits.edges) if edits.edges else graph
    if task.level != "edge":
        return replace(task, graph=graph), np.arange(len(task.targets))
    places = {key: place for place, key in enumerate(_listed_keys(before).tolist())}
    origins = np.array([places.get(key, -1) for key in _listed_keys(graph).tolist()], dtype=int)
    split = Split(*(np.flatnonzero(np.isin(origins, p)) for p in task.split.parts().values()))
    targets = np.append(task.targets, UNLABELLED)[origins]
    values = None if task.values is None else np.append(task.values, np.nan)[origins]
    return replace(task, graph=graph, targets=targets, values=values, split=split), origins


def has_edge(graph: Graph, sender: int, receiver: int) -> bool:
    return bool(((graph.senders == sender) & (graph.receivers == receiver)).any())


def _listed_keys(graph: Graph) -> np.ndarray:
    return graph.senders[graph.listed] * graph.node_count + graph.receivers[graph.listed]


def _toggled(graph: Graph, pairs: tuple[Pair, ...]) -> Graph:
    """A new edge is like the most common one: it has the median weight and the usual label."""
    ends = np.array(pairs) if graph.directed else np.sort(pairs, axis=1)
    present, toggled = _listed_keys(graph), np.unique(ends @ [graph.node_count, 1])
    kept, added = graph.listed[~np.isin(present, toggled)], np.setdiff1d(toggled, present)
    keys = np.concatenate([present[~np.isin(present, toggled)], added])
    weight = np.median(graph.weights) if len(present) else 1.0
    labels = graph.edge_features
    if labels is not None:
        kinds, counts = np.unique(labels, axis=0, return_counts=True)
        usual = kinds[counts.argmax()] if len(kinds) else np.zeros(labels.shape[1])
        labels = np.vstack([labels[kept], np.tile(usual, (len(added), 1))])
    rewired = Graph.from_edges(
        graph.node_count,
        np.column_stack(np.divmod(keys, graph.node_count)),
        weights=np.concatenate([graph.weights[kept], np.full(len(added), weight)]),
        directed=graph.directed,
        features=graph.features,
        names=graph.names,
        positions=graph.positions,
        edge_features=labels,
    )
    return replace(rewired, graph_of=graph.graph_of, origins=graph.origins)


def _with_features(graph: Graph, values: Mapping[Pair, float]) -> Graph:
    rows, columns = np.array(list(values)).T
    old = graph.features[rows, columns]
    changes = (np.array(list(values.values())) - old).astype(np.result_type(old, np.float32))
    change = sparse.csr_array((changes, (rows, columns)), graph.features.shape)
    return replace(graph, features=graph.features + change)
