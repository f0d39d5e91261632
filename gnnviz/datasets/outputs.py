"""A task made to fit a model that exists already, whose outputs cannot be chosen."""

from dataclasses import replace

import numpy as np

from gnnviz.datasets.task import UNLABELLED, Attribute, Split, Task

_TARGET = "target"
_TWO_CLASSES = "But the targets are all 0 or 1, so they are scored as two classes."


def fitted(task: Task, width: int) -> tuple[Task, str]:
    """With a note if its targets are not what `width` outputs predict. They then only colour."""
    if task.values is not None and width <= 2 and _is_yes_or_no(task.values):
        # Binary cross-entropy wants its classes as floats.
        targets = np.where(np.isnan(task.values), UNLABELLED, task.values).astype(int)
        return replace(task, targets=targets, class_names=("0", "1"), values=None), _TWO_CLASSES
    names, labelled = task.class_names, bool((task.targets != UNLABELLED).any())
    if labelled and task.values is None and all(name.isdecimal() for name in names):
        numbers = np.array([*map(int, names), UNLABELLED])
        if numbers.max() + 1 == width != len(names):  # some classes do not occur
            renamed = tuple(map(str, range(width)))
            return replace(task, targets=numbers[task.targets], class_names=renamed), ""
    fitting = (1,) if task.values is not None else (len(names), *[1] * (len(names) == 2))
    if labelled and width in fitting:
        return task, ""
    note, colours, none = "", dict(task.attributes), np.zeros(0, dtype=int)
    if labelled:
        wanted = "one number" if task.values is not None else f"{len(names)} classes"
        note = f"The model has {width} outputs and the data {wanted}, so nothing is scored."
        target = Attribute(task.targets, names) if task.values is None else Attribute(task.values)
        colours = {_TARGET: target} | colours
    outputs = ("Below 0", "Above 0") if width == 1 else tuple(f"Output {k}" for k in range(width))
    unscored = replace(
        task,
        targets=np.full(len(task.targets), UNLABELLED),
        class_names=outputs,
        values=None,
        split=Split(none, none, none),
        other_splits=(),
        attributes=colours,
    )
    return unscored, note


def with_features(task: Task, features: np.ndarray) -> Task:
    return replace(task, graph=replace(task.graph, features=features.astype(np.float32)))


def _is_yes_or_no(values: np.ndarray) -> bool:
    return np.unique(values[~np.isnan(values)]).tolist() == [0, 1]
