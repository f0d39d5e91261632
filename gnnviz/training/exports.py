"""A run as tables for a spreadsheet, and as a script that repeats it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gnnviz import datasets
from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.formats import sheet
from gnnviz.training.experiment import Experiment
from gnnviz.training.moment import Moment
from gnnviz.training.run import Run

RUN_FILE = "run.gnnviz"


def flat(parts: Mapping[str, Mapping[str, float] | None]) -> dict[str, float]:
    """Scores under names such as test_accuracy."""
    return {f"{part}_{k}": v for part, scores in parts.items() for k, v in (scores or {}).items()}


def metrics(run: Run) -> bytes:
    rows = [{"epoch": epoch, **flat(parts)} for epoch, parts in enumerate(run.history[:])]
    return sheet.written([list(rows[0]), *(list(row.values()) for row in rows)])


def predictions(moment: Moment) -> bytes:
    task, guesses = moment.run.task, moment.predictions
    if task.values is not None:
        return _of_items(task, {"predicted": guesses})
    columns: dict[str, Any] = {"predicted": [task.class_names[guess] for guess in guesses]}
    if moment.run.objective.gives_probabilities:
        columns["confidence"] = moment.outputs.softmax(dim=1).amax(dim=1).numpy()
    return _of_items(task, columns)


def activations(moment: Moment) -> bytes:
    task = moment.run.task
    first = task.graph.node_count if task.level == "edge" else 0
    columns = {
        f"{layer} unit {unit}".lower(): column
        for layer, rows in moment.layers.items()
        for unit, column in enumerate(rows[first:].T, 1)
    }
    return _of_items(task, columns)


def coordinates(names: Sequence[str], frames: Iterable[tuple[str, np.ndarray]]) -> bytes:
    rows = (
        (label, name, *point)
        for label, points in frames
        for name, point in zip(names, points, strict=True)
    )
    return sheet.written([("frame", "name", "x", "y"), *rows])


def script(experiment: Experiment) -> str:
    """Only names from the registries and checked settings go in, so nothing needs escaping."""
    named = experiment.data in datasets.DATASETS
    data = f"{experiment.data!r}," if named else f"{RUN_FILE!r},  # the run file holds your graph"
    params = (f"    {name!r}: {value!r}," for name, value in experiment.model.values().items())
    settings = {"seed": experiment.seed, **experiment.training.values()}
    arguments = [data, f"{experiment.model.name!r},", "params={", *params, "},"]
    arguments += [f"{name}={value!r}," for name, value in settings.items()]
    call = "".join(f"    {line}\n" for line in arguments).replace("'", '"')
    return f"import gnnviz\n\nresult = gnnviz.train(\n{call})\nprint(result)\n"


def _of_items(task: Task, columns: Mapping[str, Any]) -> bytes:
    items = range(len(task.targets))
    known = task.class_names.__getitem__
    truth = map(known, task.targets.clip(min=0)) if task.values is None else task.values
    true = ("" if t == UNLABELLED else cell for t, cell in zip(task.targets, truth, strict=True))
    rows = zip(map(task.item_name, items), task.part_names, true, *columns.values(), strict=True)
    return sheet.written([(task.level, "split", "true", *columns), *rows])
