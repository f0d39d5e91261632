"""Films as the browser's views take them: points, colours, measures and neighbours."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.embedding.frames import Frame, Method
from gnnviz.embedding.quality import SAMPLE, nearest
from gnnviz.figures import fields
from gnnviz.training import exports
from gnnviz.ui.scene import scene_of_items
from gnnviz.ui.state.live import LiveRun
from gnnviz.ui.views.embedding.film import Film
from gnnviz.ui.views.embedding.shots import Shot, at_epoch
from gnnviz.ui.views.predictions import PART_NAMES, predicted

NEAREST = 8


def film_of(live: LiveRun, key: Hashable, shots: Callable[[], list[Shot]], method: Method) -> Film:
    classes = _drawn(live.run.task, live.run.task.targets)
    return live.remember((Film, key, method), lambda: Film(shots(), method, classes))


def still(live: LiveRun, epoch: int, layer: str, method: Method, training: bool = False) -> Film:
    """One picture. While the run trains it is PCA's, and is not measured."""
    if training:
        return Film([at_epoch(live.run, epoch, layer)], Method(), None)
    return film_of(live, (epoch, layer), lambda: [at_epoch(live.run, epoch, layer)], method)


def picture(task: Task, film: Film, subject: str) -> dict[str, Any]:
    """What assets/embedding/scatter.js draws. `subject` is what the picture is of."""
    shown, scene = film.shown, scene_of_items(task)
    shots = film.shots[: len(shown)]
    guesses = np.array([shot.predictions for shot in shots])
    truth = _drawn(task, task.targets)
    wrong = (truth != UNLABELLED) & (guesses != truth)
    count = f", frame {len(film.ready) + 1} of {len(film.shots)}" * (len(film.shots) > 1)
    return {
        "scene": scene,
        "subject": subject,
        "pending": "" if film.done else f"Computing {film.method.name}{count}…",
        "points": _points(shown),
        "frames": [_facts(shot, frame) for shot, frame in zip(shots, shown, strict=True)],
        "sampled": len(truth) > SAMPLE and SAMPLE,
        "wrong": wrong if task.values is None else None,
        "fields": _fields(task, guesses, wrong),
    }


def side_by_side(pictures: list[dict[str, Any]]) -> dict[str, Any]:
    return {"scenes": [picture.pop("scene") for picture in pictures], "pictures": pictures}


def neighbours(film: Film, place: int) -> list[list[int]]:
    """For each frame that is shown, the points nearest to one of them in the layer itself."""
    pairs = zip(film.shots, film.shown, strict=False)
    return [
        [] if frame.picture.points is None else nearest(shot.activations, place, NEAREST).tolist()
        for shot, frame in pairs
    ]


def coordinates(task: Task, films: Sequence[Film]) -> bytes:
    name = task.graph_name if task.level == "graph" else task.on_nodes.graph.name
    frames = [
        (f"{frame.picture.method}, {shot.label.lower()}", frame.picture.points)
        for film in films
        for shot, frame in zip(film.shots, film.shown, strict=False)
        if frame.picture.points is not None
    ]
    return exports.coordinates([*map(name, scene_of_items(task).nodes.tolist())], frames)


def _drawn(task: Task, values: np.ndarray, none: float = UNLABELLED) -> np.ndarray:
    """From a value for each item, one for each point."""
    spread = values if task.level == "graph" else task.per_node(values, none)
    return spread[scene_of_items(task).nodes]


def _points(shown: Sequence[Frame]) -> np.ndarray | None:
    """All of one size, so that the axes hold still. A frame without a picture repeats another."""
    drawn = [points for frame in shown if (points := frame.picture.points) is not None]
    if not drawn:
        return None
    filled = [drawn[0]]
    for frame in shown:
        filled.append(filled[-1] if frame.picture.points is None else frame.picture.points)
    return np.array([points / (np.abs(points).max() or 1) for points in filled[1:]])


def _facts(shot: Shot, frame: Frame) -> dict[str, Any]:
    picture, measured = frame
    return {
        "label": shot.label,
        "method": picture.method,
        "note": picture.note,
        "empty": picture.points is None,
        "trust": measured and measured.trustworthiness,
        "layer": measured and measured.layer and measured.layer._asdict(),
        "picture": measured and measured.picture and measured.picture._asdict(),
    }


def _fields(task: Task, guesses: np.ndarray, wrong: np.ndarray) -> list[fields.Field]:
    truth, parts = _drawn(task, task.targets), task.part_numbers.astype(int) - 1
    if task.values is None:
        verdicts = np.where(truth == UNLABELLED, UNLABELLED, wrong)
        mistakes = fields.classes("Mistake", verdicts, ("Right", "Wrong"))
    else:
        errors = np.nan_to_num(guesses - _drawn(task, task.values, np.nan))
        mistakes = fields.signed("Error", errors)
    items = scene_of_items(task).nodes
    if task.level == "graph":
        size = fields.amounts("Nodes", np.bincount(task.graph.graph_of)[items])
    else:
        edges = np.full(len(task.graph.listed), np.nan)
        size = fields.amounts("Degree", np.append(task.graph.degrees, edges)[items])
    own = [
        fields.classes(f"Column {name}", _drawn(task, values)[None], names)
        if names
        else fields.amounts(f"Column {name}", _drawn(task, values, np.nan))
        for name, (values, names) in task.attributes.items()
    ]
    split = fields.classes(
        "Split", _drawn(task, parts)[None], [*map(str.title, PART_NAMES.values())]
    )
    true = fields.classes("True class", truth[None])
    return [true, predicted(task, guesses, None), mistakes, split, size, *own]
