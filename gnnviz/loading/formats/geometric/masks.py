"""A split, from masks or from indices, under any of their customary names."""

import re
from collections.abc import Sequence

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import Mask
from gnnviz.loading.formats.geometric import tensors
from gnnviz.loading.formats.geometric.data import Arrays
from gnnviz.params import counted
from gnnviz.storage import limits

NAME = re.compile(
    r"(?:(train|training)|(val|valid|validation|dev)|(test))_(?:masks?|idx|index|indices|ids?)"
)


def find(graphs: Sequence[Arrays], item: str, notes: list[str]) -> dict[str, Mask]:
    """At most one for each part, all with as many folds."""
    names = {name for graph in graphs for name in graph.names}
    found: dict[str, Mask] = {}
    for name in sorted(names, key=lambda name: ("mask" not in name, name)):
        if not (match := NAME.fullmatch(name)):
            continue
        part = (match.lastindex or 1) - 1
        if rival := [other for other, mask in found.items() if mask.part == part]:
            notes.append(f"Left out '{name}', since there is '{rival[0]}'.")
            continue
        pieces = [_marks(graph, name, item, len(graphs) > 1) for graph in graphs]
        fitting = [piece for piece in pieces if piece is not None]
        if len(fitting) < len(pieces):
            notes.append(f"Left out '{name}', which does not mark {item}s.")
            continue
        folds = _folds(fitting)
        wide = [np.broadcast_to(piece, (len(piece), folds)) for piece in fitting]
        found[name] = Mask(part, np.concatenate(wide))
    if (folds := _folds([mask.marks for mask in found.values()])) > limits.MOST_FOLDS:
        notes.append(f"Used the first {limits.MOST_FOLDS} of the {folds:,} splits.")
    return {
        name: Mask(part, np.broadcast_to(marks, (len(marks), folds))[:, : limits.MOST_FOLDS])
        for name, (part, marks) in sorted(found.items(), key=lambda entry: entry[1].part)
    }


def given(graph: Arrays, name: str) -> np.ndarray:
    values = graph.get(name)
    return np.zeros(0, int) if values is None or not values.size else np.atleast_1d(values)


def within(indices: np.ndarray, count: int, name: str) -> np.ndarray:
    flat = indices.ravel()
    if (
        indices.size not in (0, *indices.shape)
        or not ((flat >= 0) & (flat < count)).all()
        or (flat % 1).any()
    ):
        raise GnnvizError(
            f"{name} is neither a mask of {counted(count, 'row')} nor a list of indices from 0 "
            f"to {count - 1:,}. Make it one of those."
        )
    return flat.astype(np.int64)


def _marks(graph: Arrays, name: str, item: str, in_list: bool) -> np.ndarray | None:
    """[items, folds], or None if it is about something else, such as edges."""
    values = given(graph, name)
    count = graph.count if item == "node" else graph.graph_count
    starts = getattr(graph.source, "_slice_dict", {}).get(name)  # of each graph's own, in a batch
    # Indices may well be 0 and 1, but only a batch repeats them.
    fits = len(values) == count and "mask" in name
    many = values.size > 2 and ("mask" in name or starts is None)
    if values.dtype == bool or ((fits or many) and ((values == 0) | (values == 1)).all()):
        if len(values) == count:
            return tensors.flat(values).astype(bool)
        if values.shape[1:] == (count,):
            return values.T.astype(bool)
        if len(values) in (graph.count, graph.graph_count, graph.ends.shape[1]):
            return None
        raise GnnvizError(
            f"{name} has {counted(len(values), 'row')} for {counted(count, item)}. "
            "Give it one for each."
        )
    if item == "graph" and values.size and (in_list or starts is not None):
        return None
    # A batch renumbers only what has "index" in its name.
    if starts is not None and graph.sizes is not None and "index" not in name:
        lengths = np.diff(tensors.array(starts, name))
        if values.shape == (lengths.sum(),) and len(lengths) == len(graph.sizes):
            values = values + (graph.sizes.cumsum() - graph.sizes).repeat(lengths)
    marks = np.zeros((count, 1), dtype=bool)
    marks[within(values, count, name)] = True
    return marks


def _folds(tables: Sequence[np.ndarray]) -> int:
    """A mask of one column serves every fold."""
    widths = sorted({table.shape[1] for table in tables} - {1})
    if len(widths) > 1:
        raise GnnvizError(
            f"The masks hold {widths[0]} and {widths[1]} splits. Give each as many columns, or one."
        )
    return widths[0] if widths else 1
