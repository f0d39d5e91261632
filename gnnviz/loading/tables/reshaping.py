"""Tables that list edges or features in another shape, brought to a row for each edge or node."""

import re
from array import array
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import Choices, Doubt, named, plain
from gnnviz.loading.tables import headings
from gnnviz.loading.tables.grid import Grid, counts_rows
from gnnviz.loading.values import is_number, whole
from gnnviz.params import quoted

TWO_ROWS = "The two rows were read as one of sources and one of targets."
NEIGHBOURS = "Each row was read as a node and its neighbours."

_CYTOSCAPE = re.compile(r"(.+?) \((.*)\) (.+)")


def as_edges(grid: Grid, choices: Choices, doubts: list[Doubt]) -> Grid:
    top = grid.row(0)
    if None in headings.named_ends(top):
        for name in named(top, ("name", "sharedname")):
            cells = grid.columns[top.index(name)][1:]
            if any(cells) and all(map(_CYTOSCAPE.fullmatch, filter(None, cells))):
                found = list(map(_CYTOSCAPE.fullmatch, cells))
                ends = [
                    ["source", *(m[1] if m else "" for m in found)],
                    ["target", *(m[3] if m else "" for m in found)],
                ]
                grid.notes.append("The ends of each edge were read from its name, as in A (pp) B.")
                widths = array("i", (width + 2 for width in grid.widths))
                return replace(grid, columns=ends + grid.columns, widths=widths)
    if (
        choices.header
        or choices.weight
        or choices.source
        or choices.target
        or len(top) < 2
        or headings.is_header(top)
    ):
        return grid
    return _from_two_rows(grid) or _from_lists(grid, doubts) or grid


def _from_two_rows(grid: Grid) -> Grid | None:
    """As PyTorch Geometric keeps edges, perhaps under the numbers that pandas gives to columns."""
    aside = int(not grid.columns[0][0])
    numbered = grid.height == 3 and counts_rows(grid.row(0)[aside:])
    if grid.height != 2 + numbered or len(grid.columns) <= 4 or len(set(grid.widths)) > 1:
        return None
    titled = None not in headings.named_ends(grid.columns[0][-2:])  # each row has its name
    ends = [grid.row(row)[titled or aside * numbered :] for row in (-2, -1)]
    cells = list(map(whole, ends[0] + ends[1]))
    if set(cells) <= {"0", "1"} or sum(map(str.isdecimal, cells)) < 0.8 * len(cells):
        return None
    if odd := [cell for cell in cells if not cell.isdecimal()]:
        raise GnnvizError(
            f"This looks like a row of sources and a row of targets, but {quoted(odd[0])} is no "
            "node's number. Mend it, or choose the source and target columns."
        )
    count = len(ends[0])
    return Grid(ends, grid.lines[-2:-1] * count, array("i", [2]) * count, [*grid.notes, TWO_ROWS])


def _from_lists(grid: Grid, doubts: list[Doubt]) -> Grid | None:
    """An adjacency list has a node and then its neighbours. SIF has a relation between them."""
    if not is_number(grid.columns[0][0].rstrip(":")) and is_number(grid.columns[0][-1]):
        return None  # it has a header
    ragged, pairs_only = "" in grid.columns[-1], len(grid.columns) == 2
    if pairs_only and min(grid.widths) == 2:
        return None
    if not ragged and (len(grid.columns) < 4 or len({*grid.columns[0]}) < grid.height):
        return None
    if all(b - a == 1 for a, b in pairwise(grid.widths[1:])) and grid.height > 3:
        return None  # the lower triangle of a matrix
    heads = [cell.removesuffix(":") for cell in grid.columns[0]]
    nodes, kinds = set(heads), set(grid.columns[1]) - {""}
    sif = ragged and not pairs_only and not kinds & nodes and not any(map(is_number, kinds))
    sif = sif and 2 * len(kinds) <= max(2, grid.height) and grid.separator in " \t"
    if not sif and len(nodes) < len(heads):
        return None
    rows = [[cell for cell in grid.row(row)[1:] if cell] for row in range(grid.height)]
    if any(grid.row(place)[1 : len(row) + 1] != row for place, row in enumerate(rows)):
        return None  # a table with missing values
    later = {cell for row in rows for cell in row[1:]}
    if sif:
        # More than one target in a row of spaces could as well be a name with a space.
        if any(len(row) == 1 for row in rows) or any(map(is_number, later - nodes)):
            return None
    elif pairs_only:
        # Unless every node has a row, a short one may be an edge that lost its target.
        short = [place for place, row in enumerate(rows) if not row]
        if not kinds <= nodes:
            if any(heads[place] in kinds for place in short) or headings.sounds_like_header(
                grid.row(0)
            ):
                return None
            said = f"Line {grid.lines[short[0]]} was read as a node without neighbours, but may be "
            doubts.append(Doubt(f"{said}an edge that lacks its target."))
    elif not ragged:
        pairs = {(head, cell) for head, row in zip(heads, rows, strict=True) for cell in row}
        if any(a == b or (b, a) not in pairs for a, b in pairs):
            return None
    else:
        numbered = all(cell.isdecimal() for cell in later | nodes) and len({*map(len, rows)}) > 2
        known = len(later & (nodes | kinds))
        if not numbered and (
            known < len(later) if len(grid.columns) == 3 else 2 * known < len(later)
        ):
            return None
        if any(len({*row}) < len(row) for row in rows) or rows[0] == [
            heads[0],
            str(grid.height - 1),
        ]:
            return None  # no neighbour recurs, and a first row may count the nodes and edges
        if len(grid.columns) == 3 and all(map(is_number, later)):
            said = "Each row was read as a node and its neighbours, but may end with a weight."
            doubts.append(Doubt(said, {"weight": "column 3"}))
    lone = [words[0] for title in grid.titles if len(words := " ".join(title).split()) == 1]
    edges = [(grid.lines[0], name, "", "") for name in lone]
    for line, head, row in zip(grid.lines, heads, rows, strict=True):
        kind = row.pop(0) if sif and row else ""
        edges += [(line, head, cell, kind) for cell in row]
        edges += [(line, head, "", "")] * (not row)
    lines, *columns = map(list, zip((0, "source", "target", "relation"), *edges, strict=True))
    notes = [note for note in grid.notes if not (lone and "above the table" in note)]
    notes.append(NEIGHBOURS.replace("node", "node, a relation") if sif else NEIGHBOURS)
    width = 2 + sif
    widths = array("i", [width]) * len(lines)
    return Grid(columns[:width], array("i", lines), widths, notes, comments=grid.comments)


def as_phrases(grid: Grid) -> Grid:
    """One class a line may have several words, which the spaces do not separate."""
    firsts = set(grid.columns[0])
    if grid.separator != " " or 2 * len(firsts) > grid.height or headings.is_header(grid.row(0)):
        return grid
    if any(is_number(column[-1]) for column in grid.columns) or len(grid.columns) == 1:
        return grid
    above = [" ".join(title) for title in grid.titles]
    cells = above + [" ".join(filter(None, row)) for row in zip(*grid.columns, strict=True)]
    return Grid([cells], grid.lines[:1] * len(above) + grid.lines, array("i", [1]) * len(cells))


def by_node(names: list[str], grid: Grid) -> tuple[list[str], Grid]:
    """A table with a row for each node, feature and perhaps value gets one for each node."""
    if len(names) not in (2, 3) or not re.fullmatch("feature(id|index|idx)", plain(names[1])):
        return names, grid
    entries: dict[str, list[str]] = defaultdict(list)
    for node, feature, *value in zip(*grid.columns, strict=True):
        entries[node].append(f"{whole(feature)}={value[0] if value else 1}")
    columns = [list(entries), list(map(" ".join, entries.values()))]
    count = len(entries)
    return [names[0], "features"], Grid(
        columns, grid.lines[:count], grid.widths[:count], grid.notes
    )
