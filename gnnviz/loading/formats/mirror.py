"""Whether a list of edges is that of an undirected graph, written both ways."""

import numpy as np


def is_mirrored(pairs: np.ndarray, count: int, *carried: np.ndarray | None) -> bool:
    """Whether each edge is also listed backwards, with the same row in all that is `carried`."""
    if (pairs[:, 0] < pairs[:, 1]).sum() != (pairs[:, 0] > pairs[:, 1]).sum():
        return False
    keys = [pairs @ (count, 1), pairs @ (1, count)]
    there, back = map(np.argsort, keys)
    if not np.array_equal(in_order := keys[0][there], keys[1][back]):
        return False
    values = np.column_stack([np.zeros((len(pairs), 0)), *(c for c in carried if c is not None)])
    if values.size and not np.diff(in_order).all():  # repeats pair up by what they carry
        there, back = (np.lexsort((*values.T, key)) for key in keys)
    return np.allclose(values[there], values[back], 1e-9, 0, equal_nan=True)
