"""Filters that are applied in the Laplacian's eigenbasis."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.operators import NORMALISED, symmetric_adjacency
from gnnviz.graphs.products import Features
from gnnviz.graphs.spectrum import EXACT_LIMIT, eigenbasis, eigenbasis_seconds
from gnnviz.models.parts.filters import project
from gnnviz.models.parts.spec import Groundwork
from gnnviz.spectral.fourier import eigenspaces

MOST_NODES = 50_000
PARTIAL_COUNT = 96  # eigenvectors, of a graph too large for all
INSTEAD = "ChebNet fits, as it needs no eigenvectors."


@dataclass(frozen=True, eq=False)
class Band:
    """The lowest whole eigenspaces. A filter on them does not depend on the basis within each."""

    frequencies: np.ndarray  # [spaces], distinct and ascending
    space_of: np.ndarray  # [vectors]
    complete: bool


def groundwork(graph: Graph, title: str, most_nodes: int = MOST_NODES) -> Groundwork:
    if graph.node_count > most_nodes:
        raise GnnvizError(
            f"{title} takes graphs of up to {most_nodes:,} nodes, and this one has "
            f"{graph.node_count:,}. {INSTEAD}"
        )
    symmetric_adjacency(graph)  # refuses negative weights
    arguments = (NORMALISED, PARTIAL_COUNT)
    return Groundwork("Finding the eigenvectors", eigenbasis, arguments, eigenbasis_seconds(graph))


@per_graph
def band(graph: Graph, most_spaces: int = EXACT_LIMIT) -> Band:
    basis = eigenbasis(graph, NORMALISED, PARTIAL_COUNT)
    spaces = eigenspaces(basis.values)
    # The last eigenspace of a partial basis may have been cut in two.
    whole = spaces[-1] + 1 if basis.complete else spaces[-1]
    if not whole:
        raise GnnvizError(
            f"The graph has so many components that its {PARTIAL_COUNT} lowest eigenvalues are "
            f"all 0, and it is too large for more. {INSTEAD}"
        )
    kept = spaces[spaces < min(whole, most_spaces)]
    firsts = np.unique(kept, return_index=True)[1]
    return Band(basis.values[firsts], kept, len(kept) == graph.node_count)


@per_graph
def modes(graph: Graph, count: int, dtype: torch.dtype) -> Tensor:
    """[nodes, count]: U."""
    vectors = eigenbasis(graph, NORMALISED, PARTIAL_COUNT).vectors[:, :count]
    return torch.tensor(vectors, dtype=dtype).contiguous()


def in_eigenbasis(h: Features, theta: Tensor, gains: Tensor, graph: Graph) -> Tensor:
    """Σ_k U diag(gains[:, k]) Uᵀ H W_k, for gains [vectors, terms]."""
    u = modes(graph, len(gains), theta.dtype)
    spectra = (u.T @ torch.cat(project(h, theta), dim=1)).unflatten(1, theta.shape[1:])
    return u @ (gains[:, :, None] * spectra).sum(dim=1)
