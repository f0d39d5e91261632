"""A run that trains in the background while pages look at it."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, Generic, TypeVar

from cachetools import LRUCache

from gnnviz.analysis.network import Network
from gnnviz.datasets import DATASETS
from gnnviz.datasets.task import Task
from gnnviz.serving.remote_run import RemoteFolds, RemoteRun
from gnnviz.serving.training import Training, common, finished
from gnnviz.serving.transport import OnDemand
from gnnviz.session.pool import pool
from gnnviz.training.cross_validation import CrossValidation
from gnnviz.training.logged import LoggedRun
from gnnviz.training.run import Run

T = TypeVar("T")
R = TypeVar("R", Run, CrossValidation)

_KEPT_NETWORKS = 3  # each with its activations, in the workers that have drawn it


class Background(Generic[R]):
    """One visitor's hold on some training."""

    def __init__(self, training: Training, owner: str) -> None:
        self._training, self.owner = training, owner
        self.touched = False  # whether it was ever started, stepped or reset
        self.viewed: int | None = None  # an epoch that the visitor has scrubbed to
        self.until: int | None = None  # the epoch at which it is to pause

    @property
    def run(self) -> R:
        """As it is now. Read it again for what training has added."""
        raise NotImplementedError

    @property
    def playing(self) -> bool:
        return self in self._training

    def play(self, until: int | None = None) -> None:
        self.touched, self.viewed, self.until = True, None, until
        self._training.play(self, self.owner, until)

    def pause(self) -> None:
        self._training.stop(self)
        self.touched, self.viewed, self.until = True, None, None


class LiveFolds(Background[CrossValidation]):
    def __init__(self, like: Run, owner: str) -> None:
        self._folds = folds = RemoteFolds(like)
        super().__init__(Training(pool(), folds.current, folds.after_turn), owner)

    @property
    def run(self) -> CrossValidation:
        return self._folds


class LiveRun(Background[Run]):
    def __init__(self, run: RemoteRun | LoggedRun, owner: str) -> None:
        if isinstance(run, LoggedRun):  # from a file, so it has ended and never changes
            vars(run).update(sent_once=True)
            run.snapshots.by_epoch = OnDemand(run.snapshots.by_epoch)
        super().__init__(Training(pool(), run), owner)  # type: ignore[arg-type]
        self.key = run.experiment, run.whole
        self.tabs: set[str] = set()  # those that have shown it, and are still open
        self._in_common = False
        self._folds: LiveFolds | None = None
        self._interrupted: list[Background[Any]] = []

    @property
    def run(self) -> Run:
        return self._training.run

    @property
    def identity(self) -> Hashable:
        """Keys its jobs, without keeping it alive."""
        return self._training.identity

    def start_by_itself(self) -> None:
        """For a page that needs a trained network. It joins others who need the same."""
        if self.touched:
            return
        if ended := finished(*self.key):
            self._training, self._in_common = ended, True
        elif self.run.epoch == 0 and self.run.experiment.data in DATASETS:
            self._training, self._in_common = common(self._training), True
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
        self._interrupted = [part for part in self._interrupted if part is not self]
        if self._in_common and not self.run.ending:
            self._training, self._in_common = Training(pool(), self._training.run), False

    def finish_epoch(self) -> None:
        """If that takes long, it returns while the run still trains."""
        self.pause()
        self.play(self.run.epoch + 1)
        self._training.wait_briefly()

    @property
    def epoch(self) -> int:
        """The recorded epoch that pages show: the chosen one, else the kept or the latest one."""
        run, chosen = self.run, None if self.playing else self.viewed
        return run.snapshots.nearest(run.shown_epoch if chosen is None else chosen)[0]

    def cross_validation(self) -> LiveFolds:
        """The same experiment on every fold. It begins when it is first asked for."""
        if self._folds is None:
            self._folds = LiveFolds(self.run, self.owner)
            self._folds.play()
        return self._folds

    def interrupt(self) -> None:
        """Stop all its training, until `resume`."""
        for part in (self, self._folds):
            if part and part.playing:
                part._training.stop(part)
                self._interrupted.append(part)

    def resume(self) -> None:
        parts, self._interrupted = self._interrupted, []
        for part in parts:
            part.play(part.until)

    def discard(self) -> None:
        """Free the snapshots now. Streamlit may hold on to a closed page, and so to this."""
        self.interrupt()
        self._interrupted, self._folds, self._in_common = [], None, False
        if isinstance(run := self.run, RemoteRun):
            self._training = Training(pool(), run.thinned())

    def network(self, task: Task | None = None) -> Network:
        """At the epoch shown, on the run's task or a part of it. For a worker to compute with."""
        run, epoch, networks = self.run, self.epoch, self.remember(Network, _Networks)
        whole = networks.get((epoch, None), lambda: Network.at(run, epoch))
        if task is None or task is whole.task:
            return whole
        return networks.get((epoch, task), lambda: whole.on(task))

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute` must depend on nothing but the run and the key, as others may get it."""
        return self._training.remember(key, compute)


class _Networks:
    def __init__(self) -> None:
        self._lock = Lock()
        self._kept: LRUCache[Hashable, Network] = LRUCache(_KEPT_NETWORKS)

    def get(self, key: Hashable, make: Callable[[], Network]) -> Network:
        with self._lock:
            if key not in self._kept:
                self._kept[key] = make()
            return self._kept[key]
