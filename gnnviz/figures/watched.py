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
from gnnviz.figures.scene import scene_of
from gnnviz.figures.tabs import Tab
from gnnviz.figures.training import charted_epochs
from gnnviz.training.logged import LOGGED, LoggedRun

TAB = Tab(
    "progress",
    "Progress",
    "What you logged, beside what the model predicts and how its last hidden layer sorts the data.",
)
_MOST_SCORED = 40
_MOST_CHARTS = 12
_NORMS = {"weight_norm": "Length of all weights", "gradient_norm": "Length of their gradient"}
_PARTS = {"train": "training", "val": "validation", "valid": "validation", "test": "test"}


def progress(run: LoggedRun, network: Network, training: bool = False) -> Payload:
    """While it is `training`, no epoch but this one is scored, since each takes a forward pass."""
    task, scene, kept = run.task, scene_of(run.task), sorted(run.snapshots.by_epoch)
    run.score([network.epoch] if training else [*kept[:: len(kept) // _MOST_SCORED + 1], kept[-1]])
    history = run.history[:]
    logged, measured = _logged(history), _measured(history, bool(len(task.split.validation)))
    charts = sorted([*logged, *measured], key=lambda chart: chart["title"] in _NORMS.values())

    layer = in_order(network.layers_of(np.zeros(1, dtype=int)))[-2:][0]
    embedding = Series("", network.epoch, layer, Method()).embedding(run, measured=False)
    embedding.advance()
    pca = side_by_side([(task, layer.lower(), embedding)])

    colours = [predicted(task, network.predictions[None], scene.nodes)]
    labelled, wrong = task.targets != UNLABELLED, None
    if labelled.any():
        name = "True class" if task.values is None else "True value"
        colours.append(fields.classes(name, task.per_node(task.targets)[None, scene.nodes]))
    if task.values is None:
        wrong = task.per_node(labelled & (network.predictions != task.targets), False)[scene.nodes]
    values = {
        "epoch": network.epoch,
        "horizon": max(1, len(history) - 1),
        "fields": colours,
        "wrong": wrong,
        "pca": pca.values["pictures"][0],
        "charts": charts[:_MOST_CHARTS],
    }
    data = {
        "predictions": network.predictions,
        "targets": task.targets if task.values is None else task.values,
    }
    data["points"] = pca.data[f"{layer.lower()}/points"]
    for chart in measured:
        for curve in chart["curves"]:
            data |= {"scored_epochs": curve["x"], f"scored_{curve['key']}": curve["y"]}
    rows = [row[LOGGED] for row in history[1:]]
    data["epochs"] = np.arange(1, len(history))
    for name in dict.fromkeys(name for row in rows for name in row):
        data[name] = np.array([row.get(name, np.nan) for row in rows])
    return Payload("watched", values, (scene, *pca.scenes), data)


def _logged(history: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Names that differ only in a word such as `val` share a chart."""
    by_name: dict[str, list[tuple[int, float]]] = {}
    for epoch, row in enumerate(history):
        for name, value in row[LOGGED].items():
            by_name.setdefault(name, []).append((epoch, value))
    charts: dict[str, dict[str, Any]] = {}
    for name, points in by_name.items():
        words = re.split("[_/ .-]", name)
        parts = [_PARTS.get(word.lower(), word.lower()) for word in words]
        rest = [
            word for word, part in zip(words, parts, strict=True) if part not in _PARTS.values()
        ]
        title = _NORMS.get(name) or " ".join(rest) or name
        part = next((part for part in parts if part in _PARTS.values()), None)
        x, y = np.array(points)[charted_epochs(len(points))].T
        chart = charts.setdefault(title, {"title": title, "label": "Logged", "curves": []})
        chart["curves"].append({"name": name, "part": part, "x": x, "y": y})
    return list(charts.values())


def _measured(history: list[dict[str, Any]], validated: bool) -> list[dict[str, Any]]:
    """As on the Train page, the test curve shows only when there is no validation."""
    epochs = [epoch for epoch, row in enumerate(history) if len(row) > 1]
    if not epochs:
        return []
    first = history[epochs[0]]
    parts = [part for part in PART_NAMES if part in first and not (validated and part == "test")]
    share = "accuracy" in first[parts[0]]
    score, title = ("accuracy", "Accuracy") if share else ("mse", "Mean squared error")
    curves = [
        {
            "name": PART_NAMES[part],
            "part": PART_NAMES[part],
            "key": f"{part}_{score}",
            "x": np.array(epochs),
            "y": np.array([history[epoch][part][score] for epoch in epochs]),
        }
        for part in parts
    ]
    return [{"title": title, "label": "Measured", "share": share, "curves": curves}]
