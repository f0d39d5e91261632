"""A collection's label table: a row for each graph, joined to the graphs' files by name."""

from collections import Counter
from pathlib import PurePosixPath

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import Document, broken, items, listed
from gnnviz.loading.tables.grid import Grid
from gnnviz.loading.values import is_number, loosely
from gnnviz.params import counted, quoted


def matches(paths: list[str], table: Grid, by_number: bool) -> int:
    """How many of the files the table names."""
    index = {key: place for key, place in _index(paths).items() if by_number or not is_number(key)}
    return max(_named(column, index) for column in table.columns)


def join(paths: list[str], table: Grid) -> Document:
    index = _index(paths)
    # Of two columns that name as many, one of words: the other may only count the rows.
    counts = [_named(column, index) for column in table.columns]
    place = max(range(len(counts)), key=lambda c: (counts[c], not is_number(table.columns[c][-1])))
    if not counts[place]:
        raise GnnvizError(
            f"No column names the zip's files, such as {listed(paths[:2])}. Use the same names."
        )
    top = table.row(0)
    like_the_rest = any(is_number(cell) for cell in top) or any(
        column.count(column[0]) > 1 for column in table.columns if len(set(column)) < len(column)
    )
    header = _key(top[place]) not in index and (
        not like_the_rest or top in map(table.row, range(1, table.height))
    )
    names, table = table.body(header)
    if not header:
        names = [
            "file" if c == place else "class" if len(names) == 2 else n for c, n in enumerate(names)
        ]
    row_of: dict[int, int] = {}
    absent = []
    for row, cell in enumerate(table.columns[place]):
        if (graph := index.get(_key(cell))) is None:
            absent.append(cell)
        elif table.row(earlier := row_of.setdefault(graph, row)) != table.row(row):
            raise broken(
                table.lines[row],
                f"{quoted(cell)} is also on line {table.lines[earlier]}, with other values. "
                "Keep one row for each graph.",
            )
    notes = [f"Label table: {note[0].lower()}{note[1:]}" for note in table.notes]
    if absent:
        notes.append(
            f"The zip lacks {counted(len(absent), 'graph')} of the table: {listed(absent)}."
        )
    if unnamed := [path for graph, path in enumerate(paths) if graph not in row_of]:
        notes.append(f"The table lacks {counted(len(unnamed), 'file')}: {listed(unnamed)}.")
    columns = {
        name: [column[row_of[g]] if g in row_of else None for g in range(len(paths))]
        for c, (name, column) in enumerate(zip(names, table.columns, strict=True))
        if c != place and not (header and name == "column 1")
    }
    stems = [_spellings(path)[-1] for path in paths]
    ids = stems if len(set(stems)) == len(stems) else paths
    return items("graph", ids, columns, notes=tuple(notes), decimal_comma=table.decimal_comma)


def _spellings(path: str) -> list[str]:
    """The path from each of its folders on, then the name without its ending."""
    parts = PurePosixPath(path).parts
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    return [
        *tails,
        *(str(PurePosixPath(tail.removesuffix(".gz")).with_suffix("")) for tail in tails),
    ]


def _index(paths: list[str]) -> dict[str, int]:
    """Each spelling that fits one file alone."""
    keys = [set(map(_key, _spellings(path))) for path in paths]
    uses = Counter(key for own in keys for key in own)
    return {key: place for place, own in enumerate(keys) for key in own if uses[key] == 1}


def _key(cell: str) -> str:
    return loosely(cell.replace("\\", "/").removeprefix("./"))


def _named(column: list[str], index: dict[str, int]) -> int:
    return len({index.get(_key(cell)) for cell in set(column)} - {None})
