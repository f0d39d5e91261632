"""The edges that a network sends its messages along, with their labels."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from gnnviz.graphs.graph import Graph, distinct, per_graph


@dataclass(frozen=True, eq=False)
class MessageEdges:
    """Sorted by receiver, then sender, without repeats."""

    senders: np.ndarray
    receivers: np.ndarray
    # [edges, labels]: the weight and features of the edge along the message, then against it.
    labels: np.ndarray
    offsets: np.ndarray  # [nodes + 1]: where each receiver's edges begin
    out_degrees: np.ndarray  # [nodes]

    @property
    def in_degrees(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def radius_bound(self) -> float:
        """At least 1, and at least the spectral radius of the unweighted adjacency matrix."""
        walks_of_two = np.bincount(self.senders, self.out_degrees[self.receivers])
        return float(walks_of_two.max(initial=1)) ** 0.5

    def block_matrix(self, blocks: np.ndarray) -> sparse.bsr_array:
        """The matrix with blocks[e], which is s×s, at (receiver, sender) of edge e."""
        side = len(self.out_degrees) * blocks.shape[1]
        return sparse.bsr_array((blocks, self.senders, self.offsets), shape=(side, side))


@per_graph
def message_edges(graph: Graph, both_ways: bool) -> MessageEdges:
    count = graph.node_count
    along = graph.receivers * count + graph.senders
    ways = [along, graph.senders * count + graph.receivers] if both_ways else [along]
    keys = distinct(np.concatenate(ways))
    # Scaled to at most 1, so that large weights do not saturate the first tanh.
    heaviest, owners = np.zeros(graph.graph_count), graph.owners[graph.senders]
    np.maximum.at(heaviest, owners, np.abs(graph.weights))
    own = (graph.weights / np.where(heaviest, heaviest, 1)[owners])[:, None]
    if graph.edge_features is not None:
        own = np.hstack([own, graph.edge_features])
    labels = np.zeros((len(keys), len(ways), own.shape[1]))
    for side, way in enumerate(ways):
        labels[np.searchsorted(keys, way), side] = own
    receivers, senders = np.divmod(keys, count)
    return MessageEdges(
        senders,
        receivers,
        labels.reshape(len(keys), len(ways) * own.shape[1]),
        np.searchsorted(receivers, np.arange(count + 1)),
        np.bincount(senders, minlength=count),
    )
