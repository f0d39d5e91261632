"""Predictions as colours on the nodes, and in words."""

from typing import TYPE_CHECKING

import numpy as np

from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.figures import fields

if TYPE_CHECKING:  # galleries are drawn before torch is loaded
    from gnnviz.analysis.network import Network

PART_NAMES = {"train": "training", "validation": "validation", "test": "test"}


def predicted(task: Task, frames: np.ndarray, nodes: np.ndarray | None) -> fields.Field:
    """`frames` is [frames, items]. Without `nodes`, the items themselves are what is drawn.

    Numbers go on the scale of the true ones.
    """
    drawn = frames if nodes is None else task.per_node(frames.T)[nodes].T
    if task.values is None:
        return fields.classes("Prediction", drawn)
    low, high = np.nanquantile(task.values if np.isfinite(task.values).any() else frames, [0, 1])
    return fields.ranged("Prediction", drawn, low, high)


def verdict(network: "Network", item: int) -> str:
    guess = network.predictions[item]
    if network.task.values is not None:
        return f"{guess:.3g}"
    shares = network.objective.gives_probabilities
    sure = f" ({network.probabilities[item].max():.0%})" if shares else ""
    return network.task.class_titles[guess] + sure


def truth(task: Task, item: int) -> str:
    if task.targets[item] == UNLABELLED:
        return "unknown"
    if task.values is None:
        return task.class_titles[task.targets[item]]
    return f"{task.values[item]:.3g}"
