"""gnnviz's own CSV: a row for each edge, then a row without a target for each node."""

from itertools import chain
from typing import Any

from gnnviz.loading.document import Column, Document, broken, plain
from gnnviz.loading.formats.builder import Builder
from gnnviz.loading.formats.saved import (
    DIRECTION,
    EDGE_CLASS,
    EDGE_LABELS,
    EDGE_SPLIT,
    GRAPH,
    KEY,
    Description,
    cells,
)
from gnnviz.loading.tables.grid import Grid
from gnnviz.storage import sheet

RESERVED = dict.fromkeys(("node", "edge"), ("source", "target", KEY))

# A spreadsheet runs a cell that starts with one of the first four, and hides an apostrophe.
# The rest would look like a comment or a Pajek section.
_GUARDED = ("=", "+", "-", "@", "'", "#", "%", "//", "*")
_TEXT = ("source", "target", "label", "class", GRAPH, EDGE_CLASS)
_OTHERS = (KEY, DIRECTION, "x", "y", "split", "signal", "features")
_OF_EDGES = ("weight", EDGE_LABELS, EDGE_CLASS, EDGE_SPLIT)


def recognises(grid: Grid) -> bool:
    return {"source", "target", KEY} <= set(map(plain, grid.row(0)))


def read(grid: Grid) -> Document:
    names, grid = grid.body(header=True)
    given = {name.removeprefix("'"): c for name, c in zip(names, grid.columns, strict=True)}
    builder = Builder()
    entry = next((column for name, column in given.items() if name.lower() == KEY), ())
    builder.saved = next(filter(None, entry), None)
    saved = Description.loads(builder.saved) if builder.saved else None
    builder.directed = saved.directed if saved else None
    kept, moved = (saved.kept, saved.moved) if saved else ({"node": {}, "edge": {}}, {})
    exact, usual = {*kept["node"], *kept["edge"]}, {*_TEXT, *_OF_EDGES, *_OTHERS}
    columns = {
        name.lower() if name.lower() in usual and name not in exact else name: column
        for name, column in given.items()
    }
    for name in columns.keys() & {*exact, *(moved.get(name, name) for name in _TEXT)}:
        columns[name] = [cell.removeprefix("'") for cell in columns[name]]
    columns.pop(KEY, None)
    sources, targets = columns.pop("source"), columns.pop("target")
    types = columns.pop(moved.get(DIRECTION, DIRECTION), None)
    headings = {*kept["edge"], *(moved.get(name, name) for name in _OF_EDGES)}
    of_edges = {name: column for name, column in columns.items() if name in headings}
    columns = {k: c for k, c in columns.items() if k not in _OF_EDGES or k in kept["node"]}
    if "" in sources:
        raise broken(grid.lines[sources.index("")], "this row has no source. Add one.")
    for row, target in enumerate(targets):
        if not target:
            attributes = {name: column[row] or None for name, column in columns.items()}
            builder.node(sources[row], attributes, grid.lines[row])
    for row, target in enumerate(targets):
        if target:
            directed = types[row].lower() == "directed" if types and types[row] else None
            attributes = {name: column[row] for name, column in of_edges.items()}
            builder.edge(sources[row], target, attributes, grid.lines[row], directed)
    return builder.document("gnnviz CSV")


def write(document: Document) -> bytes:
    """A node column and an edge column of one name share a heading."""
    nodes, edges, count = document.node_columns, document.edge_columns, len(document.ids)
    kind = "Directed" if document.directed else "Undirected"
    direction = Description.loads(document.saved or "").heading(DIRECTION)
    edges = {direction: [kind] * len(document.sources), **edges}
    nodes = {**nodes, KEY: [document.saved, *[None] * (count - 1)]}
    names = list({**edges, **nodes})

    def table(columns: dict[str, Column], height: int) -> list[list[Any]]:
        return [cells(columns[name]) if name in columns else [None] * height for name in names]

    ends = (map(document.ids.__getitem__, e.tolist()) for e in (document.sources, document.targets))
    rows = chain(
        [("source", "target", *names)],
        zip(*ends, *table(edges, len(document.sources)), strict=True),
        zip(document.ids, [None] * count, *table(nodes, count), strict=True),
    )
    return sheet.written(rows, _GUARDED)
