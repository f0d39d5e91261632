"""A sweep that the workers run for a visitor, and its chart."""

from collections.abc import Sequence
from typing import Any

from gnnviz.datasets.files import stored
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.serving.limits import limits
from gnnviz.serving.workers import Job, Size
from gnnviz.sweeps.plan import Row, Trial, main_score, run_trial, spreads
from gnnviz.training.experiment import MODEL_PREFIX
from gnnviz.ui import jobs
from gnnviz.ui.state.visitor import identity


class Sweep:
    def __init__(self, trials: Sequence[Trial], task: Task) -> None:
        if len(trials) > limits().sweep_runs:
            raise GnnvizError(
                f"That makes {len(trials):,} runs, past this server's limit of "
                f"{limits().sweep_runs}. Use fewer values or seeds, or gnnviz sweep."
            )
        self.trials, self.task, self.digest = trials, task, stored.digest(task)
        self.stopped = False
        self._jobs: dict[Trial, Job[Row]] = {}
        self._rows: dict[Trial, Row] = {}

    @property
    def rows(self) -> list[Row]:
        return [self._rows[trial] for trial in self.trials if trial in self._rows]

    def go_on(self) -> list[Job[Row]]:
        """Take in what has ended, and give the jobs that have not."""
        for trial in self.trials:
            if trial in self._rows or self.stopped:
                continue
            key = (trial.key(self.digest), trial.experiment.data)
            job = self._jobs[trial] = jobs.submit(key, run_trial, trial, self.task, size=Size.BULK)
            if job.done():
                del self._jobs[trial]
                try:
                    self._rows[trial] = jobs.result(job)
                except GnnvizError as error:
                    self._rows[trial] = trial.row(error=str(error))
        return list(self._jobs.values())

    def stop(self) -> None:
        if self._jobs:
            jobs.WORKERS.withdraw(identity(), *self._jobs.values())
        self.stopped, self._jobs = True, {}

    def chart(self) -> dict[str, Any]:
        rows, trials = self.rows, self.trials
        score = main_score(name for row in rows for name in row)
        parts = {part: spreads(rows, f"{part}_{score}") for part in ("validation", "test", "train")}
        titles = {trial.experiment.model.name: trial.experiment.model.title for trial in trials}
        values = list(dict.fromkeys(trial.value for trial in trials))
        values = values if isinstance(values[0], str) else sorted(values)
        failures = [row["error"] for row in rows if row["error"]]
        state = "Stopped after " if self.stopped and len(rows) < len(trials) else ""
        return {
            "setting": trials[0].setting.removeprefix(MODEL_PREFIX).replace("_", " ").capitalize(),
            "values": values,
            "models": list(titles.values()),
            "score": score,
            "parts": {
                part: [[found.get((model, str(value))) for value in values] for model in titles]
                for part, found in parts.items()
                if found
            },
            "status": f"{state}{len(rows)} of {len(trials)} runs",
            "failure": f"{len(failures)} failed. The first: {failures[0]}" if failures else "",
        }
