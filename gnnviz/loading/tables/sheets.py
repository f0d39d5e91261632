"""Tells which of a file's tables holds the graph, and in what form."""

from contextlib import suppress

from gnnviz.errors import about
from gnnviz.loading.document import Choices, Document, Doubt, listed
from gnnviz.loading.formats import smiles
from gnnviz.loading.roles.ids import Unrelated
from gnnviz.loading.roles.tables import edge_likeness
from gnnviz.loading.tables import (
    adjacency,
    edgelist,
    matrixlayout,
    nodetable,
    reshaping,
    savedcsv,
)
from gnnviz.loading.tables.grid import ArrayGrid, Grid
from gnnviz.loading.values import is_number
from gnnviz.params import quoted


def read(sheets: dict[str, Grid], choices: Choices, notes: list[str], with_nodes: bool) -> Document:
    """A workbook may hold its node table too, and sheets of other things."""
    first = max(sheets, key=lambda name: (edge_likeness(name, sheets[name]), sheets[name].height))
    document = _from_table(sheets.pop(first), choices)
    if sheets:
        notes.append(f"The edges come from the sheet {quoted(first)}.")
    for name, grid in list(sheets.items()):
        if with_nodes and edge_likeness(name, grid) < 0:
            with about(f"Sheet {quoted(name)}"), suppress(Unrelated):
                document = nodetable.join(document, grid, choices, name)
                notes.append(f"A node table is the sheet {quoted(name)}.")
                del sheets[name]
    if sheets:
        notes.append(f"Other sheets were not read: {listed(list(sheets))}.")
    return document


def _from_table(grid: Grid, choices: Choices) -> Document:
    if isinstance(grid, ArrayGrid) and choices.matrix is not False:
        height, width = grid.values.shape
        if choices.matrix or width > 3 or height == width:
            return adjacency.from_array(grid.values, choices)
    if savedcsv.recognises(grid):
        return savedcsv.read(grid)
    if smiles.recognises(grid, choices):
        return smiles.read(grid, choices)
    doubts: list[Doubt] = []
    grid = grid if choices.matrix else reshaping.as_edges(grid, choices, doubts)
    as_list = choices.source or choices.target or choices.header is not None
    konect = any(map(edgelist.KONECT.match, grid.comments))
    if choices.matrix or (choices.matrix is None and not as_list and not konect):
        if choices.two_mode is not False and matrixlayout.is_two_mode(grid, choices):
            return adjacency.from_array(adjacency.entries(grid), choices)
        margins = matrixlayout.margins(grid, insist=bool(choices.matrix))
        if margins:
            return adjacency.read(grid, *margins)
        if grid.height == len(grid.columns) and all(map(is_number, grid.row(0))):
            grid.notes.append("This square table could be a matrix; it was read as an edge list.")
    return edgelist.read(grid, choices, doubts)
