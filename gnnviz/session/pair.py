"""The two graphs that a visitor is telling apart. They live in the link."""

from collections.abc import Callable
from typing import Any

from gnnviz import link
from gnnviz.datasets import pairs
from gnnviz.datasets.pairs import Pair
from gnnviz.datasets.sketch import Sketch
from gnnviz.datasets.task import Task
from gnnviz.figures.telling_apart import CHOICES
from gnnviz.params import choose
from gnnviz.session.selection import Selection

_SIDES = ("left", "right")
KEYS = ("pair", *_SIDES, *CHOICES)


def shown_pair(chosen: Selection, task: Callable[[], Task]) -> tuple[str, Pair]:
    """Its name, and the pair as it was edited. The link holds only the graphs that were."""
    name, edits = pairs.FIRST, dict[str, Sketch]()
    with chosen.following():
        name = choose("pair", chosen.options.pop("pair", name), pairs.TITLES)
    pair = pairs.pair_named(name, task)
    chosen.tell("pair", name)
    for side in _SIDES:
        with chosen.following():
            text = str(chosen.options.pop(side, ""))
            if text and (sketch := Sketch.read(text)) != getattr(pair, side):
                edits[side] = sketch
                chosen.tell(side, sketch.text)
    return name, pairs.with_edits(pair, *map(edits.get, _SIDES))


def receive(chosen: Selection, message: Any) -> None:
    """The view sends all that it shows, each time."""
    if isinstance(message, dict):
        given = {key: link.parsed(key, str(message[key])) for key in KEYS if key in message}
        chosen.options.update(given)
