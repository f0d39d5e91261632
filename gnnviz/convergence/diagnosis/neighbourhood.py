"""Which nodes of a large graph the replay shows."""

import numpy as np
from scipy import sparse

from gnnviz.convergence.diagnosis.replay import AXIS_LIMITS

MAX_NODES = AXIS_LIMITS["node"]
SEEDS = 10


def shown_nodes(node_count: int, culprits: list[int], edges: np.ndarray) -> np.ndarray:
    """The worst culprits and the rings about them; lesser ones only if room is left."""
    chosen = np.zeros(node_count, bool)
    if not edges.size:
        chosen[culprits] = True
        rest = np.flatnonzero(~chosen)
        chosen[rest[np.linspace(0, len(rest) - 1, MAX_NODES - len(culprits)).astype(int)]] = True
        return np.flatnonzero(chosen)
    both_ways = np.hstack([edges, edges[::-1]])
    links = sparse.csr_array((np.ones(both_ways.shape[1], bool), both_ways), (node_count,) * 2)
    # With nobody to blame, the hubs are the most telling.
    seeds = np.array(culprits or np.argsort(-np.diff(links.indptr), kind="stable")[:100])
    room = MAX_NODES
    for batch in np.array_split(seeds, range(SEEDS, len(seeds), SEEDS)):
        ring = batch[~chosen[batch]][:room]
        while ring.size:
            chosen[ring] = True
            room -= len(ring)
            ring = _next_ring(links[ring], chosen)[:room]
    return np.flatnonzero(chosen)


def _next_ring(rows: sparse.csr_array, chosen: np.ndarray) -> np.ndarray:
    """One new neighbour of each node in turn, so that a hub cannot crowd out the others'."""
    turns = np.arange(rows.nnz) - np.repeat(rows.indptr[:-1], np.diff(rows.indptr))
    nodes = rows.indices[np.argsort(turns, kind="stable")]
    nodes = nodes[~chosen[nodes]]
    return nodes[np.sort(np.unique(nodes, return_index=True)[1])]
