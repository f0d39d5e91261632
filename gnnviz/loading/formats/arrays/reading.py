"""Named arrays as one graph."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import distinct
from gnnviz.loading.document import Document, Doubt, listed
from gnnviz.loading.formats import archive
from gnnviz.loading.formats.arrays import columns, edges, masks, matlab, npz
from gnnviz.loading.formats.arrays.names import CLASSES, EDGE_LABELS, EDGES, FEATURES, WEIGHTS, role
from gnnviz.loading.formats.mirror import is_mirrored
from gnnviz.loading.tables.adjacency import from_matrix
from gnnviz.loading.tables.grid import Grid, of_array
from gnnviz.params import counted, quoted
from gnnviz.storage import limits

NUMPY, MATLAB = "NumPy arrays", "MATLAB file"


def unpacked(data: bytes) -> tuple[str, dict[str, Any]] | None:
    """The format and the arrays of such a file. A lone one is named "", an unreadable is None."""
    if data.startswith(npz.MAGIC):
        return NUMPY, {"": npz.read_one(data)}
    if archive.is_npz(data):
        return NUMPY, npz.read(data)
    return (MATLAB, matlab.read(data)) if matlab.is_matlab(data) else None


def opened(format_name: str, arrays: dict[str, Any], beside: bool) -> Document | dict[str, Grid]:
    """As a graph or, if the file is given `beside` one, as tables with a row for each node."""
    if list(arrays) == [""] and (beside or not sparse.issparse(arrays[""])):
        return {"": grid_of(usable(arrays)[""])}
    if not beside or EDGES in map(role, arrays):
        return read(format_name, arrays)
    found = usable(arrays)
    count = columns.height(found) or max(max(v.shape, default=0) for v in found.values())
    split = masks.among(found)
    grids = {
        name: grid_of(column)
        for name, values in found.items()
        if name not in split and (column := columns.rows(name, values, count, [])) is not None
    }
    rest = [name for name in arrays if name not in grids and name not in split]
    for name, (part, marks) in masks.read(split, np.arange(count), "node").items():
        grids[key := f"{('train', 'val', 'test')[part]}_mask"] = of_array(marks[:, 0] * 1)
        grids[key].notes += [f"Only the first fold of {quoted(name)} is used."] * (len(marks.T) > 1)
    if not grids:
        raise GnnvizError("None of the arrays has a row for each node. Choose another file.")
    next(iter(grids.values())).notes += [f"Arrays that are not used: {listed(rest)}."] * bool(rest)
    return grids


def grid_of(values: Any) -> Grid:
    """A table of text is read as any other, and a single row is one value for each node."""
    grid = of_array(values.T if values.shape[:1] == (1,) and values.size > 3 else values)
    is_text = values.dtype.kind == "U" and len(grid.columns) > 1
    return Grid(grid.columns, grid.lines, grid.widths) if is_text else grid


def usable(arrays: Mapping[str, Any]) -> dict[str, Any]:
    """Those of numbers or text. One that is plainly needed must not go missing quietly."""
    found = {
        name: values
        for name, values in arrays.items()
        if (isinstance(values, np.ndarray) or sparse.issparse(values))
        and values.dtype.kind in "biufU"
    }
    lost = [name for name in arrays if name not in found]
    needed = {EDGES, FEATURES, CLASSES} - set(map(role, found))
    if vital := [name for name in lost if role(name) in needed or not found]:
        raise GnnvizError(
            f"Cannot read {listed(vital) if all(vital) else 'this array'}. Save each matrix under "
            "a name of its own, as plain real numbers: not as a struct, a cell, or Python objects, "
            "which are never unpickled."
        )
    return edges.with_ends_stacked(found)


def read(format_name: str, given: Mapping[str, Any]) -> Document:
    arrays = usable(given)
    if (name := edges.choose(arrays)) is None:
        raise GnnvizError(
            f"None of the arrays holds edges: there are {listed(list(given), 10) or 'none'}. Add a "
            "square matrix named 'adj' or a 2 × E array named 'edge_index', or give this file as "
            "the node table."
        )
    values, split = arrays.pop(name), masks.among(arrays)
    if 0 in values.shape:
        raise GnnvizError(f"The array of edges, {quoted(name)}, is empty. Choose another file.")
    arrays = {other: array for other, array in arrays.items() if other not in split}
    lists = [part for part in split.values() if not masks.is_mask(part)]
    if (rows := edges.rows(name, values)) is None:
        count = values.shape[0] if values.shape[0] == values.shape[1] else sum(values.shape)
        limits.check("nodes", count)
        first, doubts = _first(lists, count, format_name)
        entries = sparse.coo_array(values, dtype=float)
        entries.sum_duplicates()
        document, numbers = from_matrix(format_name, entries, first), np.arange(count) + first
        if (entries.data == 1).all():
            document = replace(document, edge_columns={})
    else:
        ends = rows[:, :2].astype(np.int64)
        height = columns.height(arrays) or _likely_height(arrays, ends)
        numbers, doubts = _numbers(name, ends, height, lists, format_name)
        document = _from_list(format_name, name, rows, numbers, arrays)
    document = replace(
        document,
        notes=(*[f"The edges come from {quoted(name)}."] * (len(given) > 1), *document.notes),
        doubts=(*document.doubts, *doubts),
        masks=masks.read(split, numbers, "node"),
    )
    document = columns.added(document, arrays)
    rest = [other for other in given if other in arrays or given[other] is None]
    notes = [f"Arrays that are not used: {listed(rest)}."] * bool(rest)
    return replace(document, notes=(*document.notes, *notes))


def _likely_height(arrays: Mapping[str, Any], ends: np.ndarray) -> int | None:
    """Of arrays with unknown names, which may have rows for isolated nodes at the end."""
    last, found = ends.max(initial=0), {v.shape[0] for v in arrays.values() if v.ndim}
    found = {height for height in found if last < height <= 2 * last} - {len(ends)}
    return found.pop() if len(found) == 1 else None


def _first(lists: list[np.ndarray], count: int, format_name: str) -> tuple[int, list[Doubt]]:
    """Whether the lists count `count` nodes from 0 or from 1."""
    lists = [nodes for nodes in lists if nodes.size]
    if not lists or min(nodes.min() for nodes in lists) == 0:
        return 0, []
    if max(nodes.max() for nodes in lists) >= count:
        return 1, []
    if format_name != MATLAB:
        return 0, []
    said = f"Neither node 0 nor node {count} is named, so nodes count from 1, as in MATLAB."
    return 1, [Doubt(f"{said} If they count from 0, add 1 to each and save the file again.")]


def _numbers(
    name: str, ends: np.ndarray, count: int | None, lists: list[np.ndarray], format_name: str
) -> tuple[np.ndarray, list[Doubt]]:
    """Of the nodes, rising."""
    if count is None:
        used = distinct(ends.ravel())
        gapless = len(used) > 0 and used[0] == 0 and used[-1] < 2 * len(used)
        numbers = np.arange(used[-1] + 1) if gapless else used
        limits.check("nodes", len(numbers))
        return numbers, []
    limits.check("nodes", count)
    first, doubts = _first([ends, *lists], count, format_name)
    if ends.max(initial=-1) >= count + first:
        raise GnnvizError(
            f"{quoted(name)} names node {ends.max()}, but the classes or features have "
            f"{counted(count, 'row')}. Number the nodes by those rows, from 0."
        )
    return np.arange(count) + first, doubts


def _from_list(
    format_name: str, name: str, rows: np.ndarray, numbers: np.ndarray, arrays: dict[str, Any]
) -> Document:
    """The arrays with a row for each edge are taken out of `arrays`."""
    ends, gapless = rows[:, :2].astype(np.int64), numbers[-1] - numbers[0] < len(numbers)
    ends = ends - numbers[0] if gapless else np.searchsorted(numbers, ends)
    carried, doubts = {}, []
    if rows.shape[1] == 3:
        carried["weight"] = rows[:, 2].astype(float)
        if (rows[:, 2] == np.round(rows[:, 2])).all() and (rows[:, 2] != 1).any():
            said = f"The third column of {quoted(name)} was read as weights, not kinds or times."
            doubts.append(Doubt(said, {"weight": ""}, {"weight": "weight"}))
    for other, values in list(arrays.items()):
        if role(other) in (WEIGHTS, EDGE_LABELS) and values.dtype.kind != "U" and len(ends):
            values = values.toarray() if sparse.issparse(values) else values
            if len(ends) not in (values.size, *values.shape[:1]):
                raise GnnvizError(
                    f"{quoted(other)} has the shape {list(values.shape)} for "
                    f"{counted(len(ends), 'edge')}. Give it one row for each."
                )
            table = values.reshape(len(ends), -1).astype(float)
            key = "weight" if role(other) == WEIGHTS else other
            carried[key] = table[:, 0] if table.shape[1] == 1 else table
            del arrays[other]
    # Only PyTorch Geometric's name says that an edge listed one way runs one way.
    stated = name == "edge_index"
    return Document(
        format_name,
        list(map(str, numbers.tolist())),
        ends[:, 0],
        ends[:, 1],
        edge_columns=carried,
        directed=not is_mirrored(ends, len(numbers), *carried.values()) if stated else None,
        doubts=tuple(doubts),
    )
