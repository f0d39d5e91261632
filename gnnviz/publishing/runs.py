"""The runs behind a link. Those that lessons measure are trained only once."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from gnnviz import link
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.lessons.measures import linked_task, trained
from gnnviz.loading.sources import content
from gnnviz.publishing.sources import Source
from gnnviz.session.comparison import equal_terms, rivals
from gnnviz.session.runs import MOST_PINS
from gnnviz.training import run_file
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run


def task_of(source: Source) -> Task:
    return run_of(source).task if source.run else linked_task(source.data, source.link.graph)


def run_of(source: Source, untrained: bool = False) -> Run:
    if source.run:
        return _opened(source.run, source.run.stat().st_mtime_ns)
    given, task = source.link, task_of(source)
    experiment = Experiment.from_link(source.data, link.FIRST_MODEL, given.settings, task.recipe)[0]
    return trained(experiment, task, 0 if untrained else given.options.get("pause"))


def epoch_of(source: Source, run: Run) -> int:
    """The link's, or the nearest that was kept."""
    return run.snapshots.nearest(int(source.link.options.get("epoch", run.shown_epoch)))[0]


def compared_with(source: Source) -> list[Source]:
    """As on the Compare page: the pinned runs and the link's own, or else it and a rival."""
    given = source.link
    entries = link.entries_in(str(given.options.get("pins", "none")), "pins", MOST_PINS)
    shared = {"data": given.data or "", "graph": given.graph}
    pins = [Source("train", tuple(sorted((shared | entry).items()))) for entry in entries]
    for pin in pins:
        pin.check()
    own = run_of(source).experiment
    pins = [pin for pin in pins if run_of(pin).experiment != own]
    if pins or source.run:
        return [*pins, source]
    terms = {key: str(value) for key, value in equal_terms(own, "epochs" in given.settings).items()}
    for name in rivals(own.model):
        rival = Source("train", tuple(sorted((shared | terms | {"model": name}).items())))
        with suppress(GnnvizError):
            rival.check()
            run_of(rival)
            return [source, rival]
    return [source]


@lru_cache(maxsize=2)
def _opened(file: Path, changed: int) -> Run:
    return run_file.opened(content(file)).resumed()
