"""One Data or Batch: its nodes and edges as arrays."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.loading.formats.geometric import tensors
from gnnviz.storage import limits

READ = {"x", "pos", "num_nodes", "batch", "ptr", "edge_index", "adj", "adj_t"}
READ |= {"edge_weight", "edge_attr", "mask"}


@dataclass(frozen=True, eq=False)
class Arrays:
    source: Any
    names: list[str]  # of its attributes
    count: int  # of nodes
    padded: int  # the same, with the padding that was dropped
    ends: np.ndarray  # [2, edges]: sources and targets
    node_columns: dict[str, Any]
    edge_columns: dict[str, np.ndarray]  # each [edges, channels]
    sizes: np.ndarray | None  # [graphs], in a batch

    @property
    def graph_count(self) -> int:
        return 1 if self.sizes is None else len(self.sizes)

    def get(self, name: str) -> np.ndarray | None:
        value = getattr(self.source, name, None)
        if value is None:
            return None
        found = tensors.array(value, name)
        return found[: self.count] if found.shape[:1] == (self.padded,) else found


def arrays_of(data: Any, alone: bool, keep_padding: bool, notes: list[str]) -> Arrays:
    keys = getattr(data, "keys", None)
    names = sorted(vars(data) if keys is None else keys() if callable(keys) else keys)
    columns = {
        name: tensors.rows(value, name)
        for name in ("x", "pos")
        if (value := getattr(data, name, None)) is not None
    }
    ends, values, size = _edges(data, notes)
    count = columns["x"].shape[0] if "x" in columns else size or _count(data, ends)
    if alone and not size and {"x", "pos", "num_nodes", "batch"}.isdisjoint(names):
        # The edges do not tell of isolated nodes at the end.
        rows = max(getattr(getattr(data, "y", None), "shape", ())[:1], default=0)
        notes += [f"There are {rows:,} nodes, since y has as many rows."] * (rows > max(count, 1))
        count = max(count, rows)
    padded = count
    limits.check("nodes", count)
    limits.check("edges", ends.shape[1])
    if size not in (None, count):
        raise GnnvizError(
            f"The adjacency matrix has {size:,} rows, and x has {count:,}. Give each node one."
        )
    if ends.size and not 0 <= ends.min() <= ends.max() < count:
        raise GnnvizError(f"edge_index must hold nodes from 0 to {count - 1}.")
    if "pos" in columns and columns["pos"].shape[0] != count:
        notes.append("Left out 'pos', which has no row for each node.")
        del columns["pos"]
    if size and "mask" in names and not keep_padding:
        count = _unpadded(tensors.array(data.mask, "mask"), count, ends)
        notes += ["Left out the nodes that 'mask' marks as padding."] * (count < padded)
        columns = {name: column[:count] for name, column in columns.items()}
    edge_columns = _edge_columns(data, ends.shape[1], values, notes)
    return Arrays(
        data, names, count, padded, ends, columns, edge_columns, _sizes(data, count, ends)
    )


def _edges(data: Any, notes: list[str]) -> tuple[np.ndarray, np.ndarray | None, int | None]:
    """The ends; and from a matrix, its entries and its size."""
    for name in ("edge_index", "adj_t", "adj"):
        if (value := getattr(data, name, None)) is not None:
            break
    else:
        return np.zeros((2, 0), np.int64), None, None
    if name == "edge_index" and not tensors.is_sparse(value):
        ends = tensors.array(value, name)
        if ends.size and (ends.ndim != 2 or len(ends) != 2 or ends.dtype.kind not in "iu"):
            raise GnnvizError("edge_index must hold whole numbers, in the shape [2, edges].")
        return ends.reshape(2, ends.size // 2).astype(np.int64), None, None
    rows, columns, values, shape = tensors.entries(value, name)
    if shape[0] != shape[1] or (len(shape) > 2 and np.ndim(getattr(data, "x", 0)) > 2):
        raise GnnvizError(
            f"{name} has the shape {list(shape)}, not [nodes, nodes]. "
            "If this is a batch of dense graphs, give their list or data set."
        )
    # The layers take any sparse matrix as transposed, but ToDense writes `adj` as it is.
    way = "row to its column" if name == "adj" else "column to its row"
    notes.append(f"Each entry of '{name}' is an edge from its {way}.")
    ends = np.array([rows, columns] if name == "adj" else [columns, rows], dtype=np.int64)
    return ends, tensors.flat(values).astype(float), shape[0]


def _count(data: Any, ends: np.ndarray) -> int:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that it has to guess
        count = getattr(data, "num_nodes", None)
    return int(ends.max(initial=-1)) + 1 if count is None else int(count)


def _unpadded(mask: np.ndarray, count: int, ends: np.ndarray) -> int:
    """ToDense adds nodes without edges at the end."""
    real = int(mask.sum())
    pads = mask.dtype == bool and mask.shape == (count,) and mask[:real].all()
    return real if pads and ends.max(initial=0) < real else count


def _edge_columns(
    data: Any, count: int, entries: np.ndarray | None, notes: list[str]
) -> dict[str, np.ndarray]:
    columns = {}
    for name, key in (("edge_weight", "weight"), ("edge_attr", "edge_attr")):
        if (value := getattr(data, name, None)) is None or not count:
            continue
        values = tensors.array(value, name)
        if values.size == count or (key == "edge_attr" and values.shape[:1] == (count,)):
            columns[key] = values.reshape(count, -1).astype(float)
        else:
            notes.append(f"Left out '{name}', which has no entry for each edge.")
    if entries is not None and count:
        key = "weight" if entries.shape[1] == 1 else "edge_attr"
        if key not in columns or (entries != 1).any():
            columns[key] = entries
    return columns


def _sizes(data: Any, count: int, ends: np.ndarray) -> np.ndarray | None:
    """None where `batch` is absent or means something else, such as a batch of cells."""
    if (batch := getattr(data, "batch", None)) is None or not hasattr(batch, "shape"):
        return None
    owners = tensors.array(batch, "batch")
    if (
        owners.shape != (count,)
        or owners.dtype.kind != "i"
        or (np.diff(owners, prepend=0) < 0).any()
    ):
        return None
    if owners.max(initial=0) >= limits.LIMITS["nodes"] or np.diff(owners[ends], axis=0).any():
        return None
    return np.bincount(owners, minlength=len(getattr(data, "ptr", ())[1:]))
