"""Whether a table lists edges or nodes."""

import re

from gnnviz.loading.document import plain
from gnnviz.loading.tables import headings
from gnnviz.loading.tables.grid import ArrayGrid, Grid
from gnnviz.loading.values import is_number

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
