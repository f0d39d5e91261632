"""A run's curves and predictions, with confusion matrices or true against predicted values."""

from typing import Any

import numpy as np

from gnnviz.figures import fields
from gnnviz.training.moment import Moment
from gnnviz.ui.scene import Scene
from gnnviz.ui.views.predictions import PART_NAMES, predicted

MOST_CLASSES = 12
MOST_POINTS = 500


def progress(moment: Moment, scene: Scene) -> tuple[str, dict[str, Any]]:
    """The name of the view that suits the task, and its data."""
    if moment.run.task.values is None:
        return "training", _curves(moment, scene) | _classes(moment, scene)
    return "regression", _curves(moment, scene) | _numbers(moment, scene, moment.run.task.values)


def _curves(moment: Moment, scene: Scene) -> dict[str, Any]:
    run = moment.run
    history, split = run.history[:], run.task.split
    epochs = np.unique(np.linspace(0, len(history) - 1, MOST_POINTS).round().astype(int))
    # Whoever watches the test curve tunes on it, so it shows only when there is no other.
    watched = [part for part in history[0] if part != "test" or not len(split.validation)]
    return {
        "scene": scene,
        "items": f"{run.task.level.title()}s",
        "lossName": run.objective.loss_name,
        "epoch": moment.epoch,
        "best": run.best_epoch if run.ending and len(split.validation) else None,
        "horizon": max(1, run.epoch if run.ending else run.experiment.training.epochs),
        "epochs": epochs,
        "curves": [
            {"part": PART_NAMES[part]}
            | {score: np.array([history[e][part][score] for e in epochs]) for score in scores}
            for part, scores in history[0].items()
            if part in watched
        ],
    }


def _classes(moment: Moment, scene: Scene) -> dict[str, Any]:
    task, objective = moment.run.task, moment.run.objective
    sizes = np.bincount(task.targets[task.targets >= 0], minlength=objective.outputs)
    tabulated = np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLASSES])
    confidence = task.per_node(moment.outputs.softmax(dim=1).amax(dim=1).numpy())[scene.nodes]
    return {
        "predictions": task.per_node(moment.predictions)[scene.nodes].astype(np.int16),
        "confidence": confidence if objective.gives_probabilities else None,
        "tabulated": tabulated,
        "confusion": {
            PART_NAMES[part]: _confusion(moment, items, tabulated)
            for part, items in task.split.parts().items()
            if len(items)
        },
    }


def _confusion(moment: Moment, items: np.ndarray, classes: np.ndarray) -> np.ndarray:
    true = moment.run.task.targets[items, None] == classes
    guessed = moment.predictions[items, None] == classes
    return true.T.astype(int) @ guessed


def _numbers(moment: Moment, scene: Scene, values: np.ndarray) -> dict[str, Any]:
    task, guesses = moment.run.task, moment.predictions
    known = np.where(np.isfinite(values), values, guesses)
    prediction = predicted(task, guesses[None], scene.nodes)
    plotted = {
        PART_NAMES[part]: items[:: len(items) // (4 * MOST_POINTS) + 1]
        for part, items in reversed(task.split.parts().items())
    }
    return {
        "fields": [
            prediction,
            fields.signed("Error", task.per_node(guesses - known, 0)[None, scene.nodes]),
            fields.classes("True value", task.per_node(task.targets)[None, scene.nodes]),
        ],
        "range": [prediction["low"], prediction["high"]],
        "pairs": [
            {"part": part, "truth": values[items], "guess": guesses[items]}
            for part, items in plotted.items()
            if len(items)
        ],
    }
