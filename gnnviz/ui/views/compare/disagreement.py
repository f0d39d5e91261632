"""The nodes, edges or graphs on which two runs differ."""

from typing import Any

import numpy as np

from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.errors import GnnvizError
from gnnviz.figures import fields
from gnnviz.ui.scene import scene_of
from gnnviz.ui.state.live import LiveRun
from gnnviz.ui.views.gallery import truth

MOST_LISTED = 200
_FAR = 0.25  # of the true values' standard deviation, from which two numbers disagree


def disagreement(pair: list[LiveRun], names: list[str]) -> dict[str, Any]:
    task, other = (live.run.task for live in pair)
    same = task.level == other.level and np.array_equal(task.targets, other.targets)
    if not same or (task.level != "graph" and task.graph.fingerprint != other.graph.fingerprint):
        raise GnnvizError("These two runs are on different data. Pin two on the same.")
    guesses = np.array([live.moment().predictions for live in pair])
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
    scene, items = scene_of(task), np.flatnonzero(differ)
    nodes = {"node": items, "edge": items + task.graph.node_count}.get(task.level)
    places = scene.places(task.graph.first_nodes[items] if nodes is None else nodes)
    return {
        "scene": scene,
        "names": names,
        "field": fields.classes("Verdict", task.per_node(verdicts)[None, scene.nodes], kinds)
        | {"none": "They agree"},
        "summary": f"They disagree on {len(items):,} of {len(differ):,} {task.level}s",
        "counts": [
            (kind, count) for i, kind in enumerate(kinds) if (count := (verdicts == i).sum())
        ],
        "unlisted": max(0, len(items) - MOST_LISTED),
        "rows": [
            {
                "message": {"graph": item} if nodes is None else {"node": nodes[row]},
                "place": places[row],
                "verdict": verdicts[item],
                "cells": [
                    task.item_name(item),
                    task.part_names[item],
                    truth(task, item),
                    *(_said(task, guess) for guess in guesses[:, item]),
                ],
            }
            for row, item in enumerate(items[:MOST_LISTED].tolist())
        ],
    }


def _said(task: Task, guess: Any) -> str:
    return task.class_names[guess] if task.values is None else f"{guess:.3g}"
