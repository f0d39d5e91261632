"""One experiment on every fold in turn, an epoch at a time."""

from dataclasses import replace
from statistics import fmean
from typing import Any

from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Ending, Run


class CrossValidation:
    """Only the fold in hand keeps its weights."""

    def __init__(self, experiment: Experiment, task: Task) -> None:
        if experiment.training.task == "links":
            raise GnnvizError(
                "Links have no folds. Each seed hides other edges, so sweep the seeds."
            )
        if task.fold_count == 1 or experiment.training.split != "given":
            raise GnnvizError("Cross-validation needs data with several folds, and its own split.")
        self.experiment, self.task = experiment, task
        self.summaries: list[dict[str, Any]] = []
        self.ending: Ending | None = None
        self.failure = ""
        self.current = self._next_run()

    @property
    def epoch(self) -> int:
        return self.current.epoch

    def step(self) -> None:
        self.current.step()
        self._go_on()

    def _go_on(self) -> None:
        """To the next fold, if this one has ended."""
        if self.ending:
            return
        run = self.current
        if run.ending is Ending.FAILED:
            self.failure, self.ending = run.failure, run.ending
        elif run.ending:
            self.summaries.append(run.summary())
            if len(self.summaries) == self.task.fold_count:
                self.ending = Ending.COMPLETED
            else:
                self.current = self._next_run()

    def summary(self) -> dict[str, Any]:
        """The means over the folds that have ended, and those folds."""
        folds = self.summaries[:]
        first = folds[0]
        means = {
            part: {score: fmean(fold[part][score] for fold in folds) for score in first[part]}
            for part in self.task.split.parts()
        }
        totals = {key: sum(fold[key] for fold in folds) for key in ("epochs", "train_seconds")}
        alike = {key: first[key] for key in ("data", "model", "detected_communities")}
        return {**alike, **totals, **means, "folds": folds}

    def _next_run(self) -> Run:
        training = replace(self.experiment.training, fold=len(self.summaries) + 1)
        return self._run_of(replace(self.experiment, training=training))

    def _run_of(self, experiment: Experiment) -> Run:
        return Run(experiment, self.task)
