"""A run's curves and predictions, its mistakes, and the scores of a cross-validation."""

from typing import Any

import numpy as np

from gnnviz.analysis.network import Network
from gnnviz.analysis.predictions import confusion, worst_first
from gnnviz.datasets.task import Task
from gnnviz.figures import fields
from gnnviz.figures.gallery import Page, gallery
from gnnviz.figures.payload import Payload
from gnnviz.figures.predictions import PART_NAMES, predicted, verdict
from gnnviz.figures.scene import Scene, scene_of
from gnnviz.training.cross_validation import CrossValidation
from gnnviz.training.logged import LOGGED
from gnnviz.training.objective import Scores
from gnnviz.training.run import Run

MOST_CLASSES = 12
MOST_POINTS = 500
_SCORE_TEXTS = {
    "accuracy": "accuracy {:.1%}",
    "f1": "F1 {:.1%}",
    "auc": "AUC {:.1%}",
    "average_precision": "average precision {:.1%}",
    "relative_error": "relative error {:.1%}",
    "pearson": "Pearson {:.3f}",
}


def progress(run: Run, network: Network) -> Payload:
    """With confusion matrices or, for a regression, true against predicted values."""
    scene, charted = scene_of(run.task), curves(run, network.epoch)
    values = charted.values | {"items": f"{run.task.level.title()}s"}
    data = charted.data | {"predictions": network.predictions}
    if (truth := run.task.values) is not None:
        values |= _numbers(network, scene, truth)
        return Payload("regression", values, (scene,), data | {"targets": truth})
    values |= (classes := _classes(network, scene))
    data |= {"targets": run.task.targets, "confusion_classes": classes["tabulated"]}
    data |= {f"{part}_confusion": classes["confusion"].get(n) for part, n in PART_NAMES.items()}
    return Payload("training", values, (scene,), data)


def curves(run: Run, epoch: int) -> Payload:
    """The scores by epoch, for a view to add to."""
    history, split = run.history, run.task.scored_split
    epochs = charted_epochs(len(history))
    # Whoever watches the test curve tunes on it, so it shows only when there is no other.
    by_part = {
        part: {score: np.array([history[e][part][score] for e in epochs]) for score in scores}
        for part, scores in history[0].items()
        if part != "test" or not len(split.validation)
    }
    values = {
        "lossName": run.objective.loss_name,
        "epoch": epoch,
        "best": run.best_epoch if run.ending and len(split.validation) else None,
        "keepsLast": run.experiment.training.keep == "last",
        "horizon": max(1, run.epoch if run.ending else run.experiment.training.epochs),
        "epochs": epochs,
        "curves": [{"part": PART_NAMES[part], **scores} for part, scores in by_part.items()],
    }
    data = {"epochs": epochs} | {
        f"{part}_{score}": curve for part, own in by_part.items() for score, curve in own.items()
    }
    return Payload("training", values, data=data)


def shown_scores(run: Run, epoch: int) -> dict[str, Scores]:
    """So that nobody picks an epoch by it, the test score is given only for the one that a finished
    run keeps, unless there is no validation."""
    parts, kept = run.scores(epoch), run.ending and epoch == run.best_epoch
    withheld = "validation" in parts and not kept
    return {part: scores for part, scores in parts.items() if not (withheld and part == "test")}


def scores_at(run: Run, epoch: int, brief: bool = False) -> str:
    """Of the last part of the split that is shown. If `brief`, only the first score."""
    if not (parts := shown_scores(run, epoch)):
        loss = run.history[epoch].get(LOGGED, {}).get("loss")
        return "no scores" if loss is None else f"loss {loss:.3g}"
    part, scores = list(parts.items())[-1]
    if not np.isfinite(scores["loss"]):
        return "the outputs are not finite"
    named = [text.format(scores[key]) for key, text in _SCORE_TEXTS.items() if key in scores]
    return f"{part} {', '.join(named[:1] if brief else named)}" + caveat(run.task)


def caveat(task: Task) -> str:
    """Words to follow a score that is not what it seems."""
    leaked = bool(task.links and task.links.leaked)
    return " on detected communities" * task.on_communities + ", inflated by the leak" * leaked


def charted_epochs(count: int) -> np.ndarray:
    return np.unique(np.linspace(0, count - 1, MOST_POINTS).round().astype(int))


def mistakes(network: Network, page: Page, chosen: int | None) -> Payload:
    """The graphs of a collection that the network gets wrong, the worst first."""
    task, errors = network.task, network.errors
    parts = {PART_NAMES[part]: items for part, items in task.split.parts().items()}
    named = {"all": np.concatenate(list(parts.values())), **parts}
    lists = [(title, worst_first(network, own[errors[own] > 0])) for title, own in named.items()]
    shown, wrong = gallery(task, lists, page, chosen), lists[0][1]
    for card in shown["cards"]:
        card["name"] += f" · {PART_NAMES[task.part_names[card['graph']]]}"
        card["guess"] = verdict(network, card["graph"])
    data = {"items": wrong, "errors": errors[wrong], "predictions": network.predictions[wrong]}
    return Payload("mistakes", {"gallery": shown, "numbers": task.values is not None}, data=data)


def folds(validation: CrossValidation) -> Payload:
    done = validation.summaries[:]
    score = "accuracy" if validation.task.values is None else "mse"
    values = {
        "count": validation.task.fold_count,
        "score": score,
        "epoch": None if validation.ending else validation.epoch,
        "kept": [fold["best_epoch"] for fold in done],
        "parts": [
            {"part": title, "scores": np.array([fold[part][score] for fold in done], dtype=float)}
            for part, title in PART_NAMES.items()
        ],
    }
    return Payload("folds", values)


def _classes(network: Network, scene: Scene) -> dict[str, Any]:
    task, objective = network.task, network.objective
    sizes = np.bincount(task.targets[task.targets >= 0], minlength=objective.outputs)
    tabulated = np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLASSES])
    confidence = task.per_node(network.probabilities.max(axis=1))[scene.nodes]
    return {
        "predictions": task.per_node(network.predictions)[scene.nodes].astype(np.int16),
        "confidence": confidence if objective.gives_probabilities else None,
        "tabulated": tabulated,
        "confusion": {
            PART_NAMES[part]: confusion(network, items, tabulated)
            for part, items in task.split.parts().items()
            if len(items)
        },
    }


def _numbers(network: Network, scene: Scene, values: np.ndarray) -> dict[str, Any]:
    task, guesses = network.task, network.predictions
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
