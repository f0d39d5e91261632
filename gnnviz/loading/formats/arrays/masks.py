"""A split, from arrays that each hold a mask or a list of nodes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import Mask, listed
from gnnviz.loading.formats.arrays.names import PARTS, role
from gnnviz.params import counted, quoted
from gnnviz.storage import limits


def among(arrays: Mapping[str, Any]) -> dict[str, np.ndarray]:
    return {
        name: values
        for name, values in arrays.items()
        if role(name) in PARTS and isinstance(values, np.ndarray) and values.ndim in (1, 2)
        if values.dtype.kind in "biuf"
    }


def is_mask(values: np.ndarray) -> bool:
    return values.dtype == bool or (values.size > 2 and bool(np.isin(values, (0, 1)).all()))


def read(arrays: Mapping[str, np.ndarray], numbers: np.ndarray, item: str) -> dict[str, Mask]:
    """`numbers` holds each item's own. A mask has its rows in their rising order."""
    found = {
        name: Mask(PARTS.index(role(name)), _marks(name, values, numbers, item))
        for name, values in arrays.items()
    }
    for part, word in enumerate(PARTS):
        if len(rivals := [name for name, mask in found.items() if mask.part == part]) > 1:
            if any(not np.array_equal(found[rivals[0]].marks, found[n].marks) for n in rivals):
                raise GnnvizError(f"{listed(rivals)} each give another {word} set. Keep one.")
            for name in rivals[1:]:
                del found[name]
    widths = {mask.marks.shape[1] for mask in found.values()}
    if len(widths - {1}) > 1:
        raise GnnvizError(f"{listed(list(found))} hold different numbers of splits. Give as many.")
    shape = len(numbers), max(widths, default=1)
    return {
        name: Mask(part, np.broadcast_to(marks, shape)) for name, (part, marks) in found.items()
    }


def _marks(name: str, values: np.ndarray, numbers: np.ndarray, item: str) -> np.ndarray:
    """[items, folds]"""
    count, order = len(numbers), numbers.argsort()
    folds = np.atleast_2d(values if values.size else values.ravel())
    if is_mask(values) and count not in values.shape:
        raise GnnvizError(
            f"{quoted(name)} has the shape {list(values.shape)} for {counted(count, item)}. "
            "Give it one value for each."
        )
    if folds.shape[1] == 1 or (is_mask(values) and len(folds) == count):
        folds = folds.T
    if len(folds) > limits.MOST_FOLDS:
        raise GnnvizError(f"{quoted(name)} holds over {limits.MOST_FOLDS} splits. Keep fewer.")
    marks = np.zeros((count, len(folds)), dtype=bool)
    if is_mask(values):
        marks[order] = folds.T
        return marks
    places = order[np.searchsorted(numbers, folds, sorter=order).clip(max=count - 1)]
    if (odd := folds[numbers[places] != folds]).size:
        raise GnnvizError(
            f"{quoted(name)} names {item} {odd[0]:.0f}, but the {item}s run from {numbers.min()} "
            f"to {numbers.max()}. Number them alike."
        )
    marks[places, np.arange(len(folds))[:, None]] = True
    return marks
