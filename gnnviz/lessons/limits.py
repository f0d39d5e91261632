"""What a lesson can ask about the Symmetry, Telling graphs apart and Attack tabs."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gnnviz.analysis.attack import attack
from gnnviz.analysis.network import Network
from gnnviz.analysis.telling_apart import compared
from gnnviz.datasets import pairs
from gnnviz.datasets.task import Task
from gnnviz.figures.focus import Focus
from gnnviz.figures.symmetry import both_shuffled

Option = Callable[[str], Any]


class OfTheShuffle(NamedTuple):
    renumbered: int
    changed: int
    moved: float
    changed_in_order: int


class OfThePair(NamedTuple):
    colours: int
    told_apart: bool
    told_at: int | None
    distance: float
    identical: bool | None


class OfTheAttack(NamedTuple):
    flipped: bool
    changes: int
    margin: float
    random_flips: int
    random_tries: int


def of_the_shuffle(network: Network, focus: Focus, option: Option) -> OfTheShuffle:
    (own, other), frame = both_shuffled(network, focus), option("shuffle")
    return OfTheShuffle(
        int((own.numbers[frame] != own.numbers[0]).sum()),
        int(own.changed[frame].sum()),
        float(own.moves[frame]),
        int(other.changed[frame].sum()),
    )


def of_the_pair(task: Task, option: Option) -> OfThePair:
    pair = pairs.linked(option, lambda: task)
    found = compared(pair.left, pair.right)
    trial = found.trials[option("start"), option("aggregate")]
    shown = min(option("round"), len(trial.gaps) - 1)
    colours, told = len(set(trial.colours[shown])), trial.told_at is not None
    return OfThePair(colours, told, trial.told_at, float(trial.gaps[shown]), found.identical)


def of_the_attack(network: Network, focus: Focus, option: Option) -> OfTheAttack:
    node = focus.node if option("node") else None
    found = attack(network.on(focus.task), node, option("budget"))
    changes, margin = len(found.steps) - 1, found.steps[0].margin
    return OfTheAttack(found.flipped, changes, margin, found.random_flips, len(found.random))
