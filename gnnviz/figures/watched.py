"""A watched run: what was logged, beside the predictions and the PCA of one epoch."""

import re
from typing import Any

import numpy as np

from gnnviz.analysis.network import Network, in_order
from gnnviz.datasets.task import UNLABELLED
from gnnviz.embedding.frames import Method
from gnnviz.figures import fields
from gnnviz.figures.embeddings import Series, side_by_side
from gnnviz.figures.payload import Payload
from gnnviz.figures.predictions import PART_NAMES, predicted
from gnnviz.figures.scene import of_points, scene_of
from gnnviz.figures.tabs import Tab
from gnnviz.figures.training import charted_epochs
from gnnviz.training.logged import LOGGED, LoggedRun

TAB = Tab(
    "progress",
    "Progress",
    "What the model predicts, its last hidden layer in two dimensions, and its curves.",
)
_MOST_SCORED = 40
_NORMS = {"weight_norm": "weights", "gradient_norm": "gradient"}
_STROKES = ("training", "validation", "test")
_NOT_FINITE = "The outputs are infinite or not a number, so the model predicts nothing."
_PARTS = {"train": "training", "val": "validation", "valid": "validation", "test": "test"}


def progress(
    run: LoggedRun, network: Network, training: bool = False, previous: np.ndarray | None = None
) -> Payload:
    """While it is `training`, no epoch but this one is scored, since each takes a forward pass.

    The PCA is turned to match the `previous` one's points, so that it does not flip.
    """
    task, scene, kept = run.task, scene_of(run.task), sorted(run.snapshots.by_epoch)
    run.score([network.epoch] if training else [*kept[:: len(kept) // _MOST_SCORED + 1], kept[-1]])
    history = run.history
    curves = _by_name(history)
    logged, measured = _logged(curves), _measured(history, bool(len(task.split.validation)))
    charts = [*logged[:1], *measured, *logged[1:], *_norms(curves)]

    layer = in_order(network.layers_of(np.zeros(1, dtype=int)))[-2:][0]
    embedding = Series("", network.epoch, layer, Method()).embedding(run, measured=False)
    embedding.advance(previous)
    pca = side_by_side([(task, layer.lower(), embedding)])
    picture, wrong = pca.values["pictures"][0], None
    if task.values is None:
        mistakes = (task.targets != UNLABELLED) & (network.predictions != task.targets)
        wrong = task.per_node(mistakes, False)[scene.nodes]
    else:  # on the predictions' scale, in place of ranges of values
        truth = fields.amounts("True value", of_points(task, task.values, np.nan))
        scale = {end: picture["fields"][1][end] for end in ("low", "high")}
        picture["fields"][0] = truth | scale
    guesses = np.nan_to_num(network.predictions, posinf=0, neginf=0)
    values = {
        "epoch": network.epoch,
        "horizon": len(history) - 1,
        "prediction": predicted(task, guesses[None], scene.nodes),
        "failure": "" if np.isfinite(network.outputs.numpy()).all() else _NOT_FINITE,
        "wrong": wrong,
        "pca": picture,
        "charts": charts,
    }
    data = {
        "predictions": network.predictions,
        "targets": task.targets if task.values is None else task.values,
    }
    data["points"] = pca.data[f"{layer.lower()}/points"]
    for chart in measured:
        for curve in chart["curves"]:
            data |= {"scored_epochs": curve["x"].astype(int), f"scored_{curve['key']}": curve["y"]}
    data["epochs"] = np.arange(1, len(history))
    for name, (epochs, numbers) in curves.items():
        data[name] = np.full(len(history) - 1, np.nan)
        data[name][epochs.astype(int) - 1] = numbers
    return Payload("watched", values, (scene, *pca.scenes), data)


def _by_name(history: list[dict[str, Any]]) -> dict[str, np.ndarray]:
    """For each name, the epochs at which it was logged and its values."""
    points: dict[str, list[tuple[int, float]]] = {}
    for epoch, row in enumerate(history[1:], start=1):
        for name, value in row[LOGGED].items():
            points.setdefault(name, []).append((epoch, value))
    return {name: np.array(each).T for name, each in points.items()}


def _logged(curves: dict[str, np.ndarray]) -> list[dict[str, Any]]:
    """Names that differ only in a word such as `val` share a chart."""
    groups: dict[str, list[tuple[int, str]]] = {}
    for name in (name for name in curves if name not in _NORMS):
        words = re.split("[_/ .-]", name)
        parts = [_PARTS.get(word.lower(), word.lower()) for word in words]
        rest = [word for word, part in zip(words, parts, strict=True) if part not in _STROKES]
        stroke = next((_STROKES.index(part) for part in parts if part in _STROKES), 0)
        groups.setdefault(" ".join(rest) or name, []).append((stroke, name))
    charts = []
    for title, named in groups.items():
        drawn, free = [], 0
        for usual, name in sorted(named):
            drawn.append(_curve(name, stroke := max(usual, free), curves[name]))
            free = stroke + 1
        charts.append(_chart(title, "As logged", drawn))
    return charts


def _norms(curves: dict[str, np.ndarray]) -> list[dict[str, Any]]:
    named = enumerate(_NORMS.items())
    drawn = [_curve(word, i, curves[name]) for i, (name, word) in named if name in curves]
    return [_chart("Weights and gradient", "Length", drawn) | {"log": True}] if drawn else []


def _curve(name: str, stroke: int, points: np.ndarray) -> dict[str, Any]:
    x, y = points[:, charted_epochs(points.shape[1])]
    lost = points[0, ~np.isfinite(points[1])][:1]
    # Packing would turn an infinity into the largest number, and so flatten the rest.
    y = np.where(np.isfinite(y), y, np.nan)
    return {"name": name, "stroke": stroke, "x": x, "y": y, "lost": lost.tolist()}


def _chart(title: str, label: str, curves: list[dict[str, Any]]) -> dict[str, Any]:
    lost = min((epoch for curve in curves for epoch in curve.pop("lost")), default=None)
    return {"title": title, "label": label, "curves": curves, "lost": lost}


def _measured(history: list[dict[str, Any]], validated: bool) -> list[dict[str, Any]]:
    """As on the Train page, the test curve shows only when there is no validation."""
    epochs = [epoch for epoch, row in enumerate(history) if len(row) > 1]
    if not epochs:
        return []
    first = history[epochs[0]]
    parts = [part for part in PART_NAMES if part in first and not (validated and part == "test")]
    share = "accuracy" in first[parts[0]]
    score, title = ("accuracy", "Accuracy") if share else ("mse", "Mean squared error")
    curves = []
    for part in parts:
        scores = [history[epoch][part] for epoch in epochs]
        # Outputs that are no numbers would count as predicting the first class.
        points = np.array(
            [epochs, [s[score] if np.isfinite(s["loss"]) else np.nan for s in scores]]
        )
        name = PART_NAMES[part]
        curves.append(_curve(name, _STROKES.index(name), points) | {"key": f"{part}_{score}"})
    return [_chart(title, "Measured", curves) | {"share": share}]
