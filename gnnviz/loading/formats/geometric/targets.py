"""What `y` says: of nodes or of graphs, and classes or numbers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.loading.formats.geometric import masks, tensors
from gnnviz.loading.formats.geometric.data import Arrays
from gnnviz.params import counted, quoted

_IGNORED = {-1, -100}  # the second is PyTorch's ignore_index


class Targets(NamedTuple):
    name: str
    item: str  # "node" or "graph"
    table: np.ndarray  # [items, channels], NaN where a graph has none
    floating: bool


def find(graphs: Sequence[Arrays], name: str) -> Targets | None:
    given = [_given(graph, name) for graph in graphs]
    pairs = [(graph, y) for graph, y in zip(graphs, given, strict=True) if y is not None]
    if not pairs:
        return None
    several = len(graphs) > 1 or graphs[0].graph_count > 1
    of_nodes = all(y.shape[:1] == (graph.count,) for graph, y in pairs)
    if of_nodes and not (several and all(graph.count == graph.graph_count for graph in graphs)):
        item, heights = "node", [graph.count for graph in graphs]
    else:
        item, heights = "graph", [graph.graph_count for graph in graphs]
    tables = [
        y if y is None else _table(y, height, several)
        for y, height in zip(given, heights, strict=True)
    ]
    widths = [table.shape[1] for table in tables if table is not None]
    if len(widths) < len(pairs) or len(set(widths)) > 1:
        graph, y = pairs[0]
        raise GnnvizError(
            f"{quoted(name)} fits neither the nodes nor the graphs: it has the shape "
            f"{list(y.shape)} for {counted(graph.count, 'node')}"
            f"{' in the first graph' * (len(graphs) > 1)}. "
            "Give it one row for every node, or one for every graph."
        )
    filled = [
        np.full((height, widths[0]), np.nan) if table is None else table
        for table, height in zip(tables, heights, strict=True)
    ]
    floating = any(y.dtype.kind == "f" for _, y in pairs)
    return Targets(name, item, np.concatenate(filled, dtype=float), floating)


def column(targets: Targets, regression: bool | None, notes: list[str]) -> tuple[np.ndarray, bool]:
    """One number an item, NaN for none, and whether they are to be predicted as numbers."""
    name, item, table, floating = targets
    if table.shape[1] > 1:
        table = np.where(np.isnan(table).all(axis=1, keepdims=True), 0, table)
        if not np.isin(table, (0, 1)).all() or (table.sum(axis=1) > 1).any():
            raise GnnvizError(
                f"{quoted(name)} holds several targets, {table.shape[1]:,} for each {item}. "
                f"Keep one of its columns, as in {name}[..., 0]."
            )
        notes.append(f"Read {quoted(name)} as one-hot classes.")
        return np.where(table.any(axis=1), table.argmax(axis=1), np.nan), bool(regression)
    values = table[:, 0]
    known = set(np.unique(values[np.isfinite(values)]).tolist())
    if regression or (regression is None and floating):
        if floating and known and all(value.is_integer() for value in known):
            notes.append(f"{quoted(name)} holds floats. If they are classes, give {name}.long().")
        return values, True
    marks = {value for value in known if value < 0}
    if known == {-1, 1} or (len(marks) > 1 and marks != _IGNORED):
        notes.append(f"The negative numbers in {quoted(name)} were read as classes.")
        return values, False
    return np.where(values < 0, np.nan, values), False


def _table(y: np.ndarray, height: int, several: bool) -> np.ndarray | None:
    y = np.atleast_1d(y)
    if len(y) == height and 0 not in y.shape[1:]:
        return tensors.flat(y)
    # A graph's row of targets often lacks its first axis, and a batch then joins them end to end.
    if several and y.ndim == 1 and len(y) > height > 0 and not len(y) % height:
        return y.reshape(height, -1)
    return None


def _given(graph: Arrays, name: str) -> np.ndarray | None:
    """Some data sets have no `y`, but a `train_y` beside `train_idx`, and so on."""
    y = graph.get(name)
    if y is not None or name != "y":
        return y
    for split in filter(masks.NAME.fullmatch, graph.names):
        if (own := graph.get(beside := f"{split.partition('_')[0]}_y")) is None:
            continue
        nodes = masks.given(graph, split)
        nodes = (
            np.flatnonzero(nodes)
            if nodes.dtype == bool
            else masks.within(nodes, graph.count, split)
        )
        if own.size != len(nodes):
            raise GnnvizError(f"{beside} and {split} differ in length. Give each node one target.")
        if y is None:
            y = np.full(graph.count, np.nan if own.dtype.kind == "f" else -1)
        y[nodes] = own.ravel()
    return y
