"""The ids and columns of a user's file, as it gave them. Training never reads them."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from types import NoneType
from typing import Any

import numpy as np

from gnnviz.graphs.graph import Graph

NAME, CLASS, WEIGHT = "name", "class", "weight"

# Not "007", which is a code, nor a whole number that a float would round.
_NUMBER = re.compile(
    r"-?(0|[1-9]\d{0,14}|[1-9]\d{15,17}(?=\.))(\.\d+)?([eE][-+]?[12]?\d?\d)?", re.ASCII
)
_LONG = re.compile(r"-?[1-9]\d{15,17}", re.ASCII)
_TRUTH = {"true": True, "false": False}
_EXACT = 10**15

# Each column is floats with NaN for an empty cell, or JSON values with None for one.
# A list stays JSON in bytes, since a feature vector of Python floats takes far more room.
Table = Mapping[str, np.ndarray]


@dataclass(frozen=True, eq=False)
class Columns:
    ids: tuple[str, ...]  # [nodes]
    nodes: Table
    ends: np.ndarray  # [rows, 2]: a repeated edge has several rows
    edges: Table
    roles: Mapping[str, str] = field(default_factory=dict)  # NAME, CLASS or WEIGHT: its column

    def among(self, nodes: np.ndarray) -> "Columns":
        """For these nodes, in this order. -1 is a new one, with an empty id and empty cells."""
        place = np.full(len(self.ids) + 1, -1)
        place[nodes] = np.arange(len(nodes))
        rows = np.flatnonzero((place[self.ends] >= 0).all(axis=1))
        return Columns(
            tuple("" if node < 0 else self.ids[node] for node in nodes.tolist()),
            taken(self.nodes, nodes),
            place[self.ends[rows]],
            taken(self.edges, rows),
            self.roles,
        )

    def on(self, graph: Graph) -> tuple["Columns", np.ndarray]:
        """With rows for the graph's edges and no others, and each row's place in `graph.listed`."""
        listed = np.column_stack([graph.senders, graph.receivers])[graph.listed]

        def keys(ends: np.ndarray) -> np.ndarray:
            return (ends if graph.directed else np.sort(ends, axis=1)) @ (1, graph.node_count)

        rows = np.flatnonzero(np.isin(keys(self.ends), keys(listed)))
        new = listed[~np.isin(keys(listed), keys(self.ends))]
        ends = np.vstack([self.ends[rows], new])
        edges = taken(self.edges, np.append(rows, np.full(len(new), -1)))
        return replace(self, ends=ends, edges=edges), np.searchsorted(keys(listed), keys(ends))


def taken(table: Table, rows: np.ndarray) -> dict[str, np.ndarray]:
    """Row -1 is empty."""
    return {name: np.append(c, np.full(1, None, c.dtype))[rows] for name, c in table.items()}


def unused(name: str, *names: Any) -> str:
    """`name`, with a number if any of these collections has it."""
    chosen, copy = name, 1
    while any(chosen in known for known in names):
        copy += 1
        chosen = f"{name} ({copy})"
    return chosen


def column_of(given: Any, words: bool = False) -> np.ndarray:
    """Text becomes numbers or truth values if all of it spells them, unless it is `words`."""
    cells = given.tolist() if isinstance(given, np.ndarray) else given
    types = set(map(type, cells)) - {NoneType}
    if types == {str} and not words:
        spellings = set(cells) - {None, ""}
        if all(map(_NUMBER.fullmatch, spellings)):
            values = np.array([cell or "nan" for cell in cells], dtype=float)
            # "1.1" and "1.10" are two things, as sections or versions.
            apart = len(np.unique(values[~np.isnan(values)]))
            if apart == len(spellings) or apart == len({s.removesuffix(".0") for s in spellings}):
                return _narrowed(values)
            words = True
    if types != {float} or np.isinf(np.array(cells, dtype=float)).any():
        cells = list(map(_plain, cells))
        cells = cells if words else _read(cells)
    if all(cell is None or _is_exact(cell) for cell in cells):
        return _narrowed(np.array(cells, dtype=float))
    return np.fromiter(cells, object, len(cells))


def values_of(column: np.ndarray) -> list[Any]:
    """As JSON values."""
    if column.dtype == object:
        return [json.loads(cell) if type(cell) is bytes else cell for cell in column]
    known = column[~np.isnan(column)]
    kind = int if ((known % 1 == 0) & (np.abs(known) < _EXACT)).all() else float
    return [None if math.isnan(value) else kind(value) for value in column.tolist()]


def rewritten(column: np.ndarray, changes: Mapping[int, Any]) -> np.ndarray:
    cells = values_of(column)
    words = any(isinstance(cell, str) for cell in cells)
    return column_of([changes.get(row, cell) for row, cell in enumerate(cells)], words)


def _plain(cell: Any) -> Any:
    """What every format can hold."""
    if isinstance(cell, str):
        return (cell if cell.isascii() else cell.encode(errors="replace").decode()) or None
    if isinstance(cell, float):
        return None if math.isnan(cell) else float(cell) if math.isfinite(cell) else str(cell)
    if isinstance(cell, list | dict):
        try:
            return json.dumps(cell, ensure_ascii=False).encode(errors="replace")
        except (TypeError, ValueError, RecursionError):
            return _plain(str(cell))
    fits = cell is None or (isinstance(cell, int) and abs(cell) < 10**18)
    return cell if fits else _plain(str(cell))


def _read(cells: list[Any]) -> list[Any]:
    meanings: dict[str, Any] = {}
    for cell in {cell for cell in cells if isinstance(cell, str)}:
        if cell.lower() in _TRUTH:
            meanings[cell] = _TRUTH[cell.lower()]
        elif _NUMBER.fullmatch(cell) or _LONG.fullmatch(cell):
            meanings[cell] = json.loads(cell)
        else:
            return cells
    return [meanings[cell] if isinstance(cell, str) else cell for cell in cells]


def _is_exact(cell: Any) -> bool:
    return type(cell) is float or (type(cell) is int and abs(cell) < _EXACT)


def _narrowed(values: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        short = values.astype(np.float32)
    return short if np.array_equal(short, values, equal_nan=True) else values
