"""The Weisfeiler–Leman test, or colour refinement, for small undirected graphs."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from math import gcd

Around = Sequence[Sequence[int]]  # each node's neighbours

_MOST_WORK = 100_000  # recolourings of a node that the search for an isomorphism may make


def _proportions(colours: list[int]) -> Hashable:
    counts = Counter(colours)
    common = gcd(*counts.values())
    return frozenset((colour, count // common) for colour, count in counts.items())


# What each way of combining messages keeps of the neighbours' colours.
KEPT: dict[str, Callable[[list[int]], Hashable]] = {
    "sum": lambda colours: tuple(sorted(colours)),
    "mean": _proportions,
    "max": frozenset,
}


def refined(around: Around, first: Sequence[int], aggregate: str = "sum") -> list[list[int]]:
    """The colours at the start, and after each round that splits one.

    The largest part of a colour keeps it, so that a picture changes only where something is new.
    """
    rounds, kept = [list(first)], KEPT[aggregate]
    while True:
        colours = rounds[-1]
        seen = [
            (own, kept([colours[u] for u in us])) for own, us in zip(colours, around, strict=True)
        ]
        sizes, unclaimed = Counter(seen), set(colours)
        if len(sizes) == len(unclaimed):
            return rounds
        new, last = {}, max(colours)
        for part, _ in sizes.most_common():
            new[part] = part[0] if part[0] in unclaimed else (last := last + 1)
            unclaimed.discard(part[0])
        rounds.append([new[part] for part in seen])


def same_counts(colours: Sequence[int], split: int) -> bool:
    """Whether the graph of the first `split` nodes has each colour as often as the other."""
    return sorted(colours[:split]) == sorted(colours[split:])


def isomorphic(around: Around, first: Sequence[int], split: int) -> bool | None:
    """Whether the two graphs are one and the same, colours and all. None if that takes too long.

    Where the test is stuck, one node is matched with each look-alike in turn.
    """
    waiting, work = [(list(first), -1, -1)], 0
    while waiting:
        if work > _MOST_WORK:
            return None
        colours, left, right = waiting.pop()
        if left >= 0:
            colours = colours[:]
            colours[left] = colours[right] = max(colours) + 1
        rounds = refined(around, colours)
        colours, work = rounds[-1], work + len(rounds) * len(colours)
        if not same_counts(colours, split):
            continue
        sizes = Counter(colours[:split])
        left = next((node for node in range(split) if sizes[colours[node]] > 1), -1)
        if left < 0:
            return True
        alike = (node for node in range(split, len(colours)) if colours[node] == colours[left])
        waiting += [(colours, left, right) for right in alike]
    return False
