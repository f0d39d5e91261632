"""Gets a run's fixed-point analyses. The page waits for those of a small graph."""

from collections.abc import Callable
from typing import Any, TypeVar

from gnnviz.analysis.fixed_point import contraction, iteration, solvers
from gnnviz.analysis.fixed_point.verdict import NetworkReport
from gnnviz.analysis.network import Network
from gnnviz.figures import fixed_point as figures
from gnnviz.figures.payload import Payload
from gnnviz.figures.report import replayed
from gnnviz.figures.scene import scene_of
from gnnviz.serving.jobs import Job
from gnnviz.session import pictures
from gnnviz.session.live import LiveRun
from gnnviz.session.network_jobs import each_epoch
from gnnviz.session.session import Session

T = TypeVar("T")


class Analyses:
    """Each is None while a worker is at it, or while it waits for training to pause."""

    def __init__(
        self, session: Session, live: LiveRun, playing: bool, collect: Callable[[Job[Any]], Any]
    ) -> None:
        """`collect` gives a job's result, or None if it has not ended."""
        self._session, self._live, self._playing, self._collect = session, live, playing, collect
        self._quick = figures.is_quick(live.run)

    def report(self) -> NetworkReport | None:
        return None if self._playing else self._soon(iteration.diagnosis)

    def payload(self, tab: str) -> Payload | None:
        run = self._live.run
        scene = scene_of(run.task)
        if tab in ("forward", "adjoint"):
            draw = figures.forward if tab == "forward" else figures.adjoint
            return pictures.drawn(self._session, draw, self._live.network())
        if tab == "starts":
            starts = self._soon(contraction.starts, scene.nodes)
            return figures.starts(starts, scene) if starts else None
        if tab == "contraction":
            by_epoch = self._contractions()
            return figures.contraction(by_epoch, run, self._live.epoch) if by_epoch else None
        if tab == "solvers":
            race = self._soon(solvers.solvers)
            return figures.solvers(race) if race else None
        report = self.report()
        return pictures.drawn(self._session, replayed, report) if report else None

    def _soon(self, analyse: Callable[..., T], *arguments: Any) -> T | None:
        network = self._live.network()
        if self._quick:
            key = self._live.identity, network.epoch
            return self._session.compute(analyse, network, *arguments, key=key)
        return self._by_worker(analyse, [network.epoch], network, *arguments)

    def _contractions(self) -> list[contraction.Contraction] | None:
        run = self._live.run
        epochs = figures.sampled_epochs(run, self._quick)
        if not self._quick:
            networks = [Network.at(run, epoch) for epoch in epochs]
            return self._by_worker(contraction.contractions, epochs, networks)
        known: dict[int, contraction.Contraction] = self._live.remember(contraction, dict)
        if missing := [epoch for epoch in epochs if epoch not in known]:
            found = each_epoch(self._session, self._live, contraction.contraction, missing)
            known.update(found)
        return [known[epoch] for epoch in epochs]

    def _by_worker(self, analyse: Callable[..., T], epochs: list[int], *given: Any) -> T | None:
        if self._playing:
            return None
        job = self._session.submit((self._live.identity, *epochs), analyse, *given)
        self._session.only(analyse, job)
        return self._collect(job)
