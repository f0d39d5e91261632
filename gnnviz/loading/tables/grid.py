"""A table's cells by column, without its titles, empty rows and empty columns."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np
from propcache.api import cached_property
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import SHOWN, broken, plain
from gnnviz.loading.tables.headings import CLASSES, ID, is_header
from gnnviz.loading.values import MISSING, is_number, text
from gnnviz.params import counted, quoted
from gnnviz.storage import limits

Row = tuple[int, Sequence[str]]  # a line's number and its cells

_HEAD = 200
_CHUNK = 200  # rows; more would wake the garbage collector, which walks all the columns each time
_UNIT = re.compile(r"|:?-+:?|\(\D*\)|\[\D*\]")  # or the rule under a Markdown header
_BARE_UNIT = re.compile(r"[kcm]?[mg]|m?s|min|h|years?|[%€$£]|eur|usd|°[cf]", re.IGNORECASE)


@dataclass
class Grid:
    columns: list[list[str]]
    lines: array
    widths: array  # cells in each row, counting empty ones
    notes: list[str] = field(default_factory=list)
    separator: str = ""  # empty for a spreadsheet
    comments: list[str] = field(default_factory=list)  # those above the first row
    titles: list[Sequence[str]] = field(default_factory=list)  # the rows that were skipped
    may_be_frame: bool = False  # a CSV file or a sheet, as pandas saves them, and not an array

    @property
    def height(self) -> int:
        return len(self.lines)

    @property
    def decimal_comma(self) -> bool:
        return self.separator == ";"

    def row(self, index: int) -> list[str]:
        return [column[index] for column in self.columns]

    def without(self, rows: Iterable[int]) -> "Grid":
        keep = np.delete(np.arange(self.height), list(rows)).tolist()
        return Grid(
            [[column[row] for row in keep] for column in self.columns],
            array("i", (self.lines[row] for row in keep)),
            array("i", (self.widths[row] for row in keep)),
            self.notes,
            self.separator,
            self.comments,
            self.titles,
            self.may_be_frame,
        )

    def head(self, names: list[str]) -> dict[str, list[str]]:
        return {name: column[:SHOWN] for name, column in zip(names, self.columns, strict=True)}

    def body(self, header: bool) -> tuple[list[str], "Grid"]:
        """A distinct name for each column, and the rows below the header."""
        top = self.row(0) if header else [""] * len(self.columns)
        if header and not top[-1] and self.widths[0] < len(top):
            top = self._aligned(top)
        names: dict[str, None] = {}
        for place, name in enumerate(top, 1):
            name = name or f"column {place}"
            names[f"{name} (column {place})" if name in names else name] = None
        if not header:
            return list(names), self
        rest = [column[1:] for column in self.columns]
        grid = Grid(
            rest, self.lines[1:], self.widths[1:], self.notes, self.separator, self.comments
        )
        if grid.height > 1 and _starts_with_units(grid):
            self.notes.append(f"Skipped line {grid.lines[0]}, which holds only units or dashes.")
            grid = grid.without([0])
        if top[0] in grid.columns[0] and not is_number(top[0]):
            again = [
                r for r, cell in enumerate(grid.columns[0]) if cell == top[0] and grid.row(r) == top
            ]
            if again:
                self.notes.append(f"Skipped a repeat of the header on line {grid.lines[again[0]]}.")
                grid = grid.without(again)
        return list(names), grid

    def _aligned(self, top: list[str]) -> list[str]:
        """R writes no heading over its row numbers. Any other surplus cell is a fault."""
        first = self.columns[0][1:]
        if top[-2] and set(self.widths[1:]) == {len(top)} and counts_rows(first):
            return ["", *top[:-1]]
        row = next(row for row, cell in enumerate(self.columns[-1]) if cell)
        raise broken(
            self.lines[row],
            f"this row has {len(top)} values, but the header has {self.widths[0]}. "
            "Put quotation marks around any value that contains the separator.",
        )


class ArrayGrid(Grid):
    """A bare array, which is spelled out as text only if it is read as an edge list."""

    def __init__(self, values: Any) -> None:
        self.values = values
        height, width = values.shape
        self.lines, self.widths = array("i", range(1, height + 1)), array("i", [width]) * height
        self.notes, self.comments, self.titles = [], [], []

    @cached_property
    def columns(self) -> list[list[str]]:  # type: ignore[override]
        dense = self.values.toarray() if sparse.issparse(self.values) else self.values
        # One string for each value, which keeps a long edge list within the processor's cache.
        found, places = np.unique(dense.T, return_inverse=True)
        spelled = np.array(list(map(text, found.tolist())), dtype=object)
        return spelled[places.reshape(dense.T.shape)].tolist()


def of_array(values: Any) -> Grid:
    """A dense or sparse array of one or two dimensions. A 2 × E one gets a row for each edge."""
    if values.ndim not in (1, 2) or 0 in values.shape:
        raise GnnvizError(f"This array has the shape {values.shape}. Give rows and columns.")
    values = values.reshape(-1, 1) if values.ndim == 1 else values
    values = values.T if values.shape[0] == 2 < values.shape[1] else values
    limits.check("edges", values.shape[0])
    limits.check("values", values.size)
    return ArrayGrid(sparse.csr_array(values) if sparse.issparse(values) else values)


def _starts_with_units(grid: Grid) -> bool:
    """Units are in brackets, or else such as "kg" above numbers in a row without a number."""
    top = grid.row(0)
    if all(map(_UNIT.fullmatch, top)):
        return True
    measured = (column[1:_HEAD] for column in grid.columns if _BARE_UNIT.fullmatch(column[0]))
    return not any(map(is_number, top)) and any(
        len(cells) > 2 and all(map(is_number, cells)) for cells in measured
    )


def counts_rows(column: Sequence[str]) -> bool:
    start = column[0] if column else ""
    return start in ("0", "1") and all(c == str(n) for n, c in enumerate(column, int(start)))


class _Cells(dict[str, str]):
    """Trims each distinct cell once, and keeps one copy of it."""

    def __missing__(self, cell: str) -> str:
        self[cell] = trimmed = cell.strip()
        return trimmed


def collect(rows: Iterable[Row], separator: str = "") -> Grid:
    filled: Iterator[Row] = (row for row in rows if "".join(row[1]).strip())
    head = list(islice(filled, _HEAD))
    if not head:
        raise GnnvizError("The file holds no rows. Choose another, or paste an edge list.")
    grid = Grid([], array("i"), array("i"), separator=separator)
    titles = _titles(head, spaces=separator == " ")
    titles += _groups_headings([cells for _, cells in head[titles:]])
    if titles:
        grid.titles = [cells for _, cells in head[:titles]]
        title = " ".join(" ".join(head[0][1]).split())
        grid.notes.append(f"Skipped {counted(titles, 'row')} above the table: {quoted(title)}.")
    cells, filled = _Cells(), chain(head[titles:], filled)
    while chunk := list(islice(filled, _CHUNK)):
        lines, contents = zip(*chunk, strict=True)
        before, width = grid.height, max(len(grid.columns), *map(len, contents))
        grid.lines.extend(lines)
        grid.widths.extend(map(len, contents))
        limits.check("columns", width)
        limits.check("values", width * grid.height)
        limits.check("edges", grid.height - limits.LIMITS["nodes"])
        grid.columns += [[""] * before for _ in range(width - len(grid.columns))]
        parts = zip_longest(*contents, fillvalue="")
        for column, part in zip_longest(grid.columns, parts, fillvalue=("",) * len(chunk)):
            column.extend(map(cells.__getitem__, part))  # type: ignore[union-attr]
    used = [place for place, column in enumerate(grid.columns) if any(column)]
    if len(used) < len(grid.columns):
        grid.columns = [grid.columns[place] for place in used]
        grid.widths = array("i", np.searchsorted(used, grid.widths).tolist())
    return _without_footer(grid)


def _titles(head: list[Row], spaces: bool) -> int:
    """How many rows stand above the table."""
    rows = [[cell.strip() for cell in cells if cell.strip()] for _, cells in head]
    seen = Counter(cell for row in rows for cell in set(row))
    for place, row in enumerate(rows[:20]):
        if is_header(row) and all(seen[cell] == 1 for cell in row):
            if any(len(above) > 1 and seen[above[0]] > 1 for above in rows[:place]):
                break
            below = rows[place + 1 :]
            if not spaces or not below or len(row) <= max(map(len, below)):
                return place
    usual = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    for place, row in enumerate(rows[:-1]):
        fits = len(row) == usual or (len(row) > usual and not spaces)
        words = len(row) == 1 or not any(map(is_number, row[:2]))
        cells = head[place][1]
        fits |= not spaces and len(cells) == usual == 2 and not cells[0]  # pandas' ",class"
        if fits or not words or any(seen[cell] > 1 for cell in row[:2]):
            return place
        # A short row with its separators in place is an isolated node or lacks a value.
        if not spaces and not _is_prose(row, head[place + 1][0] - head[place][0], rows[place + 1]):
            return place
    return len(rows) - 1 if len(rows[-1]) > 1 and len(rows) < _HEAD else 0


def _groups_headings(rows: list[Sequence[str]]) -> bool:
    """Whether the first row only groups the headings of the second, as merged cells do."""
    if len(rows) < 4 or len(rows[1]) < 2 or len(rows[0]) > len(rows[1]) or is_header(rows[0]):
        return False
    upper, lower = ([cell.strip() for cell in row] for row in rows[:2])
    if any(map(is_number, upper + lower)) or any(map(_UNIT.fullmatch, lower)):
        return False
    columns = (
        column for column in zip(*rows[1:], strict=False) if column[0].lower() not in MISSING
    )
    if not any(all(map(is_number, column[1:])) for column in columns):
        return False
    above, below = (any(plain(c) in CLASSES or ID.fullmatch(c) for c in r) for r in (upper, lower))
    return not above and (below or "" in upper[1:])


def _is_prose(row: list[str], gap: int, below: list[str]) -> bool:
    return len(row) == 1 or gap > 1 or len(below) == 1 or len(" ".join(row).split()) > 2 * len(row)


def _adds_up(column: list[str]) -> bool:
    """Whether the last cell is the sum of those above it."""
    values = [float(cell) for cell in column if re.fullmatch(r"-?\d+(\.\d+)?", cell)]
    return len(values) >= max(4, len(column) - 1) and bool(np.isclose(sum(values), 2 * values[-1]))


def _without_footer(grid: Grid) -> Grid:
    """Drop a total or a remark below the table."""
    footer = []
    for row in range(grid.height - 1, max(grid.height - 6, 0), -1):
        first, *rest = grid.row(row)
        remark = not any(rest) and bool(re.search(r": |\s.*\s.*\s", first))
        apart = not any(rest) and " " in first and grid.lines[row] - grid.lines[row - 1] > 1
        total = plain(first) in ("total", "totals", "sum", "grandtotal") and bool(rest)
        total = total and (
            not rest[0]
            or is_number(grid.columns[0][row - 1])
            or _adds_up(grid.columns[1][: row + 1])
        )
        if not rest or not (remark or apart or total):
            break
        if sum(column.count(first) for column in grid.columns) > 1:
            break
        footer.append(row)
        grid.notes.append(f"Skipped line {grid.lines[row]}, below the table: {quoted(first)}.")
    return grid.without(footer) if footer else grid
