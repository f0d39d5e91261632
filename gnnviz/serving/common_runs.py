"""Runs that visitors have in common. Thirty students on one link then train one network."""

from collections.abc import Callable, Hashable
from threading import Condition, Lock
from typing import Any, TypeVar
from uuid import uuid4

from cachetools import LRUCache, cachedmethod

from gnnviz.datasets.task import Task
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run

T = TypeVar("T")

MOST_NODES = 20_000  # beyond, an epoch takes so long that leaving a common run would stall Pause
_MOST_BYTES = 150 * 2**20
_LEAST_BYTES = 2**20  # for what is worked out from even the smallest run


class CachedRun:
    """A run, with the last few things that pages have worked out from it."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.stepping = Lock()
        self.identity = uuid4()  # keys its jobs, without keeping it alive
        self._remembering = Condition()
        self._remembered: LRUCache[Hashable, Any] = LRUCache(maxsize=12)

    def empty(self) -> None:
        with self._remembering:
            self.run.snapshots.by_epoch, self.run.outputs = {}, {}
            self._remembered.clear()

    @cachedmethod(
        lambda self: self._remembered,
        key=lambda self, key, compute: key,
        condition=lambda self: self._remembering,
    )
    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """No lock is held meanwhile. Only those who ask for the same key wait, for one result."""
        return compute()


_lock = Lock()
_common: LRUCache[tuple[Experiment, Task], CachedRun] = LRUCache(
    _MOST_BYTES, lambda cached: min(_MOST_BYTES, _LEAST_BYTES + cached.run.most_bytes)
)


def common(fresh: CachedRun) -> CachedRun:
    """The first run that was begun with the same settings, on the very same task.

    Training is deterministic, so it can only be further along the same path.
    """
    key = fresh.run.experiment, fresh.run.whole
    with _lock:
        if key not in _common or _common[key].run.failure:
            _common[key] = fresh
        return _common[key]
