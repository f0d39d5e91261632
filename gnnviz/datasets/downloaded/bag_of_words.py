"""Bag-of-words features, as the papers prepare them."""

import numpy as np
from scipy import sparse


def row_normalised(counts: np.ndarray | sparse.sparray) -> sparse.csr_array:
    """Sparse float32 rows that sum to 1. An empty row stays empty."""
    features = sparse.csr_array(counts, dtype=np.float32, copy=True)
    features.sum_duplicates()
    features.eliminate_zeros()
    features.data /= np.repeat(features.sum(axis=1), np.diff(features.indptr))
    return features
