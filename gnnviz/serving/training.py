"""Training that goes on in the background, one job after another, while anybody wants it."""

import logging
import math
import time
from collections.abc import Callable, Hashable
from threading import Condition, Lock
from typing import Any, TypeVar
from uuid import uuid4
from weakref import WeakSet

from cachetools import LRUCache, cached

from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.serving.jobs import Job, Size
from gnnviz.serving.remote_run import RemoteRun, Turn, take_turn
from gnnviz.serving.transport import OnDemand
from gnnviz.serving.workers import Workers
from gnnviz.training.experiment import Experiment

T = TypeVar("T")

_TURN_SECONDS = 0.1  # a run whose epochs take longer goes with the long jobs
_LONG_TURN_SECONDS = 1
_MOST_TURNS_PER_SECOND = 50  # of all runs together, since each costs the server a little
_LARGE_NODES = 50_000
_REMEMBERED = 12
_COMMON_BYTES = 150 * 2**20

_going: WeakSet["Training"] = WeakSet()


class Training:
    """Visitors who train the same run share one. Stopping it loses only the turn under way."""

    def __init__(
        self, workers: Workers, run: RemoteRun, then: Callable[[RemoteRun], RemoteRun] | None = None
    ) -> None:
        """`then` gets the run after each turn, and gives the one to go on with."""
        self._workers, self._run, self._then = workers, run, then or (lambda run: run)
        self._changed = Condition()
        self._players: dict[Hashable, tuple[str, float]] = {}  # the visitor, and the last epoch
        self._job: Job[Turn] | None = None
        self._owner = ""  # the visitor on whose time the job is
        self._slow = run.task.graph.node_count > _LARGE_NODES
        self.identity = uuid4()
        # Not a cached method, whose cycle would keep a discarded run until the next collection.
        remembering = cached(LRUCache(_REMEMBERED), lambda key, _: key, condition=Condition())
        self._remembered = remembering(lambda _, compute: compute())

    @property
    def run(self) -> RemoteRun:
        run, job = self._run, self._job
        run.progress = job.progress if job else 0.0
        return run

    def __contains__(self, player: Hashable) -> bool:
        return player in self._players

    def play(self, player: Hashable, visitor: str, until: int | None) -> None:
        with self._changed:
            self._players[player] = visitor, math.inf if until is None else until
            if self._job is None:
                self._go_on(time.monotonic(), 0)

    def stop(self, player: Hashable) -> None:
        with self._changed:
            self._players.pop(player, None)
            if (job := self._job) and not self._players:
                self._job = None
                _going.discard(self)
                self._workers.withdraw(self._owner, job)

    def wait_briefly(self) -> None:
        """Until it has stopped, or its turn has proved a long one."""
        with self._changed:
            began = time.monotonic()
            while (job := self._job) and not job.overdue:
                if self._slow and time.monotonic() - began > _LONG_TURN_SECONDS:
                    return
                self._changed.wait(_TURN_SECONDS)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """No lock is held meanwhile. Only those who ask for the same key wait, for one result."""
        found: T = self._remembered(key, compute)
        return found

    def _go_on(self, last: float, delay: float) -> None:
        run, self._job = self._run, None
        self._players = {
            player: (visitor, until)
            for player, (visitor, until) in self._players.items()
            if run.epoch < until and not run.ending
        }
        self._changed.notify_all()
        if not self._players:
            _going.discard(self)
            return
        _going.add(self)
        self._owner, until = max(self._players.values(), key=lambda entry: entry[1])
        size, seconds = (
            (Size.LONG, _LONG_TURN_SECONDS) if self._slow else (Size.TURN, _TURN_SECONDS)
        )
        arguments: Any = run.stamp, OnDemand(run=run), until, last, seconds
        self._job = job = self._workers.submit(
            self._owner, size, None, take_turn, *arguments, asker=Training, delay=delay
        )
        job.add_done_callback(self._took)  # type: ignore[arg-type]

    def _took(self, job: Job[Turn]) -> None:
        with self._changed:
            if job is not self._job:
                return
            # If its visitor has left, it is asked for again in another's name.
            if job.askers:
                try:
                    turn = job.result()
                    self._slow = job.seconds > _TURN_SECONDS * max(1.5, len(turn.point.history))
                    self._run = self._then(self._run.after(turn))
                except Exception as error:
                    if not isinstance(error, GnnvizError):
                        logging.getLogger(__name__).exception("Training failed")
                    self._run = self._then(self._run.failed(str(error)))
            rest = max(_TURN_SECONDS, len(_going) / _MOST_TURNS_PER_SECOND)
            self._go_on(time.monotonic() - job.seconds, max(0, rest - job.seconds))


def _size(training: Training) -> int:
    return min(_COMMON_BYTES, 2**20 + training.run.most_bytes)


_lock = Lock()
_common: LRUCache[Hashable, Training] = LRUCache(_COMMON_BYTES, _size)


def finished(experiment: Experiment, task: Task) -> Training | None:
    """The common training with these settings, if it has come to its end."""
    with _lock:
        found = _common.get((experiment, task))
    return found if found and found.run.ending and not found.run.failure else None


def share(ended: Training) -> None:
    with _lock:
        _common[ended.run.experiment, ended.run.whole] = ended


def common(fresh: Training) -> Training:
    """The first that was begun with the same settings, on the very same task.

    Training is deterministic, so it can only be further along the same path.
    """
    key = fresh.run.experiment, fresh.run.whole
    with _lock:
        if key not in _common or _common[key].run.failure:
            _common[key] = fresh
        return _common[key]
