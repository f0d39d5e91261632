"""Two threads that train everyone's runs in turn. A thread each would starve the pages.

One takes the runs whose turns are short, so that these never wait for a large graph.
"""

import time
from threading import Condition, Thread
from typing import Protocol

EPOCHS_PER_SECOND = 40  # slow enough to watch
_BREATH_SECONDS = 0.001
_SHORT_SECONDS = 0.025


class Steppable(Protocol):
    owner: str  # the visitor
    slow: bool  # a guess at first, and then what its last turn showed

    def step(self) -> bool:
        """Do one epoch or a part of one, and say whether there is more to do."""


class Scheduler:
    """Its threads start with the first run."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._due: dict[Steppable, float] = {}
        self._unstarted = [
            Thread(target=self._work, args=[slow], name="training", daemon=True)
            for slow in (False, True)
        ]

    def __contains__(self, run: Steppable) -> bool:
        return run in self._due

    def add(self, run: Steppable) -> None:
        with self._changed:
            while self._unstarted:
                self._unstarted.pop().start()
            self._due.setdefault(run, time.monotonic())
            self._changed.notify_all()

    def remove(self, run: Steppable) -> None:
        with self._changed:
            self._due.pop(run, None)

    def _work(self, slow: bool) -> None:
        while True:
            self._take_turn(slow)
            time.sleep(_BREATH_SECONDS)

    def _take_turn(self, slow: bool) -> None:
        with self._changed:
            lane = [run for run in self._due if run.slow == slow]
            run = min(lane, key=self._due.__getitem__, default=None)
            wait = None if run is None else self._due[run] - time.monotonic()
            if run is None or (wait or 0) > 0:
                del lane, run  # a waiting thread must keep no run alive
                self._changed.wait(wait)
                return
        began, used = time.monotonic(), time.thread_time()
        more = run.step()
        ended, used = time.monotonic(), time.thread_time() - used
        with self._changed:
            run.slow = used > _SHORT_SECONDS
            if not more:
                self._due.pop(run, None)
            elif run in self._due:
                # Visitors get equal time: a run rests while the others have as much as it took,
                # and for longer if its visitor has more of them.
                own = sum(other.owner == run.owner for other in lane)
                rest = (ended - began) * own * len({other.owner for other in lane} - {run.owner})
                self._due[run] = max(began + 1 / EPOCHS_PER_SECOND, ended + rest)
            self._changed.notify_all()
