"""A run as the server holds it: all that it has given, but no network. Workers train it."""

import time
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple
from uuid import UUID, uuid4

from cachetools import TTLCache

from gnnviz import datasets
from gnnviz.datasets.task import Task
from gnnviz.serving import worker
from gnnviz.serving.limits import Limits
from gnnviz.serving.transport import OnDemand
from gnnviz.training import estimate
from gnnviz.training.checkpoint import Checkpoint
from gnnviz.training.cross_validation import CrossValidation
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Ending, Run
from gnnviz.training.setup import Setup
from gnnviz.training.snapshots import Weights

EPOCHS_PER_SECOND = 40  # slow enough to watch
_KEPT_BYTES = 200 * 2**20
_KEPT_SECONDS = 30


class Turn(NamedTuple):
    """What a turn of training has added to a run."""

    stamp: UUID  # under which the worker keeps the network
    point: Checkpoint  # of the history, only what is new; of the snapshots, the old ones are empty
    outputs: dict[int, Any]
    facts: dict[str, Any]


class RemoteRun(Run):
    """It never changes: each turn gives a new one. So any thread may read it."""

    sent_once = True

    def __init__(self, experiment: Experiment, task: Task, setup: Setup) -> None:
        """Its first turn gives it epoch 0, and its own `setup` if this is another experiment's."""
        super().__init__(experiment, task, setup)
        self.stamp: UUID | None = None
        self._point: Checkpoint | None = None
        self.weight_count, self.ending = 0, None

    def at(self, point: Checkpoint) -> "RemoteRun":
        """Where a run with the same settings was. Its first turn finds out whether it has ended."""
        return self.after(Turn(uuid4(), point, {}, {}))

    def after(self, turn: Turn) -> "RemoteRun":
        later, point, old = copy(self), turn.point, self.snapshots.by_epoch
        vars(later).update(turn.facts, stamp=turn.stamp, progress=0.0)
        later.history, later.snapshots = self.history + point.history, copy(self.snapshots)
        kept = OnDemand({e: weights or old[e] for e, weights in point.snapshots.items()})
        later.snapshots.by_epoch, later.snapshots.stride = kept, point.stride
        later.outputs = OnDemand(
            {e: o for e, o in (self.outputs | turn.outputs).items() if e in kept}
        )
        later.train_seconds, later.failure = point.seconds, point.failure
        memories = OnDemand(point.optimiser)
        later._point = replace(point, history=later.history, snapshots=kept, optimiser=memories)
        return later

    def failed(self, reason: str) -> "RemoteRun":
        ended = copy(self)
        ended.failure = f"Training stopped at epoch {max(1, self.epoch + 1)}: {reason}"
        ended.ending, ended.progress = Ending.FAILED, 0
        return ended

    def thinned(self) -> "RemoteRun":
        """With no snapshots but those that a run cannot do without."""
        point, needed = self.checkpoint(), (0, self.best_epoch, self.epoch)
        empty: dict[int, Weights] = {epoch: {} for epoch in needed}
        return self.after(Turn(uuid4(), replace(point, history=[], snapshots=empty), {}, {}))

    def checkpoint(self) -> Checkpoint:
        assert self._point
        return replace(self._point, failure=self.failure)

    def advance(self) -> None:
        raise NotImplementedError("Only a worker trains it: see take_turn.")

    @property
    def parameters(self) -> int:
        return self.weight_count

    def _begin(self) -> None:
        pass


class RemoteFolds(CrossValidation):
    current: RemoteRun

    def __init__(self, like: Run) -> None:
        self._setup = like.setup
        super().__init__(like.experiment, like.whole)

    @property
    def epoch(self) -> int:
        return max(0, self.current.epoch)

    def after_turn(self, run: RemoteRun) -> RemoteRun:
        """The run to go on with: this one or the next fold's."""
        self.current = run
        self._go_on()
        return self.current

    def _run_of(self, experiment: Experiment) -> Run:
        return RemoteRun(experiment, self.task, self._setup)


class _Resumed(Run):
    """Without the pass that scores epoch 0."""

    def _begin(self) -> None:
        self._build()


def _bytes_held(run: Run) -> int:
    return min(_KEPT_BYTES, 2**19 + 16 * run.parameters)


# In a worker: the networks of its last turns, so that the next need not be sent or built.
_at_hand: TTLCache[UUID | None, Run] = TTLCache(_KEPT_BYTES, _KEPT_SECONDS, getsizeof=_bytes_held)


def fitted(experiment: Experiment, task: Task, limits: Limits) -> Setup:
    """Refuses a run that cannot fit, before any network is built."""
    setup = Setup(experiment, task)
    estimate.check(setup, limits.job_megabytes, limits.run_megabytes)
    return setup


def first_turn(blank: RemoteRun) -> Turn:
    """One of no epochs, which builds the network."""
    return _turn_of(_built(blank), blank.epoch)


def take_turn(
    stamp: UUID | None, given: dict[str, RemoteRun], until: float, last: float, seconds: float
) -> Turn:
    """Whole epochs: about `seconds` of them, and no more than are due since the `last` turn began.

    `given["run"]` is read only if this worker did not take the turn with this `stamp`.
    """
    if run := _at_hand.pop(stamp, None):
        since = run.epoch
    else:
        run, since = _built(remote := given["run"]), remote.epoch
    due = max(1, round(EPOCHS_PER_SECOND * (time.monotonic() - last)))
    until, deadline = min(until, run.epoch + due), time.process_time() + seconds
    while not run.ending and run.epoch < until:
        epoch = run.epoch
        run.advance()
        worker.report(run.progress)
        if run.epoch > epoch and time.process_time() > deadline:
            break
    turn = _turn_of(run, since)
    if not run.ending:
        run.snapshots.by_epoch = {epoch: {} for epoch in run.snapshots.by_epoch}
        run.outputs, _at_hand[turn.stamp] = {}, run
    return turn


def warm_up() -> None:
    """For the fork server. No backward pass, whose threads a copy would lack."""
    Run(Experiment.of("example18", "gcn"), datasets.load("example18"))


def _built(remote: RemoteRun) -> Run:
    if remote.epoch < 0:
        fits = remote.setup.experiment == remote.experiment
        return Run(remote.experiment, remote.whole, remote.setup if fits else None)
    run, point = _Resumed(remote.experiment, remote.whole, remote.setup), remote.checkpoint()
    snapshots: dict[int, Weights] = {epoch: {} for epoch in point.snapshots}
    snapshots[point.epoch] = point.weights
    run.resume(replace(point, snapshots=snapshots))
    return run


def _turn_of(run: Run, since: int) -> Turn:
    point = run.checkpoint()
    new: dict[str, Any] = {
        "history": point.history[since + 1 :],
        "snapshots": {e: weights if e > since else {} for e, weights in point.snapshots.items()},
    }
    facts: dict[str, Any] = {
        "best_epoch": run.best_epoch,
        "ending": run.ending,
        "weight_count": run.parameters,
    }
    if since < 0:
        facts |= {name: getattr(run, name) for name in ("setup", "task", "objective")}
    return Turn(uuid4(), replace(point, **new), run.outputs, facts)
