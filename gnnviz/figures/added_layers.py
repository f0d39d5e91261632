"""Networks of several depths side by side, for assets/views/added-layers.js."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gnnviz.analysis.added_layers import Trained, remedy_of, score_name
from gnnviz.datasets.task import Task
from gnnviz.figures.payload import Payload
from gnnviz.figures.tabs import ADDED_LAYERS, Tab
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.training.experiment import Experiment

_MEASURES = ("train", "test", "rank", "own", "signal")
_WORDS = {"over-smoothed": "is over-smoothed", "failed": "fails to train"}

# For each network that is compared, its trials, of which some may still be under way.
Results = Sequence[Mapping[Experiment, Trained | None]]


def tab_for(spec: ModelSpec) -> Tab:
    """With the equation of the remedy, or else of the plain layer."""
    if remedy_of(spec) == "residual":
        return ADDED_LAYERS
    return ADDED_LAYERS._replace(equation=spec.formula, symbols=spec.symbols)


def by_depth(results: Results, task: Task) -> Payload:
    networks = [_network(each, task) for each in results]
    first = next(iter(results[0]))
    values = {
        "networks": networks,
        "score": score_name(first, task),
        "classNames": task.class_titles,
        "epochs": first.training.epochs,
        "waiting": sum(one is None for each in results for one in each.values()),
    }
    keys = ("layers", "outcomes", *_MEASURES)
    return Payload(
        "added-layers",
        values,
        data={f"{each['name']}/{key}": each[key] for each in networks for key in keys},
    )


def _network(trials: Mapping[Experiment, Trained | None], task: Task) -> dict[str, Any]:
    """Its tables are lists [depths][seeds], since a signal may be too small for 32 bits."""
    by_layers: dict[int, list[Trained | None]] = {}
    for experiment, one in trials.items():
        by_layers.setdefault(int(experiment.model.values()["layers"]), []).append(one)
    rows, spec = by_layers.values(), next(iter(trials)).model
    name = spec.title + " with residuals" * (remedy_of(spec) == "residual")
    outcomes = [[one.outcome if one else "" for one in row] for row in rows]
    return {
        "name": name,
        "layers": list(by_layers),
        "outcomes": outcomes,
        "clouds": [_cloud(row, task) for row in rows],
        "sentence": _sentence(name, dict(zip(by_layers, outcomes, strict=True))),
        **{key: [[getattr(one, key, np.nan) for one in row] for row in rows] for key in _MEASURES},
    }


def _usual(outcomes: Sequence[str]) -> str:
    """That of most seeds, or of the first."""
    return Counter(outcomes).most_common(1)[0][0]


def _cloud(seeds: Sequence[Trained | None], task: Task) -> dict[str, Any] | None:
    """Of the first seed that has the usual outcome."""
    if not (done := [one for one in seeds if one]):
        return None
    usual = _usual([one.outcome for one in done])
    shown = next(one for one in done if one.outcome == usual)
    return {"outcome": usual, "points": shown.points, "classes": task.on_nodes.targets[shown.drawn]}


def _sentence(name: str, outcomes: Mapping[int, Sequence[str]]) -> str:
    if not all(map(all, outcomes.values())):
        return ""
    parts = []
    for outcome, words in _WORDS.items():
        if depths := [str(layers) for layers, row in outcomes.items() if _usual(row) == outcome]:
            listed = " and ".join(filter(None, [", ".join(depths[:-1]), depths[-1]]))
            parts.append(f"{words} at {listed} layers")
    return f"{name} {', and '.join(parts) or f'stays healthy up to {max(outcomes)} layers'}."
