"""An edge list's header and its two ends, which must be known before it is a graph."""

import re
from collections import Counter
from itertools import chain, combinations

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import Choices, Doubt, find_column, listed, plain
from gnnviz.loading.tables import headings
from gnnviz.loading.tables.grid import Grid, counts_rows
from gnnviz.loading.values import MISSING, is_number, whole
from gnnviz.params import quoted

# Written between two names: whether the edge is directed.
ARROWS = dict.fromkeys(("->", "-->", "→", "=>", ">"), True)
ARROWS |= dict.fromkeys(("--", "-", "–", "—", "<->", "↔"), False)

_SAMPLE = 1000
_FEW_ROWS = 10  # up to which a table was more likely typed than saved
_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*")


def has_header(grid: Grid, choices: Choices, doubts: list[Doubt]) -> bool:
    if choices.header is not None:
        return choices.header
    top = grid.row(0)
    below = [column[1:_SAMPLE] for column in grid.columns]
    chosen = {name.strip().casefold() for name in (choices.source, choices.target) if name}
    if headings.is_header(top) or chosen & {cell.casefold() for cell in top}:
        return True
    if not below[0]:
        weighs = any(plain(cell) in headings.WEIGHTS for cell in top[2:])
        return weighs or all(map(headings.ID.fullmatch, top[:2]))
    # pandas numbers the columns of a frame that has no names.
    if top[:3] == ["", "0", "1"] or (top[:2] == ["0", "1"] and not any(map(is_number, below[0]))):
        return True
    if grid.may_be_frame and top[0] == "0" and counts_rows(top) and grid.height > _FEW_ROWS:
        return _numbers_are_header(grid, doubts)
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
    sounds = bool(headings.sounds_like_header(top) or headings.twins(top))
    header = unlike_the_rest and (sounds or alone)
    _tell_reading(grid, header, doubts if header and not sounds else None)
    return header


def _numbers_are_header(grid: Grid, doubts: list[Doubt]) -> bool:
    """A first row of 0, 1 is an edge, or pandas' names for the columns. The other rows may tell."""
    sources, targets, *others = (column[1:] for column in grid.columns)
    sample = list(zip(sources[:_SAMPLE], targets, strict=False))
    sought = {("0", "1"), ("1", "0"), *(pair[::-1] for pair in sample)}
    found = sought.intersection(zip(sources, targets, strict=True))
    # With 2 unused as well, the ids begin elsewhere. Otherwise 0 and 1 may be a pair apart.
    unused = {"0", "1", "2"}.difference(sources, targets)
    repeated = ("0", "1") in found and len({*sample}) == len(sample)
    only_one_way = ("1", "0") not in found and all(pair[::-1] in found for pair in sample)
    only_whole = any(all("." in cell for cell in column[:_SAMPLE]) for column in others)
    header = repeated or only_one_way or only_whole or len(unused) == 3
    # Without another edge, node 0 is a leaf, or the ids begin at 1.
    begins_path = sample[:2] == [("1", "2"), ("2", "3")]
    _tell_reading(grid, header, doubts if header or ("0" in unused and not begins_path) else None)
    return header


def _tell_reading(grid: Grid, header: bool, doubts: list[Doubt] | None) -> None:
    """As a doubt or, without `doubts`, as a note."""
    reading = "a header, not as an edge" if header else "an edge, not as a header"
    said = f"Line {grid.lines[0]}, {listed(grid.row(0))}, was read as {reading}."
    if doubts is None:
        grid.notes.append(said)
    else:
        doubts.append(Doubt(said, {"header": not header}, {"header": header}))


def _heads_numbers(cell: str, column: list[str]) -> bool:
    filled = [value for value in column if value.lower() not in MISSING]
    is_word = cell.lower() not in MISSING and not is_number(cell)
    return is_word and sum(map(is_number, filled)) > 0.9 * len(filled)


def _stem(name: str) -> str:
    """What "node7" shares with "node12", or "a" with "b"."""
    return plain(name).rstrip("0123456789") if name[-1:].isdecimal() else plain(name)[:-1]


def find(
    names: list[str], grid: Grid, header: bool, choices: Choices, doubts: list[Doubt]
) -> tuple[int, int]:
    """The places of the source and target columns."""
    source = _place(choices.source, names, "the source") if choices.source else None
    target = _place(choices.target, names, "the target") if choices.target else None
    if source is not None and target is not None:
        if source == target:
            raise GnnvizError(f"Source and target are both {quoted(names[source])}. Change one.")
        return source, target
    if header and source is None and target is None:
        _refuse_node_table(names, grid)
    barred = (*choices.ignore, choices.weight, choices.time, choices.relation, choices.edge_class)
    # A column that was given another role is treated as one that is named for a weight.
    free = ["weight" if name in barred else name for name in names]
    first, second, *rival = _likely_ends(free, grid, header)
    if rival and source is None and target is None:
        same, other = (
            {"source": names[a], "target": names[b]} for a, b in ((first, second), rival)
        )
        said = f"Edges were read from {quoted(names[first])} to {quoted(names[second])}, but "
        said += f"{quoted(names[rival[0]])} and {quoted(names[rival[1]])} could be their ends too."
        doubts.append(Doubt(said, other, same))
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


def _likely_ends(names: list[str], grid: Grid, header: bool) -> tuple[int, ...]:
    """Two places, and then two more if those are about as likely."""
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
        and not (header and is_index(names[place], grid.columns[place]) and len(names) > 2)
        and not headings.TIME.fullmatch(names[place])
        and not any(map(_FRACTION.fullmatch, cells))
    ]
    required = {source, target} - {None}
    pairs = [pair for pair in combinations(candidates, 2) if required <= set(pair)]
    if plain(names[0]) in headings.NODE_IDS and len(required) == 1:  # as in "id, name, parent"
        referring = [p for p in candidates if p in required and values[p] & values[0]]
        if referring and not any(values[a] & values[b] for a, b in pairs):
            return 0, referring[0]
    if not pairs:
        left = tuple(place for place, name in enumerate(names) if name != "weight")
        return left[:2] if len(left) > 1 else (0, 1)
    # Ends share values, unlike the relation in "Ann likes Bob". Numbers may share them by chance.

    def shared(pair: tuple[int, int]) -> float:
        one, other = (values[place] for place in pair)
        return len(one & other) / max(len(one | other), 1)

    joined = [(a, b) for a, b in pairs if not all(map(is_number, values[a] & values[b]))]
    first, second = pairs[0]
    if not any(map(is_number, values[second])):
        joined += [pair for pair in pairs if shared(pair) > 0.25]
    if joined and not values[first] & values[second]:
        first, second = joined[0]
    ends = (second, first) if first == target or second == source else (first, second)
    if not header or joined:
        return ends
    keyed = [place for place in candidates if headings.ID.fullmatch(names[place])]
    if len(keyed) == 2 and first not in keyed:
        return (*ends, *keyed)
    best = max(pairs, key=shared)
    return (*ends, *best) if shared(best) > 0.5 + shared(pairs[0]) else ends


def is_index(name: str, column: list[str]) -> bool:
    """Whether these are the row numbers that pandas or R adds, perhaps of a filtered table."""
    if name != "column 1" and not headings.INDEX.fullmatch(name):
        return False
    cells = column[:_SAMPLE]
    counts = sum(whole(cell).isdecimal() for cell in cells) > 0.9 * len(cells)
    return counts and (name != "X" or len({*cells}) == len(cells))


def two_mode(names: list[str], ends: list[list[str]], doubts: list[Doubt]) -> bool:
    """Whether an id stands for one node as a source and for another as a target."""
    sides = [set(end) - {""} for end in ends]
    shared = sides[0] & sides[1]
    if not shared or not all(whole(name).isdecimal() for name in shared):
        return False
    one, other = (re.sub(r"(id|idx|no)?\d*$", "", plain(name)) for name in names)
    loops = any(map(str.__eq__, *ends))
    small, large = sorted(map(len, sides))
    nested = len(shared) == small < 0.7 * large  # as where each side is numbered from 1 up
    if one == "column":
        apart, unsure = False, loops and nested and small > 20
    elif one in other or other in one or headings.twins(names):
        return False
    else:
        things = [bool(headings.THINGS.fullmatch(name)) for name in (one, other)]
        peers = any(headings.PEERS.match(name) for name in (one, other)) and not all(things)
        unsure = not peers and (any(things) or all(map(headings.ID.fullmatch, names)))
        apart = unsure and (any(things) or loops)
        words = min(len(one), len(other)) > 2 and None in headings.named_ends(names)
        unsure |= words and not peers and (loops or (nested and small > 5))
    if unsure:
        example = min(shared, key=lambda name: (len(name), name))
        reading = "two nodes" if apart else "one node"
        said = f"{example} in {quoted(names[0])} and {example} in {quoted(names[1])} were read as"
        doubts.append(Doubt(f"{said} {reading}.", {"two_mode": not apart}, {"two_mode": apart}))
    return apart
