"""A loop that stops when it has converged calls its layer more often in some passes than others.

Pictures compare passes layer by layer, so each pass is given as many layers as the first had.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Calls(NamedTuple):
    """Those of one part that count as layers."""

    number: int
    after_solving: bool  # whether they follow calls without gradients, which only seek a state

    @classmethod
    def of(cls, tracked: Sequence[bool]) -> "Calls":
        """`tracked` says of each call whether gradients were enabled."""
        return cls(max(1, sum(tracked)), not all(tracked))

    def among(self, places: list[int]) -> list[int]:
        """The last is always kept, and stands in for any that are missing."""
        kept = places[-self.number :] if self.after_solving else places
        kept = kept[: self.number - 1]
        return kept + places[-1:] * (self.number - len(kept))


def evened(calls: list[T], name_of: Callable[[T], str], usual: Mapping[str, Calls]) -> list[T]:
    by_name: dict[str, list[int]] = {}
    for place, call in enumerate(calls):
        by_name.setdefault(name_of(call), []).append(place)
    kept = (usual[n].among(places) if n in usual else places for n, places in by_name.items())
    return [calls[place] for place in sorted(place for places in kept for place in places)]
