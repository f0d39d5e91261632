"""Everyone's workspaces. The work of those who have left is stopped and, after a while, freed."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack
from threading import Lock, Thread

from gnnviz.serving import memory
from gnnviz.serving.limits import limits
from gnnviz.session.pool import pool
from gnnviz.session.runs import Runs
from gnnviz.session.workspace import Workspace

GRACE_SECONDS = 5  # for a reload or a line that drops, before anything is freed
_ROUND_SECONDS = 0.5

IsOpen = Callable[[str], bool]  # of a tab


class Visitors:
    def __init__(self) -> None:
        # What a new visitor starts with. `gnnviz --data` and `--open` change it.
        self.first, self.first_data = Workspace(), "karate"
        self.workers = pool()
        self.workspaces: dict[str, Workspace] = {}
        # In a class, it gives a new workspace what was kept of the visitor.
        self.prepare: Callable[[str, Workspace], None] = lambda visitor, work: None
        self._lock = Lock()
        self._watching = False

    def workspace(self, visitor: str) -> Workspace:
        if known := self.workspaces.get(visitor):
            return known
        first = self.first
        own = Workspace(first.source, first.loaded, first.saved_run)
        self.prepare(visitor, own)  # outside the lock, since it may read the disk
        with self._lock:
            return self.workspaces.setdefault(visitor, own)

    def arrive(self, visitor: str, tab: str) -> None:
        """Call on every run of a page. Training that a closed tab stopped goes on."""
        work = self.workspace(visitor)
        with work.lock:
            work.seen = time.monotonic()
            if not work.tabs:
                work.runs.resume()
            work.tabs.add(tab)

    def watch(self, is_open: IsOpen) -> None:
        """Make rounds from now on."""
        with self._lock:
            if not self._watching:
                self._watching = True
                memory.use_few_arenas()
                Thread(target=self._rounds, args=[is_open], name="visitors", daemon=True).start()

    def make_round(self, is_open: IsOpen, now: float) -> bool:
        """Whether anything was freed."""
        with self._lock:
            everyone = sorted(self.workspaces.items(), key=lambda entry: entry[1].seen)
        surplus, freed = len(everyone) - limits().visitors, False
        for visitor, work in everyone:
            if not work.lock.acquire(blocking=False):  # a busy page must not hold up the round
                continue
            with ExitStack() as held:
                held.callback(work.lock.release)
                closed = {tab for tab in work.tabs if not is_open(tab)}
                work.tabs -= closed
                if closed:
                    work.runs.interrupt(work.tabs)
                for tab in closed:
                    self.workers.withdraw(visitor, asker=tab if work.tabs else None)
                work.seen = now if work.tabs else work.seen
                if (away := now - work.seen) <= GRACE_SECONDS:
                    continue
                if away < 2 * GRACE_SECONDS:  # what a page began as its tab closed
                    work.runs.interrupt(set())
                    self.workers.withdraw(visitor)
                if work.runs.all() and away > limits().run_minutes * 60:
                    work.free()
                    freed = True
                if surplus > 0 or away > limits().graph_hours * 3600:
                    surplus -= 1
                    with self._lock:
                        del self.workspaces[visitor]
        return self._make_room([work.runs for _, work in everyone]) or freed

    def _make_room(self, everyones: list[Runs]) -> bool:
        """Whoever has most gives up their oldest run."""
        sizes, freed = {runs: runs.most_bytes for runs in everyones}, False
        excess = sum(sizes.values()) - limits().all_runs_megabytes * 2**20
        while excess > 0 and sizes:
            runs = max(sizes, key=sizes.__getitem__)
            before = sizes.pop(runs)
            if runs.drop_oldest():
                sizes[runs], freed = runs.most_bytes, True
                excess -= before - sizes[runs]
        return freed

    def _rounds(self, is_open: IsOpen) -> None:
        collector = memory.Collector()
        while True:
            time.sleep(_ROUND_SECONDS)
            try:
                freed = self.make_round(is_open, time.monotonic())
            except Exception:
                logging.getLogger(__name__).exception("Clearing up failed")
                continue
            collector.after_round(freed)
