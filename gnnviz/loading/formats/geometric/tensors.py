"""Tensors of any layout and on any device, as NumPy and SciPy arrays."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.storage import limits


class Entries(NamedTuple):
    """Of a matrix, in the order that they are stored in, which `edge_attr` follows."""

    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray  # [entries], or [entries, channels]
    shape: tuple[int, ...]


def is_sparse(value: Any) -> bool:
    layout = str(getattr(value, "layout", ""))
    return "sparse" in layout or hasattr(value, "coo") or sparse.issparse(value)


def array(value: Any, name: str) -> np.ndarray:
    """Dense. It may share its memory with the tensor."""
    try:
        if is_sparse(value):
            limits.check("values", int(np.prod(_shape(value))))
            value = value.toarray() if sparse.issparse(value) else value.to_dense()
        found = _numpy(value)
    except (TypeError, ValueError, RuntimeError):
        found = None
    if found is None or found.dtype.kind not in "biuf":
        raise GnnvizError(f"Cannot read {name}. Give it as a tensor that holds real numbers.")
    return found


def rows(value: Any, name: str) -> np.ndarray | sparse.csr_array:
    """[rows, channels], still sparse if it was."""
    if is_sparse(value) and len(_shape(value)) == 2:
        found = entries(value, name)
        return sparse.csr_array((found.values, (found.rows, found.columns)), shape=found.shape)
    return flat(np.atleast_1d(array(value, name)))


def flat(values: np.ndarray) -> np.ndarray:
    return values.reshape(len(values), int(np.prod(values.shape[1:])))


def entries(value: Any, name: str) -> Entries:
    if sparse.issparse(value):
        listed = value.tocoo()
        return Entries(listed.row, listed.col, array(listed.data, name), listed.shape)
    if hasattr(value, "coo"):  # torch_sparse
        down, across, values = value.coo()
        values = np.ones(len(down)) if values is None else values
        return Entries(array(down, name), array(across, name), array(values, name), _shape(value))
    if is_sparse(value):
        listed = value.detach().to_sparse_coo()
        if listed.sparse_dim() == 2:
            # The public `indices` needs `coalesce`, which would sort them.
            down, across = array(listed._indices(), name)
            return Entries(down, across, array(listed._values(), name), _shape(value))
    dense = array(value, name)
    if dense.ndim < 2:
        raise GnnvizError(f"{name} has the shape {list(dense.shape)}. Give it as a matrix.")
    down, across = np.nonzero(dense.any(axis=tuple(range(2, dense.ndim))))
    return Entries(down, across, dense[down, across], dense.shape)


def _shape(value: Any) -> tuple[int, ...]:
    return tuple(value.sizes() if hasattr(value, "coo") else value.shape)


def _numpy(value: Any) -> np.ndarray:
    if isinstance(value, list | tuple) and value and hasattr(value[0], "detach"):
        return np.array(list(map(_numpy, value)))
    if not hasattr(value, "detach"):
        return np.asarray(value)
    value = value.as_tensor() if hasattr(value, "as_tensor") else value  # an EdgeIndex or Index
    if value.is_floating_point() and value.element_size() < 4:  # NumPy has no bfloat16
        value = value.float()
    return np.asarray(value.numpy(force=True))
