"""Predictions as colours on the nodes, and in words."""

import numpy as np
from torch import Tensor

from gnnviz.datasets.task import Task
from gnnviz.figures import fields
from gnnviz.training.objective import Objective

PART_NAMES = {"train": "training", "validation": "validation", "test": "test"}


def predicted(task: Task, frames: np.ndarray, nodes: np.ndarray | None) -> fields.Field:
    """`frames` is [frames, items]. Without `nodes`, the items themselves are what is drawn.

    Numbers go on the scale of the true ones.
    """
    drawn = frames if nodes is None else task.per_node(frames.T)[nodes].T
    if task.values is None:
        return fields.classes("Prediction", drawn)
    low, high = np.nanquantile(task.values, [0, 1])
    return fields.ranged("Prediction", drawn, low, high)


def verdict(task: Task, objective: Objective, outputs: Tensor, item: int) -> str:
    (guess,) = objective.predict(outputs[item : item + 1])
    if task.values is not None:
        return f"{guess:.3g}"
    sure = f" ({outputs[item].softmax(dim=0).max():.0%})" if objective.gives_probabilities else ""
    return task.class_names[guess] + sure
