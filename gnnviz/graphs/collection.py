"""Many graphs held side by side as one. Each graph's nodes are consecutive."""

from collections.abc import Sequence

import numpy as np

from gnnviz.graphs.graph import Graph, per_graph

_PIECE_NODES = 5_000


def batch(collection: Graph, graphs: Sequence[int] | np.ndarray) -> Graph:
    """These graphs of a collection, in this order. The work does not grow with the rest."""
    node_starts, edge_starts = _starts(collection)
    chosen = np.asarray(graphs)
    nodes, owners = _runs(node_starts, chosen)
    edges, edge_owners = _runs(edge_starts, chosen)
    moved = (np.searchsorted(owners, np.arange(len(chosen))) - node_starts[chosen])[edge_owners]
    names, labels = collection.names, collection.edge_features
    return Graph(
        collection.features[nodes],
        collection.senders[edges] + moved,
        collection.receivers[edges] + moved,
        collection.weights[edges],
        collection.directed,
        names and tuple(map(names.__getitem__, nodes.tolist())),
        edge_features=None if labels is None else labels[edges],
        graph_of=owners,
        origins=nodes if collection.origins is None else collection.origins[nodes],
    )


def nodes_of(collection: Graph, graphs: Sequence[int] | np.ndarray) -> np.ndarray:
    """The collection's nodes that make up that `batch`."""
    return _runs(_starts(collection)[0], np.asarray(graphs))[0]


@per_graph
def pieces(collection: Graph) -> list[Graph]:
    """The whole collection in batches that are quick to work on, and need little memory."""
    if collection.node_count <= 2 * _PIECE_NODES:
        return [collection]
    piece_of = _starts(collection)[0][:-1] // _PIECE_NODES
    runs = np.split(np.arange(len(piece_of)), np.flatnonzero(np.diff(piece_of)) + 1)
    return [batch(collection, graphs) for graphs in runs]


@per_graph
def _starts(collection: Graph) -> tuple[np.ndarray, np.ndarray]:
    nodes = np.searchsorted(collection.graph_of, np.arange(collection.graph_count + 1))
    return nodes, np.searchsorted(collection.receivers, nodes)


def _runs(starts: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The chosen runs of indices end to end, and which run each index is from."""
    lengths = starts[chosen + 1] - starts[chosen]
    owners = np.repeat(np.arange(len(chosen)), lengths)
    return np.arange(len(owners)) + (starts[chosen] - lengths.cumsum() + lengths)[owners], owners
