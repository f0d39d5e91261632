"""One training of one model, an epoch at a time."""

import math
import time
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import Any

import torch
from torch import Tensor

from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.training.checkpoint import Checkpoint, memories, misfit, remind
from gnnviz.training.experiment import Experiment
from gnnviz.training.objective import Scores
from gnnviz.training.optimisers import optimisers_for
from gnnviz.training.setup import Setup
from gnnviz.training.snapshots import Snapshots, size_of
from gnnviz.training.threads import one_thread


class Ending(StrEnum):
    COMPLETED = "completed"
    STOPPED_EARLY = "stopped_early"
    FAILED = "failed"


class Run:
    """Epoch 0 is the untrained network."""

    def __init__(self, experiment: Experiment, task: Task, setup: Setup | None = None) -> None:
        self.experiment, self.whole = experiment, task
        self.setup = setup or Setup(experiment, task)
        self.task, self.objective = self.setup.task, self.setup.objective
        self.history: list[dict[str, Scores]] = []  # by epoch, then by part of the split
        self.snapshots = Snapshots()
        self.outputs: dict[int, Tensor] = {}  # at the snapshots, if they are slow to work out again
        self.progress = 0.0  # the share of the next epoch that is done
        self.best_epoch = 0  # on validation; without a validation set, the latest
        self.train_seconds = 0.0
        self.ending = Ending.COMPLETED if experiment.training.epochs == 0 else None
        self.failure = ""
        self._records: tuple[float, ...] = ()
        self._last_gain = 0
        self._under_way: Iterator[None] | None = None
        self._begin()

    @one_thread()
    def _build(self) -> None:
        self._noise = torch.Generator().manual_seed(self.experiment.seed)
        self._model = self.setup.build(self._noise)
        self._optimisers = optimisers_for(self._model, self.experiment.training)

    def _begin(self) -> None:
        self._build()
        with one_thread():
            if not self._record(list(map(self._outputs_on, self.setup.pieces))):
                raise GnnvizError(
                    "The untrained network's loss is not a finite number. Scale the features "
                    "down, or choose milder settings."
                )

    @property
    def epoch(self) -> int:
        return len(self.history) - 1

    @property
    def shown_epoch(self) -> int:
        """Unless another is chosen: the best one once it has ended, and until then the latest."""
        return self.best_epoch if self.ending else self.epoch

    def scores(self, epoch: int) -> dict[str, Scores]:
        """By part of the split."""
        return self.history[epoch]

    def step(self) -> None:
        """Train one epoch and score it. Does nothing once the run has ended."""
        epoch = self.epoch
        while not self.ending and self.epoch == epoch:
            self.advance()

    def advance(self) -> None:
        """One batch of the epoch, so that a long epoch can give way to other work."""
        if self.ending:
            return
        began = time.perf_counter()
        self._under_way = work = self._under_way or self._next_epoch()
        with one_thread(), torch.enable_grad():
            next(work, None)
        self.train_seconds += time.perf_counter() - began

    def _next_epoch(self) -> Iterator[None]:
        pieces, outputs = self.setup.pieces, []
        share = 1 / (self.setup.updates + len(pieces))
        for loss in self.setup.losses(self._model, self._noise):
            if not loss.isfinite():
                return self._end_epoch(finite=False)
            for optimiser in self._optimisers:
                optimiser.forget_gradients()
            self._model.backward(loss)
            for optimiser in self._optimisers:
                optimiser.step()
            self.progress += share
            yield
        for piece in pieces:
            outputs.append(self._outputs_on(piece))
            self.progress += share
            yield
        return self._end_epoch(self._record(outputs))

    def _end_epoch(self, finite: bool) -> None:
        self._under_way, self.progress = None, 0
        training = self.experiment.training
        if not finite:
            self.failure = (
                f"The loss became NaN or infinite at epoch {self.epoch + 1}. Try a learning rate "
                f"well below {training.learning_rate:g}, or go back to the default settings."
            )
            self.ending = Ending.FAILED
        elif self.epoch >= training.epochs:
            self.ending = Ending.COMPLETED
        elif 0 < training.patience <= self.epoch - self._last_gain:
            self.ending = Ending.STOPPED_EARLY

    def checkpoint(self) -> Checkpoint:
        """An epoch that is under way is finished first."""
        if self._under_way:
            self.step()
        return Checkpoint(
            self.history[:],
            self.snapshots.by_epoch,
            self.snapshots.stride,
            memories(self._model, self._optimisers),
            self._noise.get_state().numpy(),
            self.train_seconds,
            self.failure,
        )

    def restore(self, point: Checkpoint) -> None:
        """Take a new run to where one with the same settings was. It may be set to stop later."""
        if point.epoch > (epochs := self.experiment.training.epochs):
            raise GnnvizError(f"The run is at epoch {point.epoch}. Ask for more than {epochs}.")
        self._check_fit(point)
        self.resume(point)

    def resume(self, point: Checkpoint) -> None:
        """`restore`, for a checkpoint that is known to fit."""
        self.history, self._records = [], ()
        for epoch, row in enumerate(point.history):
            best_epoch = self._judge(epoch, row.get("validation"))
            self.history.append(row)
            self.best_epoch = best_epoch
        if self.best_epoch not in point.snapshots:
            raise misfit("snapshots")
        self.snapshots.by_epoch, self.snapshots.stride = dict(point.snapshots), point.stride
        self._model.load(point.weights)
        remind(self._model, self._optimisers, point.optimiser)
        try:
            self._noise.set_state(torch.from_numpy(point.noise.copy()))
        except (RuntimeError, TypeError):
            raise misfit("random state") from None
        self.outputs, self.train_seconds = {}, point.seconds
        self._end_epoch(finite=not point.failure)
        self.failure = point.failure

    def _check_fit(self, point: Checkpoint) -> None:
        def outline(entries: Mapping[str, Any]) -> list[tuple[str, Any]]:
            return [(k, list(v) if isinstance(v, dict) else v.shape) for k, v in entries.items()]

        if any(outline(row) != outline(self.history[0]) for row in point.history):
            raise misfit("history")
        expected = outline(self.snapshots.by_epoch[0])
        if any(outline(weights) != expected for weights in point.snapshots.values()):
            raise misfit("weights")

    @property
    def parameters(self) -> int:
        return sum(weights.numel() for weights in self._model.parameters())

    @property
    def most_bytes(self) -> int:
        """Of its snapshots when it has ended, with the weights and the optimiser's copies."""
        size = size_of(self.snapshots.by_epoch.get(0, {}))
        return size * (4 + min(self.snapshots.room(size), self.experiment.training.epochs + 1))

    def finish(self) -> None:
        while not self.ending:
            self.step()
        self.raise_failure()

    def raise_failure(self) -> None:
        if self.ending is Ending.FAILED:
            raise GnnvizError(self.failure)

    def summary(self) -> dict[str, Any]:
        """The scores of the kept weights, and what led to them."""
        return {
            "data": self.experiment.data,
            "model": self.experiment.model.name,
            "settings": self.experiment.settings(),
            "epochs": self.epoch,
            "best_epoch": self.best_epoch,
            "train_seconds": self.train_seconds,
            "detected_communities": self.task.on_communities,
            **{part: self.scores(self.best_epoch).get(part) for part in self.task.split.parts()},
        }

    def _outputs_on(self, piece: Graph) -> Tensor:
        with torch.no_grad():
            return self.setup.outputs(self._model(piece), piece)

    def _record(self, pieces: list[Tensor]) -> bool:
        outputs = torch.cat(pieces)
        row = self.setup.scores(outputs)
        if not all(math.isfinite(scores["loss"]) for scores in row.values()):
            return False
        epoch = len(self.history)
        best_epoch = self._judge(epoch, row.get("validation"))
        weights = self._model.snapshot()
        self.history.append(row)
        if len(pieces) > 1:
            kept = self.snapshots.by_epoch
            self.outputs = {e: o for e, o in self.outputs.items() if e in kept} | {epoch: outputs}
        self.snapshots.add(epoch, weights, best_epoch)
        self.best_epoch = best_epoch
        return True

    def _judge(self, epoch: int, validation: Scores | None) -> int:
        """The best epoch so far. A record in any one score renews the patience."""
        if validation is None or self.experiment.training.keep == "last":
            self._last_gain = epoch
            return epoch
        merit = self._merit(validation)
        records = tuple(map(max, merit, self._records or merit))
        if records != self._records:
            self._records, self._last_gain = records, epoch
        if epoch and merit <= self._merit(self.history[self.best_epoch]["validation"]):
            return self.best_epoch
        return epoch

    def _merit(self, scores: Scores) -> tuple[float, ...]:
        by_loss = self.experiment.training.keep == "loss"
        return (-scores["loss"],) if by_loss else self.objective.merit(scores)
