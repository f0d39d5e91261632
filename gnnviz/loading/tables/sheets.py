"""Tells which of a file's tables holds the graph, and in what form."""

from contextlib import suppress

from gnnviz.errors import about
from gnnviz.loading.document import Choices, Document, listed, plain
from gnnviz.loading.formats import smiles
from gnnviz.loading.tables import adjacency, edgelist, headings, matrixlayout, nodetable, savedcsv
from gnnviz.loading.tables.grid import Grid
from gnnviz.loading.values import is_number
from gnnviz.params import quoted


def edge_likeness(sheet: str, grid: Grid) -> int:
    """Positive for what looks like an edge list, negative for what looks like a node table."""
    top = grid.row(0)
    if plain(sheet) in ("edges", "links", "edgelist") or {"source", "target"} <= {*map(plain, top)}:
        return 2
    if len(top) == 1 or plain(sheet) in ("nodes", "vertices", "nodelist"):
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
                document, with_nodes = nodetable.join(document, grid), False
                notes.append(f"The node table is the sheet {quoted(name)}.")
                del sheets[name]
    if sheets:
        notes.append(f"Other sheets were not read: {listed(list(sheets))}.")
    return document


def _from_table(grid: Grid, choices: Choices) -> Document:
    if savedcsv.recognises(grid):
        return savedcsv.read(grid)
    if smiles.recognises(grid, choices):
        return smiles.read(grid, choices)
    as_list = choices.source or choices.target or choices.header is not None
    konect = any(map(edgelist.KONECT.match, grid.comments))
    if choices.matrix or (choices.matrix is None and not as_list and not konect):
        margins = matrixlayout.margins(grid, insist=bool(choices.matrix))
        if margins:
            return adjacency.read(grid, *margins)
        if grid.height == len(grid.columns) and all(map(is_number, grid.row(0))):
            grid.notes.append("This square table could be a matrix; it was read as an edge list.")
    return edgelist.read(grid, choices)
