"""Numbers that say where a node lies in its graph. They ignore direction and weights.

Each component is taken by itself, so a collection's graphs get what they would get alone.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from gnnviz.errors import GnnvizError
from gnnviz.graphs.components import links
from gnnviz.graphs.disk_cache import remembered
from gnnviz.graphs.eigensolvers import lowest_by_component
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.operators import normalised

STEPS = 8
EIGENVECTORS = 8
# Eigenvalues crowd as a component grows, so their cost grows faster than its size.
MOST_CONNECTED = 100_000
WALKS = 256  # from each node, where the exact chances would cost too much
# Multiplications that the exact chances may take: in all, for each edge, and at a time.
_WORK, _WORK_PER_EDGE, _WORK_AT_ONCE = 3e8, 300, 2e6


@per_graph
def return_chances(graph: Graph) -> np.ndarray:
    """[nodes, STEPS − 1]: the chance that a random walk is back home after 2, 3, … steps."""
    key = f"{graph.fingerprint}-returns-{STEPS}"
    return remembered(key, lambda: (_return_chances(links(graph)).astype(np.float32),))[0]


@per_graph
def laplacian_coordinates(graph: Graph) -> np.ndarray:
    """[nodes, EIGENVECTORS]: the normalised Laplacian's lowest eigenvectors after the first, each
    with a mean square of 1. A component with too few has zeros."""
    component = connected_components(links(graph), directed=False)[1]
    if (largest := np.bincount(component).max()) > MOST_CONNECTED:
        raise GnnvizError(
            f"Laplacian features take at most {MOST_CONNECTED:,} nodes that are connected to each "
            f"other, and this graph has {largest:,}. Choose the random-walk features."
        )

    def compute() -> tuple[np.ndarray]:
        matrix = sparse.csr_array(sparse.eye_array(graph.node_count) - normalised(links(graph)))
        found = np.zeros((graph.node_count, EIGENVECTORS), dtype=np.float32)
        for members, vectors in lowest_by_component(matrix, 2, EIGENVECTORS + 1):
            found[members, : vectors.shape[2] - 1] = vectors[:, :, 1:] * members.shape[1] ** 0.5
        return (found,)

    return remembered(f"{graph.fingerprint}-coordinates-{EIGENVECTORS}", compute)[0]


def _return_chances(joined: sparse.csr_array) -> np.ndarray:
    degrees, walks = np.diff(joined.indptr), np.ones(joined.shape[0])
    for _ in range(STEPS // 2):
        walks = joined @ walks
    component = connected_components(joined, directed=False)[1]
    work = np.minimum(walks, np.bincount(component, degrees)[component])
    if work.sum() > max(_WORK, _WORK_PER_EDGE * joined.nnz):
        return _sampled(joined)
    cuts = np.flatnonzero(np.diff(work.cumsum() // _WORK_AT_ONCE)) + 1
    step = normalised(joined)
    return np.vstack([_exact(step, nodes) for nodes in np.split(np.arange(len(work)), cuts)])


def _exact(step: sparse.csr_array, nodes: np.ndarray) -> np.ndarray:
    """Pᵏ has the diagonal of the symmetric Sᵏ, which is a product of two rows of half the power."""
    rows = step[nodes]
    chances = [rows.power(2).sum(axis=1)]
    for _ in range(STEPS // 2 - 1):
        ahead = rows @ step
        chances += [rows.multiply(ahead).sum(axis=1), ahead.multiply(ahead).sum(axis=1)]
        rows = ahead
    return np.column_stack(chances)


def _sampled(joined: sparse.csr_array) -> np.ndarray:
    random, degrees = np.random.default_rng(0), np.diff(joined.indptr)
    returns, homes = np.zeros((STEPS, len(degrees))), np.flatnonzero(degrees)
    for some in np.array_split(homes, 1 + len(homes) // 1000):
        places = np.tile(some, (WALKS, 1))
        for step in range(STEPS):
            turns = (random.random(places.shape) * degrees[places]).astype(int)
            places = joined.indices[joined.indptr[places] + turns]
            returns[step, some] = (places == some).mean(axis=0)
    return returns[1:].T
