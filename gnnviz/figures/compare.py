"""Runs side by side: their curves, where they disagree, and a sweep's chart."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gnnviz.analysis import predictions
from gnnviz.analysis.links import HELD_OUT, baseline
from gnnviz.analysis.network import Network
from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.errors import GnnvizError
from gnnviz.figures import fields
from gnnviz.figures.links import BASELINE
from gnnviz.figures.payload import Payload
from gnnviz.figures.predictions import truth
from gnnviz.figures.scene import scene_of
from gnnviz.figures.training import caveat, charted_epochs, shown_scores
from gnnviz.params import short
from gnnviz.sweeps.plan import Row, Trial, main_score, spreads
from gnnviz.training.experiment import MODEL_PREFIX
from gnnviz.training.run import Run

MOST_LISTED = 200


def curves(runs: Sequence[Run], epochs: Sequence[int], names: Sequence[str]) -> Payload:
    """Each run's scores are those of its one of `epochs`."""
    each = zip(runs, epochs, names, strict=True)
    drawn = [
        _curves(run, e) | {"name": name + caveat(run.task) * bool(run.task.links)}
        for run, e, name in each
    ]
    return Payload("curves", {"runs": drawn, "baselines": _baselines(runs, names)})


def _baselines(runs: Sequence[Run], names: Sequence[str]) -> list[dict[str, Any]]:
    """Adamic–Adar, once for each graph that the runs which predict links see."""
    seen = {
        (run.task.graph.fingerprint, run.experiment.seed): (run.task, name)
        for run, name in zip(runs, names, strict=True)
        if run.task.links
    }
    return [
        {
            "name": BASELINE + f", on the edges of {name}" * (len(seen) > 1),
            "shown": {part: baseline(task, part).scores["auc"] for part in HELD_OUT},
        }
        for task, name in seen.values()
    ]


def disagreement(first: Network, second: Network, names: Sequence[str]) -> Payload:
    found, task = predictions.disagreement(first, second), first.task
    verdicts, kinds = found.verdicts, found.kinds
    scene, items = scene_of(task), np.flatnonzero(verdicts != UNLABELLED)
    nodes = {"node": items, "edge": items + task.graph.node_count}.get(task.level)
    places = scene.places(task.graph.first_nodes[items] if nodes is None else nodes)
    values = {
        "names": names,
        "field": fields.classes("Verdict", task.per_node(verdicts)[None, scene.nodes], kinds)
        | {"none": "They agree"},
        "summary": f"They disagree on {len(items):,} of {len(verdicts):,} {task.level}s",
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
                    short(task.item_name(item), 90),
                    task.part_names[item],
                    truth(task, item),
                    *(_said(task, guess) for guess in found.predictions[:, item]),
                ],
            }
            for row, item in enumerate(items[:MOST_LISTED].tolist())
        ],
    }
    return Payload("disagreement", values, (scene,))


def sweep(trials: Sequence[Trial], rows: list[Row], stopped: bool, subject: str) -> Payload:
    """`rows` are of the trials that have ended."""
    of_links = trials[0].experiment.training.task == "links"
    score = "auc" if of_links else main_score(name for row in rows for name in row)
    parts = {part: spreads(rows, f"{part}_{score}") for part in ("validation", "test", "train")}
    titles = {trial.experiment.model.name: trial.experiment.model.title for trial in trials}
    values = list(dict.fromkeys(trial.value for trial in trials))
    values = values if isinstance(values[0], str) else sorted(values)
    failures = [row["error"] for row in rows if row["error"]]
    state = "Stopped after " if stopped and len(rows) < len(trials) else ""
    chart = {
        "setting": setting_title(trials[0].setting).capitalize(),
        "values": values,
        "models": list(titles.values()),
        "score": score,
        "parts": {
            part: [[found.get((model, str(value))) for value in values] for model in titles]
            for part, found in parts.items()
            if found
        },
        "subject": subject,
        "status": f"{state}{len(rows)} of {len(trials)} runs",
        "failure": f"{len(failures)} failed. The first: {failures[0]}" if failures else "",
    }
    return Payload("sweep", chart)


def setting_title(key: str) -> str:
    return key.removeprefix(MODEL_PREFIX).replace("_", " ")


def _curves(run: Run, epoch: int) -> dict[str, Any]:
    history = run.history
    # A watched run has scores at only some epochs.
    scored = np.flatnonzero(["train" in row for row in history])
    if not len(scored):
        raise GnnvizError(f"{run.experiment.model.title} has no scores to compare.")
    epochs, first = scored[charted_epochs(len(scored))], history[scored[0]]
    score = main_score(first["train"])
    # As on the Train page, the test curve shows only when there is no other.
    watched = next(part for part in ("validation", "test", "train") if part in first)
    shown = shown_scores(run, epoch)
    return {
        "epochs": epochs,
        "score": score,
        "watched": watched,
        "losses": {
            p: np.array([history[e][p]["loss"] for e in epochs]) for p in ("train", watched)
        },
        "scores": np.array([history[e][watched][score] for e in epochs]),
        "shown": {part: scores[score] for part, scores in shown.items()},
        "withheld": shown.keys() != run.scores(epoch).keys(),
        "epoch": epoch,
        "trained": run.epoch,
        "seconds": run.train_seconds,
        "parameters": run.parameters,
        "failure": run.failure,
    }


def _said(task: Task, guess: Any) -> str:
    return task.class_titles[guess] if task.values is None else f"{guess:.3g}"
