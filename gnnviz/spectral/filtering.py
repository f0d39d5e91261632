"""Filter signals with sparse products alone: g(L) x ≈ Σ c_k T_k(2L/top − I) x.

Here `laplacian` is a symmetric sparse matrix whose eigenvalues lie in [0, top].
assets/spectral/analysis.js does the same in the browser.
"""

import warnings
from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse
from scipy.fft import dct

Response = Callable[[np.ndarray], np.ndarray]

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")


def chebyshev_points(count: int, top: float) -> np.ndarray:
    """Eigenvalues at which to sample a response, from high to low. They crowd at both ends."""
    return top / 2 * (1 + np.cos(np.pi * (np.arange(count) + 0.5) / count))


def chebyshev_series(response: Response, order: int, top: float) -> np.ndarray:
    """The coefficients of the polynomial that meets `response` at order + 1 Chebyshev points."""
    series = dct(response(chebyshev_points(order + 1, top))) / (order + 1)
    series[..., 0] /= 2
    return series


def step_series(cutoffs: np.ndarray, order: int, top: float) -> np.ndarray:
    """[cutoffs, order + 1]: filters that keep what lies below each cutoff.

    Jackson's damping blurs each step over about π/order of the range, so that none overshoots.
    """
    angles = np.arccos(np.clip(2 * cutoffs / top - 1, -1, 1))[:, None]
    k, turn = np.arange(1, order + 1), np.pi / (order + 2)
    damping = (1 - k / (order + 2)) * np.cos(k * turn)
    damping += np.sin(k * turn) / ((order + 2) * np.tan(turn))
    return np.hstack([np.pi - angles, -2 * damping * np.sin(k * angles) / k]) / np.pi


def chebyshev_terms(
    laplacian: sparse.csr_array, top: float, signals: np.ndarray, order: int
) -> Iterator[np.ndarray]:
    """T_k x for k = 0..order. Term k is exactly zero more than k hops from the signal."""
    doubled = _doubled(laplacian, top)
    behind = ahead = np.ascontiguousarray(signals, dtype=float)
    yield ahead
    for k in range(order):
        product = doubled @ ahead
        product -= behind if k else product / 2
        behind, ahead = ahead, product
        yield ahead


def filtered(
    laplacian: sparse.csr_array, top: float, series: np.ndarray, signals: np.ndarray
) -> np.ndarray:
    """One filter applied to signals [nodes] or [nodes, channels], by Clenshaw's recurrence.

    Torch adds a sparse product in place, which for many channels is three times as fast as SciPy.
    """
    import torch

    matrix = _doubled(laplacian, top)
    doubled = torch.sparse_csr_tensor(
        torch.tensor(matrix.indptr, dtype=torch.int32),
        torch.tensor(matrix.indices, dtype=torch.int32),
        torch.tensor(matrix.data, dtype=torch.float64),
        matrix.shape,
        check_invariants=False,
    )
    x = torch.from_numpy(np.array(signals, dtype=float, order="C").reshape(len(signals), -1))
    ahead, behind = torch.zeros_like(x), torch.zeros_like(x)
    for k in reversed(range(len(series))):
        behind.addmm_(doubled, ahead, beta=-1, alpha=1 if k else 0.5).add_(x, alpha=series[k])
        ahead, behind = behind, ahead
    return ahead.numpy().reshape(signals.shape)


def impulse_responses(
    laplacian: sparse.csr_array, top: float, series: np.ndarray, block: int, least: float
) -> Iterator[sparse.csr_array]:
    """The filter's matrix, `block` rows at a time, without the entries smaller than `least`."""
    doubled, count, local = _doubled(laplacian, top), laplacian.shape[0], True
    for first in range(0, count, block):
        impulses = sparse.eye_array(min(block, count - first), count, k=first, format="csr")
        rows = _spread(doubled, series, impulses, least / 100) if local else None
        if rows is None:
            local, dense = False, filtered(laplacian, top, series, impulses.T.toarray()).T
            rows = sparse.csr_array(np.where(abs(dense) < least, 0, dense))
        yield _pruned(rows, least)


def _spread(
    doubled: sparse.csr_array, series: np.ndarray, rows: sparse.csr_array, negligible: float
) -> sparse.csr_array | None:
    """Clenshaw's recurrence at the cost of what the rows reach. None if dense rows are faster."""
    ahead = behind = 0 * rows
    for k in reversed(range(len(series))):
        if ahead.nnz > np.prod(rows.shape) / 8:
            return None
        product = ahead @ doubled * (1 if k else 0.5)
        ahead, behind = _pruned(product - behind + series[k] * rows, negligible), ahead
    return ahead


def _pruned(rows: sparse.csr_array, least: float) -> sparse.csr_array:
    rows.data[abs(rows.data) < least] = 0
    rows.eliminate_zeros()
    return rows


def filtered_by_each(
    laplacian: sparse.csr_array, top: float, bank: np.ndarray, signal: np.ndarray, at: np.ndarray
) -> np.ndarray:
    """[..., at]: many series [..., order + 1] applied to one signal, for the work of one."""
    terms = chebyshev_terms(laplacian, top, signal, bank.shape[-1] - 1)
    return bank @ np.array([term[at] for term in terms])


def _doubled(laplacian: sparse.csr_array, top: float) -> sparse.csr_array:
    return sparse.csr_array(laplacian * (4 / top) - 2 * sparse.eye_array(laplacian.shape[0]))
