"""Work out, ahead of a class, what a lesson would have the server train and measure."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gnnviz import atomic, datasets, link
from gnnviz.analysis import added_layers, squashing
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.figures.tabs import ADDED_LAYERS
from gnnviz.lessons import prepared, remedies
from gnnviz.lessons.measures import trained
from gnnviz.lessons.outcome import Outcome, is_recorded, outcome
from gnnviz.lessons.steps import Place, Step
from gnnviz.training import run_file
from gnnviz.training.experiment import Experiment


def prepare(step: Step) -> Outcome | None:
    """Gives the answer to its question, if that can be known beforehand.

    What is there already is left. A step that names no model is prepared for its first.
    """
    step = step.with_model("")
    places = step.before, step.after
    # No name covers a visitor's own graph, or a file of word vectors.
    if any(place.lacks_its_graph or place.get("model.vectors") for place in places):
        return None
    for place in places:
        if place.get("data") not in ("", link.OWN):
            _prepare_page(place)
    if not step.asks:
        return None
    found = prepared.outcome(step) or outcome(step)
    if not is_recorded(step):
        _keep_result(prepared.path_of("check", step), lambda: found)
    return found


def drop_other_editions() -> None:
    for other in prepared.folder().parent.glob("*"):
        if other != prepared.folder():
            shutil.rmtree(other, ignore_errors=True)


def _prepare_page(place: Place) -> None:
    given = link.Link.of(dict(place.query))
    name, option = datasets.find(given.data).name, partial(link.option, given.options)
    if (task := datasets.at_hand(name)) is None:
        raise GnnvizError(f"It needs {name}. Get that with gnnviz fetch {name} --lessons.")
    if given.view == "over-squashing":
        if (shape := option("shape")) in squashing.EXAMPLES:
            for trial in squashing.trials(option("remedy")):
                path = prepared.path_of("squashing", shape, *trial)
                _keep_result(path, partial(remedies.accuracy, shape, *trial))
    elif place.get("model"):
        experiment, _ = Experiment.from_link(name, link.FIRST_MODEL, given.settings, task.recipe)
        if place.get("study") == ADDED_LAYERS.name:
            _prepare_depths(experiment, task)
        else:
            path = prepared.path_of("gnnviz", experiment)
            _keep(path, lambda: run_file.packed(trained(experiment, task, None)))


def _prepare_depths(experiment: Experiment, task: Task) -> None:
    for network in added_layers.compared(experiment):
        for trial in added_layers.trials(network, task):
            path = prepared.path_of("depth", trial)
            _keep_result(path, partial(remedies.trained, trial, task))


def _keep_result(path: Path, work: Callable[[], object]) -> None:
    _keep(path, lambda: prepared.encoded(work()))


def _keep(path: Path, content: Callable[[], bytes]) -> None:
    if not path.exists():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise GnnvizError(f"Cannot write to the cache: {error.strerror}.") from None
        atomic.write(path, content())
