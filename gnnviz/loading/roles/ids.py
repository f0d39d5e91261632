"""Which column of a node table names the graph's nodes, if any does."""

import re
from typing import NamedTuple

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import NONE, Doubt, listed, named, plain
from gnnviz.loading.roles.ends import is_index
from gnnviz.loading.tables import headings
from gnnviz.loading.tables.grid import Grid
from gnnviz.loading.values import MISSING, is_number, loosely, whole
from gnnviz.params import counted, quoted

Index = dict[str, int]  # a spelling of each node

_MOLECULE = re.compile(
    r"(.*name|iupac|title|compound|drug|(mol|c|compound|cmpd|molecule|.*chembl)?id)"
)


class Unrelated(GnnvizError):
    """The table names none of the graph's nodes."""


class Match(NamedTuple):
    name: str
    nodes: Index
    found: int  # nodes
    cells: int  # different values


def has_header(table: Grid, index: Index, nodes: int) -> bool:
    top = table.row(0)
    if not top[0] or plain(top[0]) in headings.NODE_IDS or headings.is_header(top):
        return True
    if table.height == nodes + 1 and top == list(map(str, range(len(top)))) and len(top) != 2:
        return "0" in table.columns[0][1:] or top[0] not in index or len(top) > 2  # from pandas
    if _is_numbered_and_named(table):
        return True
    if loosely(top[0]) in index or top[0] in index or (len(top) == 1 and table.height == nodes):
        return False
    # A first row that names no node of the graph may still be an isolated one.
    shaped = [
        is_number(cell) if is_number(column[-1]) else column.count(cell) > 1
        for cell, column in zip(top, table.columns, strict=True)
    ]
    return not any(shaped) or (not is_number(top[0]) and top[1:4] == ["0", "1", "2"])


def _is_numbered_and_named(table: Grid) -> bool:
    """Such as 0, 1, 2, y: pandas numbers the columns of an array, and the user has added more."""
    numbers = [column[0] for column in table.columns if is_number(column[0])]
    named = [column for column in table.columns if not is_number(column[0])]
    return (
        1 < len(numbers) < len(table.columns)
        and numbers == list(map(str, range(len(numbers))))
        and all(
            column[0].lower() not in MISSING
            and column.count(column[0]) == 1
            and (is_number(column[-1]) or plain(column[0]) in (*headings.CLASSES, *headings.SPLITS))
            for column in named
        )
    )


def match(name: str, column: list[str], keys: dict[str, Index]) -> Match:
    """With the spelling that fits best. A side of a two-mode graph goes by its column's name."""
    cells = set(column)
    counts = [
        (len({index.get(cell, index.get(loosely(cell))) for cell in cells} - {None}), index)
        for index in ([keys[name]] if name in keys else keys.values())
    ]
    found, index = max(counts, key=lambda count: count[0])
    return Match(name, index, found, len(cells))


def find(
    columns: dict[str, list[str]],
    header: bool,
    keys: dict[str, Index],
    ids: list[str],
    doubts: list[Doubt],
) -> Match | None:
    """None if the rows go with the nodes in order."""
    names, height = list(columns), len(next(iter(columns.values())))
    called = [*named(names, headings.IDS), *filter(headings.ID.fullmatch, names)]
    tried = dict.fromkeys([*called, *names[:10], names[-1]])
    matches = [found for name in tried if (found := match(name, columns[name], keys)).found]
    most = max((each.found for each in matches), default=0)

    def rank(each: Match) -> int:
        """Numbers match numbered nodes by chance, unless more speaks for their column."""
        column = columns[each.name]
        distinct = 2 * each.cells > height or each.found >= 0.9 * len(ids) > 2
        if header and is_index(each.name, column):
            return 2
        if plain(each.name) in headings.NODE_IDS or each.name in keys:
            return 0
        if not distinct:
            return 4
        first = (
            each.name
            == names[is_index(names[0], columns[names[0]]) and header and names != [each.name]]
        )
        fits = each.found >= 0.8 * min(each.cells, len(ids)) and len(names) > 1
        sure = each.name in called and plain(each.name) != "label"
        return 1 if sure or not is_number(column[-1]) or (first and fits) else 3

    likely = [each for each in matches if 2 * each.found > most] or matches
    best = min(likely, key=lambda each: (rank(each), -each.found), default=None)
    in_order = rows_in_order(ids, height) is not None and not named(names, headings.NODE_IDS)
    if in_order and (best is None or (rank(best) > 2 and best.found < height)):
        if height != len(ids) or (header and len(names) > 1 and names[:2] != ["0", "1"]):
            said = f"The node table has no ids, so its {counted(height, 'row')} were taken to be "
            said += f"the nodes in order. The edges name {counted(len(ids), 'node')}."
            doubts.append(Doubt(said, same={"id": NONE}))
        return None
    if best is None or (rank(best) == 4 and len(names) == 1):
        raise Unrelated(
            f"No column names the graph's nodes: the graph has ids such as {listed(ids[:2])}, and "
            f"the table has {quoted(columns[next(iter(tried))][0])}. Use the same ids, or give a "
            "row for each node in the order of their numbers."
        )
    rivals = [
        each.name
        for each in likely
        if each.found >= best.found
        and rank(each) <= max(rank(best), 1)
        and list(map(loosely, columns[each.name])) != list(map(loosely, columns[best.name]))
        and each.nodes is best.nodes
        and is_number(columns[each.name][-1])
    ]
    joined, same = f"The node table was joined by {quoted(best.name)}", {"id": best.name}
    if rivals:
        said = f"{joined}, but {quoted(rivals[0])} names as many nodes."
        doubts.append(Doubt(said, {"id": rivals[0]}, same))
    elif rank(best) > 1 and len(names) > 1:
        why = "only numbers its rows" if rank(best) == 2 else "may match the nodes by chance"
        doubts.append(Doubt(f"{joined}, which {why}.", {"id": NONE} if in_order else {}, same))
    elif 2 * best.found < best.cells:
        said = f"{joined}, but only {best.found:,} of its {best.cells:,} ids are in the graph."
        doubts.append(Doubt(said, same=same))
    elif best.cells == len(ids) == best.found + 1 and _off_by_one(columns[best.name], ids):
        said = f"{joined}, but one file counts the nodes from 0 and the other from 1."
        doubts.append(Doubt(said, {"id": NONE}, same))
    return best


def rows_in_order(ids: list[str], height: int) -> list[str] | None:
    """The id of each row's node, if the nodes are numbered and there are rows enough."""
    spelled = {whole(name): name for name in ids}
    if not all(name.isdecimal() and name == str(int(name[:9])) for name in spelled):
        return None
    last = max(map(int, spelled))
    first = int("0" not in spelled and last == height)
    rows = map(str, range(first, first + height))
    return [spelled.get(name, name) for name in rows] if last < first + height else None


def _off_by_one(column: list[str], ids: list[str]) -> bool:
    return set(column) ^ set(ids) == {"0", str(len(ids))}


def names_molecules(name: str, cells: list[str], header: bool) -> bool:
    """Whether a column names or counts the molecules."""
    distinct = set(cells)
    if len(distinct) <= max(2, len(cells) / 2):
        return False
    if all(cell.isdecimal() and len(cell) < 10 for cell in distinct):
        rising = (np.diff(np.array(cells, dtype=int)) > 0).all()
        unnamed = not header or re.fullmatch(
            r"num|no|nr|index|idx|(column|unnamed)\d+", plain(name)
        )
        if unnamed and (rising or (len(distinct) == len(cells) > 20 and not header)):
            return True
    if header:
        return bool(_MOLECULE.fullmatch(plain(name)))
    return 2 * sum(map(is_number, distinct)) < len(distinct)
