"""Collects the nodes and edges that a reader meets, within the limits."""

from array import array
from collections.abc import Mapping
from typing import Any

import numpy as np

from gnnviz.loading.document import Column, Document, broken, listed
from gnnviz.loading.values import text
from gnnviz.params import counted, quoted
from gnnviz.storage import limits

_MOST_EDGES = limits.LIMITS["edges"]


class Columns:
    """Attributes by name, each a list with None where an item lacks it."""

    def __init__(self) -> None:
        self.lists: dict[str, list[Any]] = {}
        self.defaults: dict[str, Any] = {}
        self.words: set[str] = set()  # those that the file declares as text
        self._size = 0

    def put(self, row: int, attributes: Mapping[str, Any]) -> None:
        for name, value in attributes.items():
            column = self.lists.get(name)
            if column is None:
                limits.check("columns", len(self.lists) + 1)
                column = self.lists[name] = []
            gap = row - len(column)
            if gap < 0:
                column[row] = value
                continue
            if gap:
                self._size += gap
                limits.check("values", self._size)
                column.extend([None] * gap)
            column.append(value)

    def get(self, row: int, name: str) -> Any:
        column = self.lists.get(name, ())
        return column[row] if row < len(column) else None

    def finish(self, count: int) -> dict[str, Column]:
        names = {**self.lists, **self.defaults}
        limits.check("values", count * len(names))
        columns = {}
        for name in names:
            column = self.lists.get(name, [])
            column.extend([None] * (count - len(column)))
            if (default := self.defaults.get(name)) is not None:
                column = [default if value is None else value for value in column]
            if name and any(not isinstance(value, str | None) or value for value in column):
                columns[text(name)] = column
        return columns


class Builder:
    def __init__(self, typed: bool = False) -> None:
        """In a `typed` format, such as JSON, text is never meant as a number."""
        self.typed = typed
        self.index: dict[str, int] = {}
        self.nodes, self.edges = Columns(), Columns()
        self.notes: list[str] = []
        self.directed: bool | None = None
        self.saved: str | None = None
        self._declared: set[int] = set()
        self._repeated: list[str] = []
        self._sources, self._targets, self._lines = array("i"), array("i"), array("i")
        self._directions: list[bool | None] = []
        self._places: dict[int, tuple[float, float]] = {}

    @property
    def edge_count(self) -> int:
        return len(self._sources)

    def mention(self, name: str, line: int = 0) -> int:
        """The index of a node, which is added if it is new."""
        node = self.index.get(name)
        if node is None:
            node = self.index[name] = len(self.index)
            limits.check("nodes", node + 1, line)
        return node

    def node(self, name: str, attributes: Mapping[str, Any], line: int = 0) -> int:
        node = self.mention(name, line)
        if node in self._declared:
            self._repeated.append(name)
            for key, value in attributes.items():
                if self.nodes.get(node, key) not in (None, value):
                    cause = f"two nodes have the id {quoted(name)}, and differ in {quoted(key)}."
                    raise broken(line, f"{cause} Give each node its own id.")
        self._declared.add(node)
        self.nodes.put(node, attributes)
        return node

    def place(self, node: int, x: Any, y: Any, *, downwards: bool = False) -> None:
        try:
            self._places[node] = (float(x), -float(y) if downwards else float(y))
        except (TypeError, ValueError, OverflowError):
            self._places[node] = (np.nan, np.nan)

    def edge(
        self,
        source: str,
        target: str,
        attributes: Mapping[str, Any],
        line: int = 0,
        directed: bool | None = None,
    ) -> None:
        row = len(self._sources)
        if row >= _MOST_EDGES:
            limits.check("edges", row + 1, line)
        self._sources.append(self.mention(source, line))
        self._targets.append(self.mention(target, line))
        self._lines.append(line)
        self._directions.append(directed)
        if attributes:
            self.edges.put(row, attributes)

    def document(self, format_name: str) -> Document:
        ids = list(self.index)
        if self._repeated:
            self.notes.append(f"Merged nodes that are declared twice: {listed(self._repeated)}.")
        if 0 < len(self._declared) < len(ids):
            added = [name for node, name in enumerate(ids) if node not in self._declared]
            self.notes.append(
                f"Added {counted(len(added), 'node')} that only edges name: {listed(added)}."
            )
        positions = None
        if self._places:
            positions = np.full((len(ids), 2), np.nan)
            positions[list(self._places)] = list(self._places.values())
        directed, two_way = direction(self._directions, self.directed)
        return Document(
            format_name,
            ids,
            np.array(self._sources, dtype=np.int64),
            np.array(self._targets, dtype=np.int64),
            self.nodes.finish(len(ids)),
            self.edges.finish(self.edge_count),
            directed=directed,
            two_way=two_way,
            positions=positions,
            notes=tuple(self.notes),
            edge_lines=self._lines,
            saved=self.saved,
            words=frozenset(
                (kind, name)
                for kind, columns in (("node", self.nodes), ("edge", self.edges))
                for name in (columns.lists if self.typed else columns.words)
            ),
        )


def direction(
    of_edges: list[bool | None], default: bool | None
) -> tuple[bool | None, np.ndarray | None]:
    """Whether the graph is directed and, if only some edges are, which ones are not."""
    kinds = {default if kind is None else kind for kind in set(of_edges)}
    if len(kinds) < 2:
        return kinds.pop() if kinds else default, None
    if True not in kinds:
        return False, None
    return True, np.array([not (default if kind is None else kind) for kind in of_edges])


def flatten(attributes: Mapping[Any, Any], prefix: str = "", depth: int = 1) -> dict[str, Any]:
    """Nested attributes as "outer.inner". The customary wrappers add nothing to a name."""
    limits.check("levels of nesting", depth)
    flat = {}
    for key, value in attributes.items():
        if isinstance(value, dict):
            wrapper = key in ("attributes", "data", "metadata", "properties")
            flat.update(flatten(value, prefix if wrapper else f"{prefix}{key}.", depth + 1))
        else:
            flat[f"{prefix}{key}"] = value
    return flat
