"""Tells an edge list's header, its ends and its weights from the rest."""

import re
from collections import Counter
from itertools import chain, combinations

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import Choices, find_column, listed, plain
from gnnviz.loading.tables import headings
from gnnviz.loading.tables.grid import Grid, counts_rows
from gnnviz.loading.values import MISSING, is_number
from gnnviz.params import quoted

# Written between two names: whether the edge is directed.
ARROWS = dict.fromkeys(("->", "-->", "→", "=>", ">"), True)
ARROWS |= dict.fromkeys(("--", "-", "–", "—", "<->", "↔"), False)

_SAMPLE = 1000
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*")


def has_header(grid: Grid, choices: Choices) -> bool:
    if choices.header is not None:
        return choices.header
    top = grid.row(0)
    below = [column[1:_SAMPLE] for column in grid.columns]
    chosen = {name.strip().casefold() for name in (choices.source, choices.target) if name}
    if headings.is_header(top) or chosen & {cell.casefold() for cell in top}:
        return True
    if not below[0]:
        return any(plain(cell) in headings.WEIGHTS for cell in top[2:])
    # pandas numbers the columns of a frame that has no names.
    if top[:3] == ["", "0", "1"] or (top[:2] == ["0", "1"] and not any(map(is_number, below[0]))):
        return True
    uses = Counter(chain(*grid.columns[:3]))
    if any(is_number(cell) or cell in ARROWS or (cell and uses[cell] > 1) for cell in top[:2]):
        return False
    if any(map(_heads_numbers, top, below)):
        return True
    if any(is_number(cell) or (cell and uses[cell] > 1) for cell in top[2:3]):
        return False

    # Only words are left to go by, so the receipt says which way the row was read.
    unlike_the_rest = _stem(top[0]) != _stem(below[0][0])
    alone = grid.height > 5 and all(uses[a] + uses[b] > 2 for a, b in zip(*below[:2], strict=True))
    header = unlike_the_rest and bool(
        headings.sounds_like_header(top) or headings.twins(top) or alone
    )
    reading = "a header, not as an edge" if header else "an edge, not as a header"
    grid.notes.append(f"Line {grid.lines[0]}, {listed(top)}, was read as {reading}.")
    return header


def _heads_numbers(cell: str, column: list[str]) -> bool:
    filled = [value for value in column if value.lower() not in MISSING]
    is_word = cell.lower() not in MISSING and not is_number(cell)
    return is_word and sum(map(is_number, filled)) > 0.9 * len(filled)


def _stem(name: str) -> str:
    """What "node7" shares with "node12", or "a" with "b"."""
    return plain(name).rstrip("0123456789") if name[-1:].isdecimal() else plain(name)[:-1]


def ends(names: list[str], grid: Grid, header: bool, choices: Choices) -> tuple[int, int]:
    """The places of the source and target columns."""
    source = _place(choices.source, names, "the source") if choices.source else None
    target = _place(choices.target, names, "the target") if choices.target else None
    if source is not None and target is not None:
        if source == target:
            raise GnnvizError(f"Source and target are both {quoted(names[source])}. Change one.")
        return source, target
    if header and source is None and target is None:
        _refuse_node_table(names, grid)
    first, second = _likely_ends(names, grid, header)
    if source is not None:
        return source, first if second == source else second
    if target is not None:
        return second if first == target else first, target
    return first, second


def _place(wanted: str, names: list[str], role: str) -> int:
    by_place = {f"column {place + 1}": place for place in range(len(names))}
    by_place |= {name: place for place, name in enumerate(names)}
    return by_place[wanted if wanted in by_place else find_column(wanted, names, role)]


def _refuse_node_table(names: list[str], grid: Grid) -> None:
    if plain(names[0]) not in headings.NODE_IDS:
        return
    if headings.named_ends(names)[1] is not None or headings.twins(names):
        return
    values = [set(column) - {""} for column in grid.columns[:3]]
    linked = any(a & b and (a != b or len(values) == 2) for a, b in combinations(values, 2))
    if len(values[0]) == grid.height and not linked:
        raise GnnvizError(
            f"The columns {listed(names)} look like a node table. Load it beside an edge list, "
            "or choose the source and target columns."
        )


def _likely_ends(names: list[str], grid: Grid, header: bool) -> tuple[int, int]:
    source, target = headings.named_ends(names)
    if source is not None and target is not None:
        return source, target
    if pair := headings.twins(names):
        return pair
    values = [set(column[:_SAMPLE]) - {""} for column in grid.columns[:12]]
    candidates = [
        place
        for place, cells in enumerate(values)
        if headings.may_be_end(names[place])
        and not cells <= ARROWS.keys()
        and not (header and names[place] == "column 1" and counts_rows(grid.columns[0]))
        and not any(map(_FRACTION.fullmatch, cells))
    ]
    required = {source, target} - {None}
    pairs = [pair for pair in combinations(candidates, 2) if required <= set(pair)]
    if plain(names[0]) in headings.NODE_IDS and len(required) == 1:  # as in "id, name, parent"
        referring = [p for p in candidates if p in required and values[p] & values[0]]
        if referring and not any(values[a] & values[b] for a, b in pairs):
            return 0, referring[0]
    if not pairs:
        return 0, 1
    # Ends share values, unlike the relation in "Ann likes Bob". Numbers may share them by chance.
    joined = [(a, b) for a, b in pairs if not all(map(is_number, values[a] & values[b]))]
    first, second = pairs[0]
    if joined and not values[first] & values[second]:
        first, second = joined[0]
    return (second, first) if first == target or second == source else (first, second)


def unnamed_weight(columns: dict[str, list[str]], after: list[str], header: bool) -> str | None:
    """The column of numbers that follows the ends, or a header's only other one."""
    names = [name for name in columns if not name.startswith("column ")] if header else after[:1]
    if len(names) != 1 or names[0] not in columns or not headings.may_be_weight(names[0]):
        return None
    cells = [cell for cell in columns[names[0]][:_SAMPLE] if cell]
    times = all(cell.isdecimal() and len(cell) > 8 for cell in cells)
    return names[0] if not times and 2 * sum(map(is_number, cells)) >= len(cells) else None
