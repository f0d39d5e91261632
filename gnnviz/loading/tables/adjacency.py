"""Adjacency matrices, with or without names. The entry in row i, column j is an edge i → j."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import AUTOMATIC, Choices, Document, Doubt, broken
from gnnviz.loading.tables.grid import Grid
from gnnviz.loading.tables.matrixlayout import SMALL, top_names
from gnnviz.loading.values import NotANumber, numbers
from gnnviz.params import counted, quoted
from gnnviz.storage import limits

FORMAT = "adjacency matrix"


def from_matrix(
    format_name: str, matrix: sparse.coo_array, first: int = 0, two_mode: bool = False
) -> Document:
    """Nodes are numbered from `first`. A matrix that is not square is a bipartite graph."""
    rows, columns = ([str(n + first) for n in range(size)] for size in matrix.shape)
    if two_mode or len(rows) != len(columns):
        rows, columns = [f"row {n}" for n in rows], [f"column {n}" for n in columns]
    return _document(format_name, matrix, rows, None if rows == columns else columns, [])


def from_array(values: Any, choices: Choices) -> Document:
    if values.dtype.kind not in "biuf":
        raise GnnvizError("An adjacency matrix holds only numbers.")
    height, width = values.shape
    limits.check("nodes", height + width * (height != width))
    matrix = sparse.coo_array(values.astype(float))
    document = from_matrix(FORMAT, matrix, two_mode=bool(choices.two_mode))
    apart = height != width or bool(choices.two_mode)
    said = (
        f"The matrix has {counted(height, 'row')} and {counted(width, 'column')}, so they were "
        "read as two kinds of node. If it holds features, give it beside the edges."
    )
    doubts = (Doubt(said, same={"two_mode": True}),) * (apart and not choices.two_mode)
    columns = document.edge_columns if (matrix.data != 1).any() else {}
    return replace(
        document, edge_columns=columns, layout=Choices(matrix=True, two_mode=apart), doubts=doubts
    )


def entries(grid: Grid, on_top: bool = False, aside: bool = False) -> np.ndarray:
    return np.column_stack([_entries(grid, column, on_top) for column in grid.columns[aside:]])


def _document(
    format_name: str,
    matrix: sparse.coo_array,
    rows: list[str],
    columns: list[str] | None,
    notes: list[str],
    layout: Choices = AUTOMATIC,
) -> Document:
    stored = matrix.data != 0
    limits.check("edges", int(stored.sum()))
    sources, targets = (axis[stored].astype(np.int64) for axis in matrix.coords)
    directed = False
    if columns is not None:
        targets += len(rows)
        notes.append("Rows and columns are different nodes, so the graph is bipartite.")
    elif (matrix.tocsr() != matrix.T.tocsr()).nnz == 0:
        notes.append("The matrix is symmetric, so the graph is undirected.")
    elif format_name == FORMAT and ((sources <= targets).all() or (sources >= targets).all()):
        notes.append("Only one triangle of the matrix is filled, so it was read as undirected.")
    else:
        directed = True
        notes.append("The matrix is not symmetric, so edges run from row to column.")
    return Document(
        format_name,
        rows + (columns or []),
        sources,
        targets,
        edge_columns={"weight": matrix.data[stored].astype(float)},
        directed=directed,
        notes=tuple(notes),
        layout=layout,
    )


def read(grid: Grid, on_top: bool, aside: bool) -> Document:
    notes = list(grid.notes)
    body = grid.columns[aside:]
    heads = (top_names(grid) if aside else grid.row(0)) if on_top else None
    rows = grid.columns[0][on_top:] if aside else heads
    height = grid.height - on_top
    if not body or not height or (not (on_top and aside) and height != len(body)):
        raise GnnvizError(
            f"An adjacency matrix must be square, but this one has {counted(height, 'row')} and "
            f"{counted(len(body), 'column')}. Mend it, or name its rows and columns."
        )
    block = entries(grid, on_top, aside)
    widths = np.array(grid.widths[on_top:])
    if not np.isfinite(block).all():
        notes.append("Entries that are missing or infinite are not edges.")
        block[~np.isfinite(block)] = 0
    if (widths < len(grid.columns)).any() and not (np.diff(widths) == 1).all():
        row = int(np.argmax(widths < len(grid.columns)))
        raise broken(
            grid.lines[row + on_top],
            f"this row has {counted(widths[row], 'cell')}, but the matrix has {len(grid.columns)}.",
        )
    rows = rows or [str(node) for node in range(height)]
    for names, what in ((rows, "rows"), (heads or [], "columns")):
        _require_distinct(names, what)
    order = _column_order(rows, heads or rows, notes)
    if order is not None:
        block, heads = block[:, order], None
    if len(grid.columns) <= SMALL and not (on_top and aside):
        notes.append("This small table could also be an edge list; it was read as a matrix.")
    return _document(FORMAT, sparse.coo_array(block), rows, heads, notes, Choices(matrix=True))


def _entries(grid: Grid, column: list[str], skip: int) -> np.ndarray:
    cells = ["1" if cell in ("x", "X") else cell or "0" for cell in column[skip:]]
    try:
        return numbers(cells, grid.decimal_comma)
    except NotANumber as error:
        raise broken(
            grid.lines[error.row + skip],
            f"the entry {quoted(cells[error.row])} {error}. A matrix holds only numbers.",
        ) from None


def _require_distinct(names: list[str], what: str) -> None:
    seen = set()
    for name in names:
        if not name:
            raise GnnvizError(f"One of the matrix's {what} has no name. Give it one.")
        if name in seen:
            raise GnnvizError(f"Two of the matrix's {what} are called {quoted(name)}. Rename one.")
        seen.add(name)


def _column_order(rows: list[str], heads: list[str], notes: list[str]) -> list[int] | None:
    """The column of each row's node, or None where the columns are other nodes."""
    places = {name.casefold(): place for place, name in enumerate(heads)}
    places |= {name: place for place, name in enumerate(heads)}
    found = [places.get(name, places.get(name.casefold())) for name in rows]
    unmatched = [row for row, place in enumerate(found) if place is None]
    if len(unmatched) == len(rows):
        # R turns a heading such as 1 into X1 or V1.
        renamed = len(rows) == len(heads) and all(
            h[1:] == r for h, r in zip(heads, rows, strict=True)
        )
        return list(range(len(rows))) if renamed else None
    order = [row if place is None else place for row, place in enumerate(found)]
    if sorted(order) != list(range(len(heads))):
        odd = sorted(set(rows) ^ set(heads))[0]
        raise GnnvizError(
            f"The matrix's rows and columns name different nodes: {quoted(odd)} is only among "
            f"the {'rows' if odd in rows else 'columns'}. Give both the same names."
        )
    if unmatched:
        row = unmatched[0]
        notes.append(
            f"Matched {counted(len(unmatched), 'row')} to a column by place, not by name: "
            f"row {quoted(rows[row])} is column {quoted(heads[row])}."
        )
    return order
