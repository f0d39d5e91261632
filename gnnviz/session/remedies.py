"""Gets the pictures of added layers and of over-squashing from the workers, piece by piece."""

from collections.abc import Hashable, Mapping
from concurrent.futures import wait
from typing import Any, TypeVar

from gnnviz.analysis import added_layers, squashing
from gnnviz.datasets.task import Task
from gnnviz.figures.added_layers import by_depth
from gnnviz.figures.focus import Focus
from gnnviz.figures.payload import Payload
from gnnviz.figures.squashing import by_distance
from gnnviz.lessons import prepared
from gnnviz.serving.jobs import Job, Size
from gnnviz.serving.transport import digest
from gnnviz.session import experiments
from gnnviz.session.pictures import by_size, drawn
from gnnviz.session.session import Session
from gnnviz.training.experiment import MODEL_PREFIX, Experiment

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")

Picture = tuple[Payload | None, list[Job[Any]]]  # of what is ready, and the jobs for the rest
_JOBS = "remedies"
_PATIENCE = 1  # seconds, for a job that takes a fraction of one once its process has started


def choose_remedy(session: Session, experiment: Experiment, remedy: str) -> None:
    """A remedy for depth is a model or one of its settings, and so follows to other pages."""
    spec = added_layers.with_remedy(experiment.model, remedy)
    keys = (*added_layers.SIZE, "residual")
    kept = {MODEL_PREFIX + key: value for key, value in spec.values().items() if key in keys}
    experiments.change(session, experiments.with_model(session, spec.name, experiment.data), kept)


def depths_picture(session: Session, experiment: Experiment, task: Task) -> Picture:
    networks = added_layers.compared(experiment)
    trials = [added_layers.trials(each, task) for each in networks]
    data = digest(task)
    known = {trial: prepared.depth_trial(trial) for each in trials for trial in each}
    jobs = {
        trial: session.submit((trial, data), added_layers.trained, trial, task, size=Size.BULK)
        for trial in known
        if known[trial] is None
    }
    session.only(_JOBS, *jobs.values())
    found, unfinished = _collected(session, jobs)
    known |= found
    return by_depth([{trial: known[trial] for trial in each} for each in trials], task), unfinished


def squashing_picture(session: Session, subject: str | Focus, remedy: str) -> Picture:
    """Of an example, by its name, or of the visitor's graph."""
    example = subject if isinstance(subject, str) else ""
    part = (
        squashing.part_of_example(subject)
        if isinstance(subject, str)
        else by_size(session, subject.task, squashing.part_around, subject.task.graph, subject.node)
    )
    key = part.graph.fingerprint, part.node, remedy
    main = session.submit(key, squashing.squashing, part, remedy, size=Size.QUICK)
    trials = squashing.trials(remedy) if example else []
    known = {trial: prepared.squashing_trial(example, *trial) for trial in trials}
    jobs = {
        trial: session.submit((example, trial), squashing.accuracy, example, *trial, size=Size.BULK)
        for trial in trials
        if known[trial] is None
    }
    session.only(_JOBS, main, *jobs.values())
    if wait([main], _PATIENCE).not_done or main.cancelled():
        return None, [main]
    scores, unfinished = _collected(session, jobs)
    found = part, session.result(main), example, known | scores
    return drawn(session, by_distance, *found), unfinished


def _collected(
    session: Session, jobs: Mapping[K, Job[T]]
) -> tuple[dict[K, T | None], list[Job[T]]]:
    done = {key: job for key, job in jobs.items() if job.done() and not job.cancelled()}
    found = {key: session.result(done[key]) if key in done else None for key in jobs}
    return found, [job for key, job in jobs.items() if key not in done]
