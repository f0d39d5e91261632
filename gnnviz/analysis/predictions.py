"""Where a network is right and wrong, and where two networks differ."""

from dataclasses import dataclass

import numpy as np

from gnnviz.analysis.network import Network
from gnnviz.datasets.task import UNLABELLED
from gnnviz.errors import GnnvizError

_FAR = 0.25  # of the true values' standard deviation, from which two numbers disagree


def confusion(network: Network, items: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """[true, predicted]: counts of these items, among these classes."""
    true = network.task.targets[items, None] == classes
    guessed = network.predictions[items, None] == classes
    return true.T.astype(int) @ guessed


def worst_first(network: Network, items: np.ndarray) -> np.ndarray:
    return items[np.argsort(-network.errors[items], kind="stable")]


@dataclass(frozen=True, eq=False)
class Disagreement:
    predictions: np.ndarray  # [2, items]
    verdicts: np.ndarray  # [items]: an index into `kinds`, or UNLABELLED where they agree
    kinds: tuple[str, ...]


def disagreement(first: Network, second: Network) -> Disagreement:
    task, other = first.task, second.task
    if task.links or other.links:
        raise GnnvizError("Disagreement compares labels, not links. Compare these runs on Curves.")
    same = task.level == other.level and np.array_equal(task.targets, other.targets)
    if not same or (task.level != "graph" and task.graph.fingerprint != other.graph.fingerprint):
        raise GnnvizError("These two runs are on different data. Pin two on the same.")
    guesses = np.array([first.predictions, second.predictions])
    if task.values is None:
        differ, errors = guesses[0] != guesses[1], (guesses != task.targets).astype(float)
        kinds = ("Only A is right", "Only B is right", "Both are wrong", "No true class")
    else:
        differ = np.abs(guesses[0] - guesses[1]) > _FAR * np.nanstd(task.values)
        errors = np.abs(guesses - task.values)
        kinds = ("A is closer", "B is closer", "Equally far", "No true value")
    verdicts = np.select(
        [~differ, task.targets == UNLABELLED, errors[0] < errors[1], errors[1] < errors[0]],
        [UNLABELLED, 3, 0, 1],
        2,
    )
    return Disagreement(guesses, verdicts, kinds)
