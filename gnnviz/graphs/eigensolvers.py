"""Eigenproblems of a sparse symmetric matrix whose eigenvalues lie in [0, top].

Each component is solved apart. That is less work, and an iterative solver would miss copies of
the eigenvalue that all components share.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from gnnviz.graphs.components import components_by_size, dense_blocks
from gnnviz.graphs.subspace import lowest_of_component

_DENSE_LIMIT = 500  # nodes, below which all eigenvectors cost no more than a few
_MOMENTS = 400
_PROBES = 16


def all_values(matrix: sparse.csr_array) -> np.ndarray:
    values = [
        np.linalg.eigvalsh(dense_blocks(blocks, members.shape[1])).ravel()
        for members, blocks in components_by_size(matrix)
    ]
    return np.sort(np.concatenate(values))


def lowest_pairs(matrix: sparse.csr_array, top: float, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The lowest eigenvalues and their vectors. Among equals, larger components come first."""
    groups = [
        (members, *_solve_blocks(blocks, members.shape[1], top, count))
        for members, blocks in components_by_size(matrix)
    ]
    candidates = np.concatenate([values.ravel() for _, values, _ in groups])
    chosen = np.argsort((candidates / top).round(12), kind="stable")[:count]
    basis = np.zeros((count, matrix.shape[0]))
    first = 0
    for members, values, vectors in groups:
        rows = np.flatnonzero((chosen >= first) & (chosen < first + values.size))
        component, rank = np.divmod(chosen[rows] - first, values.shape[1])
        basis[rows[:, None], members[component]] = _signed(vectors[component, :, rank])
        first += values.size
    return np.sort(candidates[chosen]), basis.T


def lowest_by_component(
    matrix: sparse.csr_array, top: float, count: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each size: the nodes [components, size] and lowest vectors [components, size, d]."""
    for members, blocks in components_by_size(matrix):
        rows = _solve_blocks(blocks, members.shape[1], top, count)[1].swapaxes(1, 2)
        yield members, _signed(rows.reshape(-1, rows.shape[2])).reshape(rows.shape).swapaxes(1, 2)


def density(matrix: sparse.csr_array, top: float, bins: int) -> np.ndarray:
    """The share of eigenvalues in each bin, by the kernel polynomial method (Weiße et al. 2006)."""
    nodes = matrix.shape[0]
    doubled = sparse.csr_array(matrix * (4 / top) - 2 * sparse.eye_array(nodes)).astype(np.float32)
    probes = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), (nodes, _PROBES))
    # T_2k = 2 T_k² − T_0 and T_2k+1 = 2 T_k T_k+1 − T_1 give two moments for each product.
    behind, ahead = probes, doubled @ probes / 2
    products = []
    for _ in range(_MOMENTS // 2):
        products += [np.mean(behind * behind), np.mean(behind * ahead)]
        behind, ahead = ahead, doubled @ ahead - behind
    moments = 2 * np.array(products, dtype=float) - np.tile(products[:2], _MOMENTS // 2)

    orders = np.arange(1, _MOMENTS)
    step = np.pi / (_MOMENTS + 1)
    jackson = (1 - orders / (_MOMENTS + 1)) * np.cos(step * orders)
    jackson += np.sin(step * orders) / np.tan(step) / (_MOMENTS + 1)
    angles = np.arccos(np.linspace(-1, 1, bins + 1))
    above = angles + 2 * np.sin(np.outer(angles, orders)) @ (jackson * moments[1:] / orders)
    shares = (-np.diff(above)).clip(min=0)
    return shares / shares.sum()


def _solve_blocks(
    blocks: sparse.csr_array, size: int, top: float, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """Values [blocks, d] and vectors [blocks, size, d] of equal diagonal blocks."""
    batch = max(1, _DENSE_LIMIT**2 // size**2) * size
    kept_values, kept_vectors = [], []
    for first in range(0, blocks.shape[0], batch):
        part = blocks[first : first + batch, first : first + batch]
        if size <= max(_DENSE_LIMIT, 4 * count):
            values, vectors = np.linalg.eigh(dense_blocks(part, size))
        else:
            values, vectors = (found[None] for found in lowest_of_component(part, top, count))
        kept_values.append(values[:, :count])
        kept_vectors.append(np.ascontiguousarray(vectors[:, :, :count]))
    return np.concatenate(kept_values), np.concatenate(kept_vectors)


def _signed(rows: np.ndarray) -> np.ndarray:
    """Make each row's largest entry positive: the first of them, where symmetry ties several."""
    sizes = np.abs(rows)
    leading = (sizes >= (1 - 1e-6) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
    return rows * np.sign(rows[np.arange(len(rows)), leading])[:, None]
