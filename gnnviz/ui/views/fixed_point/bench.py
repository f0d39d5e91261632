"""Gets the laboratory's measurements: at once on a small graph, else from a worker."""

from collections.abc import Callable
from typing import Any, TypeVar

from gnnviz.serving import pace
from gnnviz.training.probe import Probe
from gnnviz.training.run import one_thread
from gnnviz.ui import jobs
from gnnviz.ui.lab import Lab
from gnnviz.ui.state.visitor import identity
from gnnviz.ui.views.fixed_point.contraction import MOST_EPOCHS, measures, sampled_epochs

T = TypeVar("T")

_QUICK_EDGES = 1500
_BUSY_SECONDS = 0.1


class Bench:
    def __init__(self, lab: Lab) -> None:
        self.lab, self.live, self.run = lab, lab.live, lab.run
        self.quick = len(self.run.setup.graph.senders) <= _QUICK_EDGES
        # On a busy server, the costly studies wait until training stops.
        self.quick &= not (lab.playing and pace.interval(0, identity()) > _BUSY_SECONDS)

    def probe(self, epoch: int) -> Probe:
        return Probe(self.run.setup, self.run.snapshots.nearest(epoch)[1])

    def now(self, study: Callable[..., T], *arguments: Any) -> T:
        """`study(probe, *arguments)` at the epoch shown."""
        epoch = self.live.epoch
        with one_thread():
            return self.live.remember((study, epoch), lambda: study(self.probe(epoch), *arguments))

    def soon(self, study: Callable[..., T], *arguments: Any) -> T | None:
        """The same, or None while a worker is at it or waits for training to pause."""
        if self.quick:
            return self.now(study, *arguments)
        epoch = self.live.epoch
        return self._by_worker(study, (epoch,), self.probe(epoch), *arguments)

    def over_training(self) -> dict[int, dict[str, Any]] | None:
        epochs = sampled_epochs(self.run, MOST_EPOCHS if self.quick else MOST_EPOCHS // 2)
        if not self.quick:
            weights = {epoch: self.run.snapshots.nearest(epoch)[1] for epoch in epochs}
            return self._by_worker(_measure_each, tuple(epochs), self.run.setup, weights)
        known: dict[int, dict[str, Any]] = self.live.remember(measures, dict)
        with one_thread():
            known |= {e: measures(self.probe(e)) for e in epochs if e not in known}
        return {epoch: known[epoch] for epoch in epochs}

    def _by_worker(self, study: Callable[..., T], key: tuple[int, ...], *given: Any) -> T | None:
        if self.lab.playing:
            return None
        job = jobs.submit((self.live.identity, key), study, *given)
        jobs.only(study, job)
        with self.lab.notices:
            return jobs.result_if_done(job)


def _measure_each(setup: Any, weights: dict[int, Any]) -> dict[int, dict[str, Any]]:
    return {epoch: measures(Probe(setup, stored)) for epoch, stored in weights.items()}
