"""The normalised adjacency matrix of a graph whose edges keep their direction."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.operators import refuse_negative_weights

_POWER_STEPS = 300


@per_graph
def directed_adjacency(graph: Graph) -> sparse.csr_array:
    """S[n, u] = A[n, u] / √(in(n) · out(u)), so that ‖S‖₂ ≤ 1. Self-loops stay as they are."""
    refuse_negative_weights(graph, "a normalised adjacency matrix")
    adjacency = graph.adjacency
    into, out_of = (np.sqrt(adjacency.sum(axis=axis)) for axis in (1, 0))
    edges = graph.weights > 0
    senders, receivers = graph.senders[edges], graph.receivers[edges]
    values = graph.weights[edges] / into[receivers] / out_of[senders]
    return sparse.csr_array((values, (receivers, senders)), shape=adjacency.shape)


def on_cycles(matrix: sparse.csr_array) -> sparse.csr_array:
    """Only the entries that lie on a cycle. The others have no part in the eigenvalues."""
    entries, (_, parts) = matrix.tocoo(), connected_components(matrix, connection="strong")
    kept = parts[entries.row] == parts[entries.col]
    places = entries.row[kept], entries.col[kept]
    return sparse.csr_array((entries.data[kept], places), shape=matrix.shape)


def perron_root(matrix: sparse.csr_array) -> float:
    """The spectral radius of a normalised adjacency matrix. Any error is on the high side."""
    cyclic = on_cycles(matrix)
    if not cyclic.nnz:
        return 0.0
    if abs(matrix - matrix.T).max() < 1e-12:
        return 1.0
    # For every positive v, the largest ratio of Sv to v is at least the root (Collatz, Wielandt).
    vector, root = np.ones(matrix.shape[0]), 1.0
    for _ in range(_POWER_STEPS):
        image = cyclic @ vector
        root = min(root, float((image / vector).max()))
        vector = (vector + image / root) / 2  # half is kept, or it would circle on a ring
    return root
