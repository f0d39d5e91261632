"""A sweep that the workers run for a visitor, and its chart."""

from collections.abc import Callable
from dataclasses import dataclass

from gnnviz import link
from gnnviz.datasets import stored
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.figures import compare
from gnnviz.figures.payload import Payload
from gnnviz.link import OWN
from gnnviz.serving.jobs import Job, Size
from gnnviz.serving.limits import limits
from gnnviz.session import experiments
from gnnviz.session.data import title_of
from gnnviz.session.session import Session
from gnnviz.sweeps.plan import SEEDS, Row, Trial, plan, run_trial
from gnnviz.training.experiment import Experiment

MOST_MODELS = 6


@dataclass(frozen=True)
class Design:
    """What a sweep's form and its link say."""

    experiments: tuple[Experiment, ...]
    setting: str
    values: tuple[str, ...]
    seeds: int

    @classmethod
    def read(cls, session: Session, text: str) -> "Design":
        first, *rest = link.entries_in(text, "sweep", 1 + MOST_MODELS) or [{}]
        named = tuple(experiments.from_entry(session, entry) for entry in rest)
        if len({experiment.data for experiment in named}) != 1:
            raise GnnvizError("sweep must name at least one model, and one data set for all.")
        seeds = int(SEEDS.parse("seeds", first.get("seeds", SEEDS.default)))
        return cls(named, first.get("vary", ""), (*first.get("values", "").split(),), seeds)

    @property
    def spelled(self) -> str:
        first: link.Entry = {
            "vary": self.setting,
            "values": " ".join(self.values),
            "seeds": self.seeds,
        }
        return link.spelled([first, *map(experiments.entry_of, self.experiments)])


def sweep_shown(
    session: Session, current: Task, task_named: Callable[[str], Task]
) -> "Sweep | None":
    """The visitor's own, unless a link has brought another."""
    chosen, work = session.selection, session.workspace
    if text := chosen.asked("sweep"):
        session.linked_sweep = None
        with chosen.following():
            design = Design.read(session, text)
            task = task_named(design.experiments[0].data)
            if work.sweep is None:
                work.sweep = Sweep(session, design, task)
            elif (work.sweep.design, work.sweep.task) != (design, task):
                session.linked_sweep = Sweep(session, design, task)
    elif "sweep" not in chosen.options:
        session.linked_sweep = None
    if shown := session.linked_sweep or work.sweep:
        linkable = shown.design.experiments[0].data != OWN or shown.task is current
        chosen.tell("sweep", shown.design.spelled if linkable else None)
    return shown


def start(session: Session, design: Design, task: Task) -> None:
    work, sweep = session.workspace, Sweep(session, design, task)
    for earlier in filter(None, (work.sweep, session.linked_sweep)):
        earlier.stop(session)
    work.sweep = sweep
    session.selection.forget("sweep")


def _subject(session: Session, design: Design, task: Task) -> str:
    """The data, the seeds, and every setting that is not the default."""
    data, words = design.experiments[0].data, []
    for own in design.experiments:
        defaults = experiments.of(session, data, own.model.name, {"task": own.training.task})
        changed = [
            f"{compare.setting_title(key)} {value}"
            for key, value in own.settings().items()
            if value != defaults.settings()[key] and key not in ("seed", design.setting)
        ]
        words.append(f"{own.model.title} with {', '.join(changed) or 'default settings'}")
    title = title_of(session, data, task)
    first = design.experiments[0].seed
    seeds = f"Seeds {first} to {first + design.seeds - 1}" if design.seeds > 1 else f"Seed {first}"
    return f"On {title}: {'; '.join(words)}. {seeds}."


class Sweep:
    def __init__(self, session: Session, design: Design, task: Task) -> None:
        trials = plan(design.experiments, design.setting, design.values, design.seeds)
        if len(trials) > limits().sweep_runs:
            raise GnnvizError(
                f"That makes {len(trials):,} runs, past this server's limit of "
                f"{limits().sweep_runs}. Use fewer values or seeds, or gnnviz sweep."
            )
        self.trials, self.task, self.digest = trials, task, stored.digest(task)
        self.design, self.subject, self.stopped = design, _subject(session, design, task), False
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
        return compare.sweep(self.trials, self.rows, self.stopped, self.subject)

    def _ask(self, session: Session, trial: Trial) -> None:
        key = (trial.key(self.digest), trial.experiment.data)
        job = self._jobs[trial] = session.submit(key, run_trial, trial, self.task, size=Size.BULK)
        if job.done():
            del self._jobs[trial]
            try:
                self._rows[trial] = session.result(job)
            except GnnvizError as error:
                self._rows[trial] = trial.row(error=str(error))
