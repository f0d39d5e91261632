"""gnnviz's own CSV: a row for each edge, then a row without a target for each node."""

from gnnviz.formats import sheet
from gnnviz.formats.builder import Builder
from gnnviz.formats.document import Document, broken, plain
from gnnviz.formats.saved import (
    EDGE_CLASS,
    EDGE_LABELS,
    EDGE_SPLIT,
    GRAPH,
    KEY,
    Description,
    cells,
    edge_rows,
)
from gnnviz.formats.tables.grid import Grid

# A spreadsheet runs a cell that starts with one of the first four, and hides an apostrophe.
# The rest would look like a comment or a Pajek section.
_GUARDED = ("=", "+", "-", "@", "'", "#", "%", "//", "*")
_TEXT = ("source", "target", "label", "class", GRAPH, EDGE_CLASS)
_OF_EDGES = ("weight", EDGE_LABELS, EDGE_CLASS, EDGE_SPLIT)


def recognises(grid: Grid) -> bool:
    return {"source", "target", KEY} <= set(map(plain, grid.row(0)))


def read(grid: Grid) -> Document:
    names, grid = grid.body(header=True)
    columns = {name.lower(): column for name, column in zip(names, grid.columns, strict=True)}
    for name in columns.keys() & _TEXT:
        columns[name] = [cell.removeprefix("'") for cell in columns[name]]
    builder = Builder()
    builder.saved = next(filter(None, columns.pop(KEY)), None)
    sources, targets = columns.pop("source"), columns.pop("target")
    types = columns.pop("type", None)
    of_edges = {name: columns.pop(name) for name in _OF_EDGES if name in columns}
    if builder.saved:
        builder.directed = Description.loads(builder.saved).directed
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
    edge_names, node_names = ["type", *document.edge_columns], list(document.node_columns)
    rows = [("source", "target", *edge_names, *node_names, KEY)]
    kind, after = "Directed" if document.directed else "Undirected", [""] * (len(node_names) + 1)
    rows += ((s, t, kind, *rest, *after) for s, t, *rest in edge_rows(document, document.ids))
    before, saved = [""] * (len(edge_names) + 1), document.saved or ""
    for name, *row in zip(document.ids, *map(cells, document.node_columns.values()), strict=True):
        rows.append((name, *before, *row, saved))
        saved = ""
    return sheet.written(rows, _GUARDED)
