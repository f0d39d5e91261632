"""A small undirected graph with coloured nodes, and its text in a link.

assets/limits/sketch.js reads and writes the same text: nodes as x.y.colour, a tilde, and edges as
from.to, with underscores between the entries.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gnnviz.errors import GnnvizError

MOST_NODES = 100
MOST_EDGES = 500
COLOURS = 9

_RADIUS = 100
_NODE = re.compile(r"(-?[0-9]{1,6})\.(-?[0-9]{1,6})\.([0-8])")
_EDGE = re.compile(r"([0-9]{1,3})\.([0-9]{1,3})")


@dataclass(frozen=True)
class Sketch:
    points: tuple[tuple[int, int], ...]
    colours: tuple[int, ...]
    edges: tuple[tuple[int, int], ...]  # sorted, the lower end first, without loops or repeats

    def __post_init__(self) -> None:
        if len(self.points) > MOST_NODES or len(self.edges) > MOST_EDGES:
            raise GnnvizError(
                f"A graph of a pair has at most {MOST_NODES} nodes and {MOST_EDGES} edges, and "
                f"this one has {len(self.points):,} and {len(self.edges):,}. Use a smaller one."
            )

    @classmethod
    def of(
        cls, points: Any, edges: Iterable[Sequence[int]], colours: Iterable[int] = ()
    ) -> "Sketch":
        """The points may be on any scale."""
        places = np.asarray(points, dtype=float).reshape(-1, 2)
        places = places - places.mean(axis=0)
        whole = np.rint(places * _RADIUS / (np.abs(places).max() or 1)).astype(int).tolist()
        kinds = tuple(map(int, colours)) or (0,) * len(whole)
        return cls(tuple((x, y) for x, y in whole), kinds, _tidy(edges))

    @classmethod
    def read(cls, text: str) -> "Sketch":
        nodes, tilde, edges = text.partition("~")
        points, pairs = _numbers(nodes, _NODE), _numbers(edges, _EDGE)
        if (
            not tilde
            or points is None
            or pairs is None
            or any(max(p) >= len(points) for p in pairs)
        ):
            raise GnnvizError("A graph of the pair is damaged. Ask for the link again.")
        return cls(tuple((x, y) for x, y, _ in points), tuple(p[2] for p in points), _tidy(pairs))

    @property
    def text(self) -> str:
        nodes = (f"{x}.{y}.{c}" for (x, y), c in zip(self.points, self.colours, strict=True))
        return "_".join(nodes) + "~" + "_".join(f"{a}.{b}" for a, b in self.edges)


def _numbers(text: str, entry: re.Pattern[str]) -> list[list[int]] | None:
    found = [entry.fullmatch(part) for part in text.split("_")] if text else []
    return [[*map(int, match.groups())] for match in found if match] if all(found) else None


def _tidy(edges: Iterable[Sequence[int]]) -> tuple[tuple[int, int], ...]:
    return tuple(sorted({(int(min(a, b)), int(max(a, b))) for a, b in edges if a != b}))
