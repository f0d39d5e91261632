"""A run that trains in the background while pages look at it."""

import logging
import math
import time
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, Generic, TypeVar

from gnnviz.analysis.network import Network
from gnnviz.datasets import DATASETS
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.serving import common_runs
from gnnviz.serving.common_runs import CachedRun
from gnnviz.serving.scheduler import Scheduler
from gnnviz.training.cross_validation import CrossValidation
from gnnviz.training.run import Ending, Run

T = TypeVar("T")
R = TypeVar("R", Run, CrossValidation)

_SMALL_NODES = 1000
_TURN_SECONDS = 0.1

_scheduler = Scheduler()


class Background(Generic[R]):
    """Training that takes its turn on the scheduler's threads."""

    def __init__(self, run: R, owner: str) -> None:
        self.run: R = run
        self.owner, self.slow = owner, run.task.graph.node_count > _SMALL_NODES
        self.touched = False  # whether it was ever started, stepped or reset
        self.viewed: int | None = None  # an epoch that the visitor has scrubbed to
        self.until: int | None = None  # the epoch at which it is to pause
        self._stepping = Lock()

    @property
    def playing(self) -> bool:
        return self in _scheduler and not self.run.ending

    def play(self, until: int | None = None) -> None:
        self.touched, self.viewed, self.until = True, None, until
        _scheduler.add(self)

    def pause(self) -> None:
        _scheduler.remove(self)
        with self._stepping:  # a turn under way ends first
            self.touched, self.viewed, self.until = True, None, None

    def settled(self, read: Callable[[R], T]) -> T:
        """`read(run)`, between two turns."""
        with self._stepping:
            return read(self.run)

    def finish_epoch(self) -> None:
        self.step(math.inf)

    def step(self, seconds: float = _TURN_SECONDS) -> bool:
        """An epoch, or as much of it as fits the time."""
        self.touched = True
        with self._stepping:
            epoch, deadline = self.run.epoch, time.monotonic() + seconds
            try:
                while (
                    self.run.epoch == epoch and time.monotonic() < deadline and not self.run.ending
                ):
                    self.run.advance()
            except Exception as error:
                # The scheduler's thread serves everyone, so one run's fault must end only that run.
                if not isinstance(error, GnnvizError):
                    logging.getLogger(__name__).exception("Training failed")
                self.run.failure = f"Training stopped at epoch {self.run.epoch + 1}: {error}"
                self.run.ending = Ending.FAILED
        return not self.run.ending and self.run.epoch != self.until


class LiveRun(Background[Run]):
    def __init__(self, run: Run, owner: str) -> None:
        super().__init__(run, owner)
        self.key = run.experiment, run.whole
        self._folds: Background[CrossValidation] | None = None
        self._use(CachedRun(run), in_common=False)

    def start_by_itself(self) -> None:
        """For a page that needs a trained network. It joins others who need the same."""
        if self.touched:
            return
        small = self.run.task.graph.node_count <= common_runs.MOST_NODES
        if small and self.run.epoch == 0 and self.run.experiment.data in DATASETS:
            self._use(common_runs.common(self._cached), in_common=True)
        self.play()

    def go_to(self, epoch: int | None, pause: int | None) -> None:
        """Show this epoch, after training for as long as that takes, or else until the `pause`."""
        if pause is None and epoch is not None:
            self.start_by_itself()
        if self.run.epoch < (pause or epoch or 0) and not self.run.ending:
            if pause is not None:
                self.pause()
            self.play(pause)
        self.touched |= pause is not None
        self.viewed = epoch

    @property
    def moment(self) -> dict[str, int | None]:
        """The arguments of `go_to` that bring another run to what this one shows, or will."""
        if self.playing or not (self.touched or self.run.epoch):
            return {"epoch": self.viewed, "pause": self.until}
        return {"epoch": self.epoch, "pause": None if self.run.ending else self.run.epoch}

    def pause(self) -> None:
        """The others go on, so this visitor goes on with a copy."""
        super().pause()
        if self._in_common and not self.run.ending:
            own = Run(*self.key)
            own.restore(self.settled(Run.checkpoint))
            self._use(CachedRun(own), in_common=False)

    def take_over_from(self, other: "LiveRun") -> None:
        """Go on from where it is, and at once if it is training."""
        playing = other.playing
        if (point := other.settled(Run.checkpoint)).epoch <= self.run.experiment.training.epochs:
            self.run.restore(point)
        if playing:
            self.play()

    def finish_epoch(self) -> None:
        self.pause()
        super().finish_epoch()

    def _use(self, cached: CachedRun, in_common: bool) -> None:
        self._cached, self._in_common = cached, in_common
        self.run, self._stepping, self.identity = cached.run, cached.stepping, cached.identity

    @property
    def epoch(self) -> int:
        """The recorded epoch that pages show: the chosen one, else the kept or the latest one."""
        run = self.run
        usual = run.best_epoch if run.ending else run.epoch
        chosen = None if self.playing else self.viewed
        return run.snapshots.nearest(usual if chosen is None else chosen)[0]

    def cross_validation(self) -> Background[CrossValidation]:
        """The same experiment on every fold. It begins when it is first asked for."""
        if self._folds is None:
            self._folds = Background(CrossValidation(*self.key), self.owner)
            self._folds.play()
        return self._folds

    def close(self) -> list[Background[Any]]:
        """Stop all its training, and give that which was going on."""
        parts: list[Background[Any]] = [self, *([self._folds] if self._folds else [])]
        stopped = [part for part in parts if part.playing]
        for part in stopped:
            _scheduler.remove(part)
        return stopped

    def discard(self) -> None:
        """Free the snapshots now. Streamlit may hold on to a closed page, and so to this."""
        if not self._in_common:
            self.settled(lambda _: self._cached.empty())

    def network(self, task: Task | None = None) -> Network:
        """At the epoch shown, on the run's task or on a part of it."""
        epoch = self.epoch
        whole = self.remember((Network, epoch), lambda: Network.at(self.run, epoch))
        if task is None or task is whole.task:
            return whole
        return self.remember((Network, epoch, task), lambda: whole.on(task))

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute` must depend on nothing but the run and the key, as others may get it."""
        return self._cached.remember(key, compute)
