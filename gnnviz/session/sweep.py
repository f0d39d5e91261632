"""A sweep that the workers run for a visitor, and its chart."""

from collections.abc import Sequence

from gnnviz.datasets.files import stored
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.figures import compare
from gnnviz.figures.payload import Payload
from gnnviz.serving.limits import limits
from gnnviz.serving.workers import Job, Size
from gnnviz.session.session import Session
from gnnviz.sweeps.plan import Row, Trial, run_trial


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

    def go_on(self, session: Session) -> list[Job[Row]]:
        """Take in what has ended, and give the jobs that have not."""
        with session.workspace.lock:
            for trial in self.trials:
                if trial not in self._rows and not self.stopped:
                    self._ask(session, trial)
            return list(self._jobs.values())

    def stop(self, session: Session) -> None:
        with session.workspace.lock:
            if self._jobs:
                session.workers.withdraw(session.visitor, *self._jobs.values())
            self.stopped, self._jobs = True, {}

    def chart(self) -> Payload:
        return compare.sweep(self.trials, self.rows, self.stopped)

    def _ask(self, session: Session, trial: Trial) -> None:
        key = (trial.key(self.digest), trial.experiment.data)
        job = self._jobs[trial] = session.submit(key, run_trial, trial, self.task, size=Size.BULK)
        if job.done():
            del self._jobs[trial]
            try:
                self._rows[trial] = session.result(job)
            except GnnvizError as error:
                self._rows[trial] = trial.row(error=str(error))
