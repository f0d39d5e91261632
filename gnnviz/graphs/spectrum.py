"""A Laplacian's eigenvalues and eigenvectors: all of them, or what a large graph allows."""

from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.graphs import eigensolvers
from gnnviz.graphs.components import component_sizes
from gnnviz.graphs.disk_cache import remembered
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.operators import NORMALISED, Laplacian

BINS = 80
EXACT_LIMIT = 3500  # nodes
DEFAULT_COUNT = 32


@dataclass(frozen=True, eq=False)
class Spectrum:
    eigenvalues: np.ndarray | None  # ascending; None when only the density is known
    density: np.ndarray  # [BINS], the share of eigenvalues in equal bins from 0 to top
    top: float
    note: str


@dataclass(frozen=True, eq=False)
class Eigenbasis:
    values: np.ndarray  # [d], ascending
    vectors: np.ndarray  # [nodes, d], orthonormal; each is zero outside one component
    complete: bool


def spectrum(graph: Graph, laplacian: Laplacian = NORMALISED) -> Spectrum:
    """Exact if the components together are no more work than one of EXACT_LIMIT nodes."""
    return _spectrum(graph, laplacian)


def eigenbasis(
    graph: Graph, laplacian: Laplacian = NORMALISED, count: int | None = None
) -> Eigenbasis:
    """Every eigenvector up to EXACT_LIMIT nodes; above that, the `count` lowest."""
    if graph.node_count <= EXACT_LIMIT:
        return _eigenbasis(graph, laplacian, graph.node_count)
    count = DEFAULT_COUNT if count is None else count
    most = max(DEFAULT_COUNT, EXACT_LIMIT**2 // graph.node_count)
    if not 1 <= count <= most:
        raise GnnvizError(
            f"A graph of {graph.node_count:,} nodes allows 1 to {most:,} eigenvectors, not "
            f"{count:,}. Ask for a number in that range, or use a polynomial filter, which "
            "needs none."
        )
    return _eigenbasis(graph, laplacian, count)


def eigenbasis_seconds(graph: Graph) -> float:
    """Roughly how long one core takes, for a progress bar."""
    if graph.node_count > EXACT_LIMIT:
        return graph.node_count * 6e-4
    return float((component_sizes(_matrix(graph, NORMALISED)).astype(float) ** 3).sum()) * 3e-10


@per_graph
def _spectrum(graph: Graph, laplacian: Laplacian) -> Spectrum:
    matrix, top = _matrix(graph, laplacian), laplacian.top(graph)
    notes = [laplacian.note]
    if graph.directed:
        notes.append("A Laplacian is symmetric, so every edge counts in both directions.")
    key = _key(graph, laplacian)
    if (component_sizes(matrix).astype(float) ** 3).sum() <= EXACT_LIMIT**3:
        (found,) = remembered(f"{key}-values", lambda: (eigensolvers.all_values(matrix),))
        eigenvalues = found.clip(0, top)
        # Rounding error must not spread a repeated eigenvalue over two bins.
        bins = (eigenvalues / top * BINS + 1e-9).astype(int).clip(max=BINS - 1)
        density = np.bincount(bins, minlength=BINS) / graph.node_count
    else:
        eigenvalues = None
        (density,) = remembered(f"{key}-{BINS}", lambda: (eigensolvers.density(matrix, top, BINS),))
        notes.append(
            f"With {graph.node_count:,} nodes, finding every eigenvalue would take too long. "
            "Their density is an estimate, which blurs sharp peaks."
        )
    return Spectrum(eigenvalues, density, top, " ".join(filter(None, notes)))


@per_graph
def _eigenbasis(graph: Graph, laplacian: Laplacian, count: int) -> Eigenbasis:
    matrix, top = _matrix(graph, laplacian), laplacian.top(graph)
    values, vectors = remembered(
        f"{_key(graph, laplacian)}-vectors-{count}",
        lambda: eigensolvers.lowest_pairs(matrix, top, count),
    )
    return Eigenbasis(values.clip(0, top), vectors, complete=count == graph.node_count)


def _matrix(graph: Graph, laplacian: Laplacian) -> sparse.csr_array:
    matrix = laplacian.matrix(graph)
    matrix.eliminate_zeros()  # an edge of weight zero joins no components
    return matrix


def _key(graph: Graph, laplacian: Laplacian) -> str:
    return f"{graph.fingerprint}-{blake2b(laplacian.symbol.encode(), digest_size=4).hexdigest()}"
