"""Graph wavelet transforms as sparse matrices, found without eigenvectors or a dense N×N one."""

import numpy as np
from numpy.polynomial.chebyshev import chebtrim
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.graphs.disk_cache import remembered
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.operators import NORMALISED
from gnnviz.spectral.families import TOP
from gnnviz.spectral.filtering import Response, chebyshev_series, impulse_responses

MOST_ENTRIES = 20_000_000
_BLOCK = 64  # rows at a time


@per_graph
def wavelet_pair(
    graph: Graph, scale: float, threshold: float, kind: str
) -> tuple[sparse.csr_array, ...]:
    """ψ and ψ⁻¹ = e^(−sL).

    In the "textbook" and "signed" kinds ψ is e^(sL), and in the "authors" kind exp(s e^(−sL)).
    The first drops entries smaller in size than the threshold, and the others all below it.
    """

    def heat(eigenvalues: np.ndarray) -> np.ndarray:
        return np.exp(-scale * eigenvalues)

    def psi(eigenvalues: np.ndarray) -> np.ndarray:
        return np.exp(scale * (heat(eigenvalues) if kind == "authors" else eigenvalues))

    def stored(name: str, response: Response) -> sparse.csr_array:
        parts = remembered(
            f"{graph.fingerprint}-{name}-{scale!r}-{threshold!r}-{kind}",
            lambda: _thresholded(graph, response, threshold, signed=kind != "textbook"),
        )
        return sparse.csr_array(parts, shape=(graph.node_count,) * 2)

    return stored("psi", psi), stored("heat", heat)


def _thresholded(
    graph: Graph, response: Response, threshold: float, signed: bool
) -> tuple[np.ndarray, ...]:
    laplacian, count = NORMALISED.matrix(graph), graph.node_count
    series = chebyshev_series(response, 100, TOP)
    series = chebtrim(series, max(threshold / 100, 1e-14 * abs(series).max()))
    blocks, entries = [], 0
    for rows in impulse_responses(laplacian, TOP, series, _BLOCK, threshold):
        blocks.append((rows.maximum(0) if signed else rows).sorted_indices())
        entries += blocks[-1].nnz
        # Judged by the rate so far, so that a hopeless case is refused at once.
        if entries > MOST_ENTRIES * min(1, 0.02 + 2 * len(blocks) * _BLOCK / count):
            raise GnnvizError(
                f"The wavelets would have over {MOST_ENTRIES:,} entries. Raise the threshold or "
                "lower the scale. ChebNet fits, as it stores no wavelets."
            )
    matrix = sparse.vstack(blocks, format="csr")
    return matrix.data, matrix.indices, matrix.indptr
