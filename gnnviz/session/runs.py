"""The runs that a visitor has, and which of them are pinned."""

from threading import RLock
from typing import TYPE_CHECKING, Any

from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.serving.limits import limits

if TYPE_CHECKING:  # these need torch, which the first pages do not wait for
    from gnnviz.session.live import Background, LiveRun
    from gnnviz.training.experiment import Experiment

MOST_PINS = 4

Key = tuple["Experiment", Task]


class Runs:
    def __init__(self) -> None:
        self._lock = RLock()
        self._by_key: dict[Key, LiveRun] = {}  # the oldest first
        self._pins: list[Key] = []
        self._interrupted: list[Background[Any]] = []

    def get(self, key: Key) -> "LiveRun | None":
        return self._by_key.get(key)

    def all(self) -> list["LiveRun"]:
        """The oldest first."""
        with self._lock:
            return list(self._by_key.values())

    def pinned(self) -> list["LiveRun"]:
        with self._lock:
            return [self._by_key[key] for key in self._pins if key in self._by_key]

    def toggle_pin(self, live: "LiveRun") -> None:
        with self._lock:
            if live.key in self._pins:
                self._pins.remove(live.key)
            elif len(self._pins) < MOST_PINS:
                self._pins.append(live.key)

    def keep(self, live: "LiveRun") -> "LiveRun":
        """As the newest; but if another tab has begun the same run meanwhile, that one."""
        with self._lock:
            if live.key not in self._by_key:
                self.replace(live)
            self._by_key[live.key] = kept = self._by_key.pop(live.key)
            return kept

    def replace(self, live: "LiveRun") -> None:
        """In the place of any with its settings. The oldest that are not pinned make room."""
        with self._lock:
            runs, most = self._by_key, limits().run_megabytes * 2**20
            others = [run for key, run in runs.items() if key != live.key]
            spare = [run for run in others if run.key not in self._pins]
            needed = _bytes([live, *(run for run in others if run not in spare)])
            if needed > most:
                raise GnnvizError(
                    f"This run and your pinned ones need {needed >> 20:,} MB, past the limit of "
                    f"{most >> 20:,} MB. Choose a smaller model or less data, or unpin a run."
                )
            if live.key in runs:
                runs.pop(live.key).close()
            runs[live.key] = live
            while len(runs) > limits().runs or _bytes(self.all()) > most:
                runs.pop(spare.pop(0).key).close()

    def interrupt(self) -> None:
        """Stop all training, until `resume`."""
        with self._lock:
            for live in self._by_key.values():
                self._interrupted += live.close()

    def resume(self) -> None:
        with self._lock:
            while self._interrupted:
                self._interrupted.pop().play()

    def discard(self) -> None:
        with self._lock:
            dropped = self.all()
            self._by_key, self._pins, self._interrupted = {}, [], []
        for live in dropped:
            live.discard()


def _bytes(runs: list["LiveRun"]) -> int:
    return sum(live.run.most_bytes for live in runs)
