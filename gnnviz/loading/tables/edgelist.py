"""Edge lists: a table with a row for each edge."""

import re
from itertools import chain

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import Choices, Document, Doubt, Table, broken, listed, plain
from gnnviz.loading.formats.builder import direction
from gnnviz.loading.roles import ends as roles
from gnnviz.loading.tables.grid import Grid
from gnnviz.loading.values import is_number, lookalikes, seen, whole
from gnnviz.params import counted, quoted
from gnnviz.storage import limits

KONECT = re.compile(r"%\s*(sym|asym|bip)\b")

_CUT = re.compile(r".*\([^()]*+|[^()]*\d\).*")  # a bracket without its partner
_TYPES = {"directed": True, "undirected": False, "mutual": False, "": None}


def read(grid: Grid, choices: Choices, doubts: list[Doubt]) -> Document:
    if len(grid.columns) < 2:
        raise broken(
            grid.lines[0],
            f"found only {quoted(grid.columns[0][0])}, where an edge needs a source and a target. "
            "Separate them with a comma, a semicolon, a tab or a space.",
        )
    grid = _without_size_line(grid, choices)
    header = roles.has_header(grid, choices, doubts)
    if not header and grid.separator == " " and len(grid.titles) > grid.height:
        raise GnnvizError(
            "This is running text, not a graph. Write an edge on each line, as in: Ann, Bob"
        )
    names, grid = grid.body(header)
    if not grid.height:
        raise GnnvizError("The table has a header but no edges. Add a row for each edge.")
    source, target = roles.find(names, grid, header, choices, doubts)
    _check_rows(grid, source, target, header)
    notes = grid.notes
    notes.append(f"Edges run from {quoted(names[source])} to {quoted(names[target])}.")
    ends = _same_spelling(grid.columns[source], grid.columns[target], notes)
    declared, bipartite = _declarations(grid.comments)
    called = [names[source], names[target]]
    if choices.two_mode is not None:
        bipartite = choices.two_mode
    elif not bipartite:
        bipartite = roles.two_mode(called, ends, doubts)
    if bipartite:
        left, right = sides(*called)
        ends = [
            [name and f"{side} {name}" for name in end]
            for side, end in zip((left, right), ends, strict=True)
        ]
        notes.append(
            f"The graph is bipartite: its sides are numbered apart, as {left} and {right}."
        )
    ids = list(filter(None, dict.fromkeys(chain.from_iterable(zip(*ends, strict=True)))))
    limits.check("nodes", len(ids))
    if alike := lookalikes(ids):
        notes.append(
            f"Kept {counted(len(alike), 'pair')} of like names apart, "
            f"such as {' and '.join(map(quoted, alike[0]))}."
        )
    if 4 * len(cut := [name for name in ids[:100] if _CUT.fullmatch(name)]) > len(ids[:100]):
        said = f"Names such as {quoted(cut[0])} seem to be cut in two at the separator."
        doubts.append(Doubt(f"{said} If so, put quotation marks around each name."))

    index = {name: node for node, name in enumerate(ids)} | {"": -1}
    pairs = np.array([np.fromiter(map(index.__getitem__, end), np.int64) for end in ends])
    lone = np.flatnonzero(pairs.min(axis=0) < 0)
    if len(lone):
        notes.append(
            f"A row with one end, as on line {grid.lines[lone[0]]}, adds a node but no edge: "
            f"{listed([ids[node] for node in pairs[:, lone].max(axis=0)])}."
        )
        grid, pairs = grid.without(lone), np.delete(pairs, lone, axis=1)
    limits.check("edges", grid.height)
    columns = dict(zip(names, grid.columns, strict=True))
    del columns[names[source]], columns[names[target]]
    directed, two_way = direction(_directions(columns), declared)
    return Document(
        "edge list",
        ids,
        pairs[0],
        pairs[1],
        edge_columns=columns,
        directed=directed,
        two_way=two_way,
        notes=tuple(notes),
        edge_lines=grid.lines,
        decimal_comma=grid.decimal_comma,
        layout=Choices(called[0], called[1], header=header, matrix=False, two_mode=bipartite),
        doubts=tuple(doubts),
        tables=(Table("", "edge", grid.head(names), {called[0]: "source", called[1]: "target"}),),
    )


def sides(source: str, target: str) -> tuple[str, str]:
    """What goes before the ids of a two-mode graph's nodes: "user" for the column userId."""
    left, right = (re.sub(r"(?<=\w)[\W_]*id$", "", name, flags=re.I) for name in (source, target))
    return ("left", "right") if source.startswith("column ") or left == right else (left, right)


def _without_size_line(grid: Grid, choices: Choices) -> Grid:
    """Some lists start with their numbers of nodes and edges."""
    top = [cell for cell in grid.row(0) if cell]
    if choices.header or grid.height < 4 or top[-1] != str(grid.height - 1):
        return grid
    if (
        not all(cell.isdecimal() for cell in top)
        or len(top) not in (2, 3)
        or len(set(top[:-1])) > 1
    ):
        return grid
    nodes = set(grid.columns[0][1:]) | set(grid.columns[1][1:])
    if not all(
        name.isdecimal() and len(name) < 10 and int(name) <= int(top[0][:10]) for name in nodes
    ):
        return grid
    if len(top) == 2 and grid.widths[1] == 2 and set(top) <= nodes:
        grid.notes.append(
            f"Line {grid.lines[0]} was read as an edge, though it could count the nodes and edges."
        )
        return grid
    grid.notes.append(f"Line {grid.lines[0]} counts the nodes and edges, and is not an edge.")
    return grid.without([0])


def _check_rows(grid: Grid, source: int, target: int, header: bool) -> None:
    widths = np.array(grid.widths)
    sources, targets = grid.columns[source], grid.columns[target]
    if "" in sources or "" in targets:
        for row, ends in enumerate(zip(sources, targets, strict=True)):
            if "" in ends and (
                widths[row] <= max(source, target)
                or sum(map(bool, grid.row(row))) > 1
                or not any(ends)
            ):
                lacking = "target" if ends[0] else "source"
                raise broken(
                    grid.lines[row], f"this edge has no {lacking}. Add one, or remove the row."
                )
    if header or widths.min() == widths.max():
        return
    # Without a header, only numbers may follow on some rows and not on others.
    least = int(widths[widths > 1].min())
    for place, column in enumerate(grid.columns[least:], least):
        odd = {cell for cell in set(column) if cell and (place > least or not is_number(cell))}
        if odd:
            row = next(row for row, cell in enumerate(column) if cell in odd)
            raise broken(
                grid.lines[row],
                f"this row has {widths[row]} values, but another has {least}. Write one edge a "
                "row, with quotation marks around any name that contains the separator.",
            )


def _same_spelling(sources: list[str], targets: list[str], notes: list[str]) -> list[list[str]]:
    """Spell each name one way, where the difference is unseen or is not the user's doing."""
    ends, distinct = [sources, targets], [set(sources) - {""}, set(targets) - {""}]
    # pandas writes a column of whole numbers as 1.0, 2.0 once it has held a missing value.
    for one, other in ((0, 1), (1, 0)):
        pointed = all(whole(name) != name for name in distinct[one])
        if pointed and distinct[one] and all(name.isdecimal() for name in distinct[other]):
            notes.append("Ids such as 1.0 in one column were matched to 1 in the other.")
            ends[one] = list(map(whole, ends[one]))
    names = distinct[0] | distinct[1]
    respelled = {name: seen(name) for name in names if seen(name) != name}
    if respelled:
        notes.append(
            "No-break spaces in names count as spaces, accents as part of letters, and full-width "
            "letters and digits as plain ones."
        )
    if powers := {name: whole(name) for name in names if "+" in name and whole(name) != name}:
        notes.append(f"Ids such as {min(powers)} were read as whole numbers.")
    if not (respelled := respelled | powers):
        return ends
    return [[respelled.get(name, name) for name in end] for end in ends]


def _declarations(comments: list[str]) -> tuple[bool | None, bool]:
    """Direction and bipartiteness, as the comments of KONECT and SNAP state them."""
    for comment in comments:
        if konect := KONECT.match(comment):
            return konect[1] == "asym", konect[1] == "bip"
        if snap := re.match(r"[#%]\s*(un)?directed\b", comment, re.IGNORECASE):
            return not snap[1], False
    return None, False


def _directions(columns: dict[str, list[str]]) -> list[bool | None]:
    """Each edge's direction, from a column of arrows or Gephi's Type. The column is used up."""
    for name, column in columns.items():
        words = _TYPES if plain(name) == "type" else roles.ARROWS if name == "column 2" else {}
        if words and column and all(cell.lower() in words for cell in set(column)):
            return [words[cell.lower()] for cell in columns.pop(name)]
    return []
