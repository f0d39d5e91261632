"""Tells which of a file's tables holds the graph, and in what form."""

import re
from contextlib import suppress

from gnnviz.errors import about
from gnnviz.loading.document import Choices, Document, Doubt, listed, plain
from gnnviz.loading.formats import smiles
from gnnviz.loading.tables import (
    adjacency,
    edgelist,
    headings,
    matrixlayout,
    nodetable,
    reshaping,
    savedcsv,
)
from gnnviz.loading.tables.grid import ArrayGrid, Grid
from gnnviz.loading.values import is_number
from gnnviz.params import quoted

_OF_EDGES = re.compile(r"(.*[\W_])?(edges?(.?list|.?index)?|links|cites|adj\w*)(\..*)?", re.I)
_OF_NODES = re.compile(
    r"(.*[\W_])?(nodes?(.?list)?|vertices|labels?|class\w*|feat\w*|targets?|content|x|y)(\..*)?",
    re.I,
)


def edge_likeness(sheet: str, grid: Grid) -> int:
    """Positive for what looks like an edge list, negative for what looks like a node table."""
    if _OF_EDGES.fullmatch(sheet):
        return 2
    if isinstance(grid, ArrayGrid):
        height, width = grid.values.shape
        return 0 if width in (2, 3, height) and not _OF_NODES.fullmatch(sheet) else -1
    top = grid.row(0)
    if {"source", "target"} <= {*map(plain, top)}:
        return 2
    if len(top) == 1 or _OF_NODES.fullmatch(sheet):
        return -1
    ids, others = (column[1:1000] for column in grid.columns[:2])
    if plain(top[0]) in headings.IDS and len({*ids}) > 0.8 * len(ids) and not headings.twins(top):
        linked = {*ids} & {*others} and not any(map(is_number, others)) and ids != others
        return 0 if linked else -1
    return 2 if None not in headings.named_ends(top) else 1 if headings.twins(top) else 0


def read(sheets: dict[str, Grid], choices: Choices, notes: list[str], with_nodes: bool) -> Document:
    """A workbook may hold its node table too, and sheets of other things."""
    first = max(sheets, key=lambda name: (edge_likeness(name, sheets[name]), sheets[name].height))
    document = _from_table(sheets.pop(first), choices)
    if sheets:
        notes.append(f"The edges come from the sheet {quoted(first)}.")
    for name, grid in list(sheets.items()):
        if with_nodes and edge_likeness(name, grid) < 0:
            with about(f"Sheet {quoted(name)}"), suppress(nodetable.Unrelated):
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
