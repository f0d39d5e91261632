"""The symmetric operators that spectral filters are functions of."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.params import quoted


def refuse_negative_weights(graph: Graph, user: str) -> None:
    if (graph.weights < 0).any():
        edge = graph.weights.argmin()
        ends = (quoted(graph.name(end[edge])) for end in (graph.senders, graph.receivers))
        raise GnnvizError(
            f"The edge from {' to '.join(ends)} has the negative weight {graph.weights[edge]:g}, "
            f"and {user} needs weights of zero or more. Ignore the weights, "
            "or choose a model that is not spectral, such as MPNN."
        )


@per_graph
def symmetric_adjacency(graph: Graph) -> sparse.csr_array:
    """A without self-loops. Two nodes of a directed graph get the larger of their two weights."""
    refuse_negative_weights(graph, "a Laplacian")
    both_ways = graph.adjacency.maximum(graph.adjacency.T)
    upper = sparse.triu(both_ways, k=1)
    return sparse.csr_array(upper + upper.T)


@per_graph
def normalised_adjacency(graph: Graph) -> sparse.csr_array:
    """S = D^-½ A D^-½."""
    return normalised(symmetric_adjacency(graph))


@per_graph
def renormalised_adjacency(graph: Graph) -> sparse.csr_array:
    """Â = D̃^-½ (A + I) D̃^-½."""
    return normalised(symmetric_adjacency(graph) + sparse.eye_array(graph.node_count))


@dataclass(frozen=True)
class Laplacian:
    """I minus a normalised adjacency matrix, or D minus a plain one.

    Its eigenvalues, the frequencies, lie in [0, top].
    """

    symbol: str
    adjacency: Callable[[Graph], sparse.csr_array]
    note: str = ""
    normalised: bool = True

    def matrix(self, graph: Graph) -> sparse.csr_array:
        adjacency = self.adjacency(graph)
        diagonal = np.ones(graph.node_count) if self.normalised else adjacency.sum(axis=1)
        return sparse.csr_array(sparse.diags_array(diagonal) - adjacency)

    def top(self, graph: Graph) -> float:
        """A positive number that no eigenvalue exceeds."""
        if self.normalised:
            return 2.0
        # Merris' bound: a node's degree plus the mean degree of its neighbours.
        adjacency = self.adjacency(graph)
        degrees = adjacency.sum(axis=1)
        joined = degrees > 0
        bounds = degrees[joined] + (adjacency @ degrees)[joined] / degrees[joined]
        return float(bounds.max()) if joined.any() else 1.0


NORMALISED = Laplacian("L", normalised_adjacency)
RENORMALISED = Laplacian(
    "I − Â",
    renormalised_adjacency,
    "This model adds self-loops, so its frequencies are the eigenvalues of I − Â, not of L.",
)
COMBINATORIAL = Laplacian("D − A", symmetric_adjacency, normalised=False)


def normalised(adjacency: sparse.csr_array) -> sparse.csr_array:
    """D^-½ A D^-½ for any symmetric A, with zero rows where D is zero."""
    degrees = adjacency.sum(axis=1)
    inverse_roots = np.divide(1, np.sqrt(degrees), out=np.zeros_like(degrees), where=degrees > 0)
    scale = sparse.diags_array(inverse_roots)
    return sparse.csr_array(scale @ adjacency @ scale)
