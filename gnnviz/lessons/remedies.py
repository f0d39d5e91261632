"""What a lesson can ask about added layers and over-squashing."""

from functools import lru_cache
from statistics import median, mode
from typing import NamedTuple

from propcache.api import cached_property

from gnnviz.analysis import added_layers, squashing
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.training.experiment import Experiment


class AtDepth(NamedTuple):
    """The usual outcome, and the medians over the seeds."""

    outcome: str
    train: float
    test: float
    rank: float
    own: float
    signal: float


class Depths:
    """Indexed by the number of layers. Only the depths that are asked for are trained."""

    def __init__(self, experiment: Experiment, task: Task) -> None:
        if why := added_layers.why_no_depths(experiment.model):
            raise GnnvizError(why)
        self._experiment, self._task = added_layers.compared(experiment)[-1], task

    def __getitem__(self, layers: int) -> AtDepth:
        trials = added_layers.trials(self._experiment, self._task, [layers])
        seeds = [trained(trial, self._task) for trial in trials]
        middles = (median(getattr(one, name) for one in seeds) for name in AtDepth._fields[1:])
        return AtDepth(mode(one.outcome for one in seeds), *middles)


class Squashed:
    def __init__(self, part: squashing.Part, example: str, remedy: str) -> None:
        self._example, self._remedy = example, remedy
        found = squashing.squashing(part, remedy)
        self.fading, self.traffic = found.fading(remedy), float(found.traffic[remedy].max())

    @cached_property
    def accuracy(self) -> float:
        """At the size that is drawn."""
        if self._example not in squashing.EXAMPLES:
            raise GnnvizError(
                "Only the barbell and the tree have a task. Set shape to one of them."
            )
        trial = self._example, self._remedy, squashing.SIZES[-1]
        return median(accuracy(*trial, seed) for seed in range(squashing.SEEDS))


trained = lru_cache(maxsize=64)(added_layers.trained)
accuracy = lru_cache(maxsize=64)(squashing.accuracy)
