"""The runs that a visitor has, and which of them are pinned."""

from threading import RLock
from typing import TYPE_CHECKING

from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.serving.limits import limits

if TYPE_CHECKING:  # these need torch, which the first pages do not wait for
    from gnnviz.session.live import LiveRun
    from gnnviz.training.experiment import Experiment

MOST_PINS = 4

Key = tuple["Experiment", Task]


class Runs:
    """A pinned run stays, even beside a newer one with the same settings."""

    def __init__(self) -> None:
        self._lock = RLock()
        self._runs: list[LiveRun] = []  # the oldest first
        self._pins: list[LiveRun] = []

    def get(self, key: Key) -> "LiveRun | None":
        return next((live for live in reversed(self.all()) if live.key == key), None)

    def all(self) -> list["LiveRun"]:
        """The oldest first."""
        with self._lock:
            return self._runs[:]

    def pinned(self) -> list["LiveRun"]:
        with self._lock:
            return self._pins[:]

    def pin(self, live: "LiveRun") -> None:
        with self._lock:
            if live in self._runs and live not in self._pins and len(self._pins) < MOST_PINS:
                self._pins.append(live)

    def unpin(self, live: "LiveRun") -> None:
        with self._lock:
            self._pins = [pinned for pinned in self._pins if pinned is not live]

    def keep(self, live: "LiveRun") -> "LiveRun":
        """As the newest; but if another tab has begun the same run meanwhile, that one."""
        with self._lock:
            if (kept := self.get(live.key)) is None:
                self.replace(live)
                return live
            self._runs.remove(kept)
            self._runs.append(kept)
            return kept

    def replace(self, live: "LiveRun") -> None:
        """In the place of any with its settings. The oldest make room. Neither goes if pinned."""
        with self._lock:
            most = limits().run_megabytes * 2**20
            if (needed := _bytes([live, *self._pins])) > most:
                raise GnnvizError(
                    f"This run and your pinned ones need {needed >> 20:,} MB, past the limit of "
                    f"{most >> 20:,} MB. Choose a smaller model or less data, or unpin a run."
                )
            spare = [run for run in self._runs if run not in self._pins]
            self._runs.append(live)
            for run in sorted(spare, key=lambda run: run.key != live.key):
                crowded = len(self._runs) > limits().runs or _bytes(self._runs) > most
                if crowded or run.key == live.key:
                    self._runs.remove(run)
                    run.interrupt()

    def interrupt(self, open_tabs: set[str]) -> None:
        """Stop the training that no open tab has shown, until one does or `resume` is called."""
        for live in self.all():
            shown, live.tabs = live.tabs, live.tabs & open_tabs
            if not live.tabs and (shown or not open_tabs):
                live.interrupt()

    def resume(self) -> None:
        for live in self.all():
            live.resume()

    @property
    def most_bytes(self) -> int:
        return _bytes(self.all())

    def drop_oldest(self) -> bool:
        """Whether there was one to drop: neither pinned nor the newest."""
        with self._lock:
            if not (spare := [run for run in self._runs[:-1] if run not in self._pins]):
                return False
            self._runs.remove(spare[0])
        spare[0].discard()
        return True

    def discard(self) -> None:
        with self._lock:
            dropped, self._runs, self._pins = self._runs, [], []
        for live in dropped:
            live.discard()


def _bytes(runs: list["LiveRun"]) -> int:
    return sum(live.run.most_bytes for live in runs)
