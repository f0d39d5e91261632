"""Exact eigenvalues of an operator in which influence runs one way, as along a chain.

Krylov methods take its passing growth for an eigenvalue. But it is block triangular, so its
eigenvalues are those of its strongly connected blocks.
"""

from collections import deque
from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

MOST_SIZE = 10_000
MOST_BLOCK = 128
MOST_ENTRIES = 3_000_000


def one_way_eigenvalues(
    product: Callable[[np.ndarray], np.ndarray], size: int
) -> np.ndarray | None:
    """All of them, from one product a column. None as soon as a block turns out to be large."""
    if size > MOST_SIZE:
        return None
    found, entries, check = [], 0, 2 * MOST_BLOCK
    for column in _columns(product, size):
        found.append(column)
        entries += len(column[0])
        if entries > MOST_ENTRIES:
            return None
        if len(found) in (check, size):
            check *= 2
            rows, columns, values = map(np.concatenate, zip(*found, strict=True))
            matrix = sparse.csr_array((values, (rows, columns)), (size, size))
            blocks = csgraph.connected_components(matrix, connection="strong")[1]
            if (sizes := np.bincount(blocks)).max() > MOST_BLOCK:
                return None
    groups = np.split(np.argsort(blocks), np.cumsum(sizes)[:-1])
    larger = [np.linalg.eigvals(matrix[g][:, g].toarray()) for g in groups if len(g) > 1]
    return np.concatenate([matrix.diagonal()[sizes[blocks] == 1], *larger]).astype(complex)


def _columns(
    product: Callable[[np.ndarray], np.ndarray], size: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Rows, column and values. Breadth first, so that a large block shows early."""
    seen = np.zeros(size, bool)
    for root in range(size):
        queue = deque([] if seen[root] else [root])
        seen[root] = True
        while queue:
            column = queue.popleft()
            image = product(np.eye(1, size, column)[0])
            rows = np.flatnonzero(image)
            queue.extend(rows[~seen[rows]].tolist())
            seen[rows] = True
            yield rows, np.full(len(rows), column), image[rows]
