"""Embeddings as the browser's views take them: points, colours, measures and neighbours."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gnnviz.analysis import embeddings, exports
from gnnviz.analysis.embeddings import RAW, Embedding, Stage
from gnnviz.analysis.network import Network
from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.embedding.frames import Frame, Method
from gnnviz.embedding.quality import SAMPLE
from gnnviz.figures import fields
from gnnviz.figures.gallery import CARDS, cards
from gnnviz.figures.payload import Payload
from gnnviz.figures.predictions import PART_NAMES, predicted
from gnnviz.figures.scene import of_points, scene_of_items
from gnnviz.figures.tabs import TABS, Tab
from gnnviz.link import slug
from gnnviz.models.parts.recurrent import FixedPointSpec
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.training.run import Run


class Series(NamedTuple):
    """What one scatter plot is of. Within a run, equal series give equal embeddings."""

    over: str  # "epochs", "layers" or "iterations", or "" for a single picture
    epoch: int  # over the epochs, the last
    layer: str
    method: Method

    def embedding(self, run: Run, measured: bool = True) -> Embedding:
        items, network = scene_of_items(run.task).nodes, Network.at(run, self.epoch)
        stages: Callable[[], list[Stage]] = {
            "": lambda: [embeddings.at_epoch(network, items, self.layer)],
            "epochs": lambda: [
                embeddings.at_epoch(Network.at(run, epoch), items, self.layer)
                for epoch in embeddings.spaced_epochs(run.snapshots.by_epoch)
            ],
            "layers": lambda: embeddings.over_layers(network, items),
            "iterations": lambda: embeddings.over_iterations(network, items),
        }[self.over]
        classes = of_points(run.task, run.task.targets) if measured else None
        return Embedding(stages(), self.method, classes)


def tabs_for(spec: ModelSpec) -> dict[str, Tab]:
    iterates = isinstance(spec, FixedPointSpec)
    return {
        name: tab for name, tab in TABS["embeddings"].items() if name != "iterations" or iterates
    }


def series_of(tab: str, run: Run, epoch: int, layer: str, method: Method) -> dict[str, Series]:
    """What a tab shows, by the words for each."""
    single, name = Series("", epoch, layer, method), layer.lower()
    return {
        "picture": {f"{name}, epoch {epoch}": single},
        "epochs": {name: Series(tab, run.epoch, layer, method)},
        "layers": {f"each layer, epoch {epoch}": Series(tab, epoch, "", method)},
        "iterations": {f"the states, epoch {epoch}": Series(tab, epoch, "", method)},
        "before-and-after": {
            "raw features": Series("", 0, RAW, method),
            f"{name}, untrained": Series("", 0, layer, method),
            f"{name}, epoch {epoch}": single,
        },
    }[tab]


def chosen_layer(names: Sequence[str], wanted: str) -> str:
    """From a link's option. A model that lacks that layer shows its first."""
    return next((name for name in names if slug(name) == slug(wanted)), names[0])


def method_of(option: Callable[[str], Any]) -> Method:
    """From a link's options."""
    name = option("method")
    return Method() if name == "PCA" else Method(name, option("perplexity"), option("picture_seed"))


def linked(
    task: Task,
    subject: str,
    embedding: Embedding,
    places: Sequence[int] = (),
    chosen: int | None = None,
    pending: str = "",
) -> Payload:
    """One embedding beside the graph, with these points selected."""
    by_frame = embedding.neighbours(np.array(places)) if len(places) == 1 else []
    beside = selection(task, places, [frame[0].tolist() for frame in by_frame] or None, chosen)
    values = _scatter(task, subject, embedding, pending) | beside
    return Payload("embedding", values, (scene_of_items(task),), _data(task, embedding))


def side_by_side(shown: Sequence[tuple[Task, str, Embedding]], pending: str = "") -> Payload:
    """`pending` is said of the last."""
    notes = [*[""] * (len(shown) - 1), pending]
    pictures = [_scatter(*each, note) for each, note in zip(shown, notes, strict=True)]
    scenes = tuple(scene_of_items(task) for task, _, _ in shown)
    data = {
        f"{subject}/{name}": values
        for task, subject, embedding in shown
        for name, values in _data(task, embedding).items()
    }
    return Payload("scatters", {"pictures": pictures}, scenes, data)


def selection(
    task: Task, places: Sequence[int], near: list[list[int]] | None, chosen: int | None
) -> dict[str, Any]:
    """A single point's neighbours by frame; and for a collection, the graphs behind the points."""
    gallery = None
    if task.level == "graph":
        graphs = scene_of_items(task).nodes
        listed = [*places, *(near[-1] if near else [])]
        gallery = cards(task, graphs[listed] if listed else graphs[:CARDS]) | {"chosen": chosen}
    return {"single": places[0] if near else None, "neighbours": near, "gallery": gallery}


def coordinates(task: Task, shown: Mapping[str, Embedding]) -> bytes:
    name = task.graph_name if task.level == "graph" else task.on_nodes.graph.name
    # Pictures side by side may be of one epoch, so they go by their titles.
    frames = [
        (f"{frame.picture.method}, {subject if len(shown) > 1 else stage.label.lower()}", points)
        for subject, embedding in shown.items()
        for stage, frame in zip(embedding.stages, embedding.shown, strict=False)
        if (points := frame.picture.points) is not None
    ]
    return exports.coordinates([*map(name, scene_of_items(task).nodes.tolist())], frames)


def _scatter(task: Task, subject: str, embedding: Embedding, pending: str) -> dict[str, Any]:
    """What assets/embedding/scatter.js draws."""
    ready, total = len(embedding.ready), len(embedding.stages)
    shown = embedding.shown[: max(1, ready)]
    stages = embedding.stages[: len(shown)]
    guesses = np.array([stage.predictions for stage in stages])
    truth = of_points(task, task.targets)
    wrong = (truth != UNLABELLED) & (guesses != truth)
    count = f", frame {ready + 1} of {total}" * (total > 1)
    return {
        "subject": subject,
        "pending": pending or f"Computing {embedding.method.name}{count}…" * (ready < total),
        "points": _points(shown),
        "frames": [_facts(stage, frame) for stage, frame in zip(stages, shown, strict=True)],
        "sampled": len(truth) > SAMPLE and SAMPLE,
        "wrong": wrong if task.values is None and not task.links else None,
        "fields": _fields(task, guesses, wrong),
    }


def _data(task: Task, embedding: Embedding) -> dict[str, Any]:
    """A single picture has no axis of frames."""
    shown = embedding.shown
    stages, points = embedding.stages[: len(shown)], _points(shown)
    kept = slice(None) if len(embedding.stages) > 1 else 0
    return {
        "points": None if points is None else points[kept],
        "frames": [stage.label for stage in stages] if kept else None,
        "predictions": np.array([stage.predictions for stage in stages])[kept],
        "targets": of_points(task, task.targets)
        if task.values is None
        else of_points(task, task.values, np.nan),
        "items": scene_of_items(task).nodes,
    }


def _points(shown: Sequence[Frame]) -> np.ndarray | None:
    """All of one size, so that the axes hold still. A frame without a picture repeats another."""
    drawn = [points for frame in shown if (points := frame.picture.points) is not None]
    if not drawn:
        return None
    filled = [drawn[0]]
    for frame in shown:
        filled.append(filled[-1] if frame.picture.points is None else frame.picture.points)
    return np.array([points / (np.abs(points).max() or 1) for points in filled[1:]])


def _facts(stage: Stage, frame: Frame) -> dict[str, Any]:
    picture, measured = frame
    return {
        "label": stage.label,
        "method": picture.method,
        "note": picture.note,
        "empty": picture.points is None,
        "trust": measured and measured.trustworthiness,
        "layer": measured and measured.layer and measured.layer._asdict(),
        "picture": measured and measured.picture and measured.picture._asdict(),
    }


def _fields(task: Task, guesses: np.ndarray, wrong: np.ndarray) -> list[fields.Field]:
    truth, parts = of_points(task, task.targets), task.part_numbers.astype(int) - 1
    if task.values is None:
        verdicts = np.where(truth == UNLABELLED, UNLABELLED, wrong)
        mistakes = fields.classes("Mistake", verdicts, ("Right", "Wrong"))
    else:
        errors = np.nan_to_num(guesses - of_points(task, task.values, np.nan))
        mistakes = fields.signed("Error", errors)
    items = scene_of_items(task).nodes
    if task.level == "graph":
        size = fields.amounts("Nodes", np.bincount(task.graph.graph_of)[items])
    else:
        edges = np.full(len(task.graph.listed), np.nan)
        size = fields.amounts("Degree", np.append(task.graph.degrees, edges)[items])
    own = [
        fields.classes(f"Column {name}", of_points(task, values)[None], names)
        if names
        else fields.amounts(f"Column {name}", of_points(task, values, np.nan))
        for name, (values, names) in task.attributes.items()
    ]
    split = fields.classes(
        "Split", of_points(task, parts)[None], [*map(str.title, PART_NAMES.values())]
    )
    true = fields.classes("True class", truth[None])
    if task.links:
        return [*[true] * bool(task.class_names), size, *own]
    if (truth == UNLABELLED).all():
        return [*own, predicted(task, guesses, None), size]
    return [true, predicted(task, guesses, None), mistakes, split, size, *own]
