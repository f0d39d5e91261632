"""What a network gives for each item, as tables for a spreadsheet."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from gnnviz.analysis.links import held_out_pairs
from gnnviz.analysis.network import Network
from gnnviz.datasets.task import UNLABELLED
from gnnviz.storage import sheet


def predictions(network: Network) -> bytes:
    if network.task.links:
        return _of_pairs(network)
    task, guesses = network.task, network.predictions
    if task.values is not None:
        return _of_items(network, {"predicted": guesses})
    columns: dict[str, Any] = {"predicted": [task.class_names[guess] for guess in guesses]}
    if network.objective.gives_probabilities:
        columns["confidence"] = network.probabilities.max(axis=1)
    return _of_items(network, columns)


def activations(network: Network) -> bytes:
    task = network.task
    first = task.graph.node_count if task.level == "edge" else 0
    columns = {
        f"{layer} unit {unit}".lower(): column
        for layer, rows in network.layers.items()
        for unit, column in enumerate(rows[first:].T, 1)
    }
    return _of_items(network, columns)


def coordinates(names: Sequence[str], frames: Iterable[tuple[str, np.ndarray]]) -> bytes:
    rows = (
        (label, name, *point)
        for label, points in frames
        for name, point in zip(names, points, strict=True)
    )
    return sheet.written([("frame", "name", "x", "y"), *rows])


def _of_pairs(network: Network) -> bytes:
    columns = held_out_pairs(network)
    ends = (map(network.task.graph.name, end) for end in columns.pop("pair").T.tolist())
    rows = zip(*ends, *(column.tolist() for column in columns.values()), strict=True)
    heads = ("node", "other node", *columns, "epoch")
    return sheet.written([heads, *((*row, network.epoch) for row in rows)])


def _of_items(network: Network, columns: Mapping[str, Any]) -> bytes:
    task = network.task
    items = range(len(task.targets))
    columns = {**columns, "epoch": [network.epoch] * len(items)}
    known = task.class_names.__getitem__
    truth = map(known, task.targets.clip(min=0)) if task.values is None else task.values
    true = ("" if t == UNLABELLED else cell for t, cell in zip(task.targets, truth, strict=True))
    rows = zip(map(task.item_name, items), task.part_names, true, *columns.values(), strict=True)
    return sheet.written([(task.level, "split", "true", *columns), *rows])
