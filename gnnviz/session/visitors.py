"""Everyone's workspaces. The work of those who have left is stopped and, after a while, freed."""

import logging
import time
from collections.abc import Callable
from threading import Lock, Thread

from gnnviz.serving import memory
from gnnviz.serving.limits import limits
from gnnviz.serving.workers import Workers
from gnnviz.session.workspace import Workspace

GRACE_SECONDS = 5  # for a reload, or a line that drops
_ROUND_SECONDS = 1
_COLLECT_SECONDS = 60

IsOpen = Callable[[str], bool]  # of a tab


class Visitors:
    def __init__(self) -> None:
        # What a new visitor starts with. `gnnviz --data` and `--open` change it.
        self.first, self.first_data = Workspace(), "karate"
        self.workers = Workers(limits())
        self.workspaces: dict[str, Workspace] = {}
        self._lock = Lock()
        self._watching = False

    def workspace(self, visitor: str) -> Workspace:
        with self._lock:
            if visitor not in self.workspaces:
                first = self.first
                own = Workspace(first.source, first.loaded, first.saved_run)
                self.workspaces[visitor] = own
            return self.workspaces[visitor]

    def arrive(self, visitor: str, tab: str) -> None:
        """Call on every run of a page. Training that a closed tab stopped goes on."""
        work = self.workspace(visitor)
        with work.lock:
            work.seen = time.monotonic()
            work.tabs.add(tab)
            work.runs.resume()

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
            with work.lock:
                work.tabs = set(filter(is_open, work.tabs))
                work.seen = now if work.tabs else work.seen
                if (away := now - work.seen) <= GRACE_SECONDS:
                    continue
                self.workers.withdraw(visitor)
                work.runs.interrupt()
                if work.runs.all() and away > limits().run_minutes * 60:
                    work.free()
                    freed = True
                if surplus > 0 or away > limits().graph_hours * 3600:
                    surplus -= 1
                    with self._lock:
                        del self.workspaces[visitor]
        return freed

    def _rounds(self, is_open: IsOpen) -> None:
        collected = time.monotonic()
        while True:
            time.sleep(_ROUND_SECONDS)
            try:
                freed = self.make_round(is_open, time.monotonic())
            except Exception:
                logging.getLogger(__name__).exception("Clearing up failed")
                continue
            # Streamlit's collection after every refresh is turned off, as it is too slow.
            if freed or time.monotonic() - collected > _COLLECT_SECONDS:
                memory.give_back()
                collected = time.monotonic()
