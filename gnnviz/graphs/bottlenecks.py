"""Where a graph is narrow, and two ways to widen it. It is read as a circuit of equal resistors."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from gnnviz.graphs.components import links
from gnnviz.graphs.graph import Graph


def traffic(graph: Graph) -> np.ndarray:
    """For each of a connected graph's `pairs`: its squared current when a unit flows between two
    nodes, averaged over all two.

    For the only edge between two parts, that is the share of the node pairs that it separates.
    Effective resistance alone cannot rank edges: it is 1 for every edge of a tree.
    """
    first, second = graph.pairs.T
    inverse = _inverse_laplacian(graph)
    return _gaps(inverse @ inverse)[first, second] * 2 / max(1, graph.node_count - 1)


def shortcuts(graph: Graph, count: int) -> np.ndarray:
    """[≤ count, 2]: new edges for a connected graph, each the one that most lowers the sum of all
    effective resistances (Black, Wan, Nayyeri and Wang 2023)."""
    inverse, added = _inverse_laplacian(graph), []
    free = np.triu(links(graph).toarray() == 0, k=1)
    for _ in range(min(count, int(free.sum()))):
        gains = np.where(free, _gaps(inverse @ inverse) / (1 + _gaps(inverse)), 0)
        # The first of those that tie, whatever the rounding.
        first, second = np.argwhere(gains >= gains.max() * (1 - 1e-9))[0]
        potentials = inverse[first] - inverse[second]
        resistance = potentials[first] - potentials[second]
        inverse = inverse - np.outer(potentials, potentials) / (1 + resistance)
        free[first, second] = False
        added.append((first, second))
    return np.array(added, dtype=int).reshape(-1, 2)


def with_edges(graph: Graph, pairs: np.ndarray) -> Graph:
    """Undirected, and without weights."""
    joined = Graph.from_edges(
        graph.node_count,
        np.vstack([graph.pairs, pairs]),
        features=graph.features,
        names=graph.names,
        positions=graph.positions,
    )
    return replace(joined, graph_of=graph.graph_of)


def with_virtual_nodes(graph: Graph) -> Graph:
    """After its own nodes, one without features for each graph, joined to all that graph's."""
    nodes, count = np.arange(graph.node_count), graph.graph_count
    blank = sparse.csr_array((count, graph.feature_count), dtype=graph.features.dtype)
    stacked = sparse.vstack([sparse.csr_array(graph.features), blank], format="csr")
    joined = Graph.from_edges(
        len(nodes) + count,
        np.vstack([graph.pairs, np.column_stack([nodes, len(nodes) + graph.owners])]),
        features=stacked if sparse.issparse(graph.features) else stacked.toarray(),
    )
    return replace(joined, graph_of=np.append(graph.owners, np.arange(count)))


def _inverse_laplacian(graph: Graph) -> np.ndarray:
    """L⁺, of L = D − A."""
    adjacency, even = (links(graph).toarray() != 0).astype(float), 1 / graph.node_count
    return np.linalg.inv(np.diag(adjacency.sum(axis=1)) - adjacency + even) - even


def _gaps(products: np.ndarray) -> np.ndarray:
    """(eₙ − eᵤ)ᵀ M (eₙ − eᵤ) for every n and u."""
    return products.diagonal()[:, None] + products.diagonal() - 2 * products
