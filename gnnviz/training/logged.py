"""A run that somebody else trained: its weights are handed in, epoch by epoch."""

from collections.abc import Iterable
from typing import Any

import torch

from gnnviz.convergence.monitor.checks import Checks
from gnnviz.errors import GnnvizError
from gnnviz.models.parts.spec import Model
from gnnviz.training.checkpoint import Checkpoint
from gnnviz.training.objective import Scores
from gnnviz.training.run import Ending, Run
from gnnviz.training.snapshots import Weights, size_of
from gnnviz.training.threads import one_thread

LOGGED = "logged"  # beside the parts of the split in a row of the history


class LoggedRun(Run):
    """Scores cost a forward pass, so the history gains them only when they are asked for."""

    def _begin(self) -> None:
        self.ending, self.weight_count = Ending.COMPLETED, 0
        self.checks = Checks()

    def add(self, weights: Weights | None, logged: Scores) -> None:
        """The next epoch. A lazy model has no weights at first."""
        epoch = len(self.history)
        self.history.append({LOGGED: logged})
        if weights is not None:
            self.snapshots.add(epoch, weights, epoch)
        self.best_epoch = epoch

    def scores(self, epoch: int) -> dict[str, Scores]:
        self.score([epoch])
        return {part: scores for part, scores in self.history[epoch].items() if part != LOGGED}

    @one_thread()
    def score(self, epochs: Iterable[int]) -> None:
        """Those of these epochs whose weights were kept."""
        model: Model | None = None
        setup, kept = self.setup, self.snapshots.by_epoch
        for epoch in epochs if self.task.part_numbers.any() else ():
            if epoch not in kept or self.history[epoch].keys() - {LOGGED}:
                continue
            if model is None:
                model = setup.model_with(kept[epoch])
            model.load(kept[epoch])
            outputs = [setup.outputs(model(piece), piece) for piece in setup.pieces]
            self.history[epoch] = self.history[epoch] | setup.scores(torch.cat(outputs))

    def checkpoint(self) -> Checkpoint:
        spec, why = self.experiment.model, "A run file holds no code, so it cannot train"
        why = "Your own loop trains" if spec.watched else why
        raise GnnvizError(f"{why} {spec.title}. Go on from state_dict(), where the model is.")

    @property
    def parameters(self) -> int:
        return self.weight_count

    @property
    def most_bytes(self) -> int:
        return sum(map(size_of, self.snapshots.by_epoch.values()))

    def summary(self) -> dict[str, Any]:
        return super().summary() | ({"settings": {}} if self.experiment.model.watched else {})
