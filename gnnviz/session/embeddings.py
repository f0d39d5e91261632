"""A visitor's embeddings as they become ready: PCA here and now, and t-SNE from a worker."""

import time
from hashlib import blake2b
from typing import Any

import numpy as np

from gnnviz.analysis.embeddings import Embedding, layer_names
from gnnviz.analysis.network import Network
from gnnviz.analysis.runner import QUICK_NODES
from gnnviz.datasets.task import Task
from gnnviz.embedding.frames import Frame, Method, frames
from gnnviz.embedding.health import Activations
from gnnviz.figures.embeddings import Series, chosen_layer
from gnnviz.figures.gallery import CARDS
from gnnviz.figures.scene import scene_of, scene_of_items
from gnnviz.serving.workers import Job, Size
from gnnviz.session import focus
from gnnviz.session.live import LiveRun
from gnnviz.session.session import Session

_TURN_SECONDS = 0.4
_POINTS_A_JOB = 500  # a small graph's frames go several to a job


def layers_of(live: LiveRun) -> list[str]:
    return live.remember(layer_names, lambda: layer_names(Network.at(live.run, 0)))


def layer_of(session: Session, live: LiveRun) -> str:
    return chosen_layer(layers_of(live), session.selection.option("layer"))


def embedding_of(live: LiveRun, series: Series, training: bool = False) -> Embedding:
    """One that follows `training` is PCA's, and is not measured."""
    if training:
        return series._replace(method=Method()).embedding(live.run, measured=False)
    return live.remember(series, lambda: series.embedding(live.run))


def advance(session: Session, *embeddings: Embedding) -> list[Job[Any]] | None:
    """Take in what is ready. Gives None if all are done, and else the jobs to wait for."""
    waited = [job for embedding in embeddings if (job := _advance(session, embedding))]
    session.only(Embedding, *waited)
    unfinished = sum(not embedding.done for embedding in embeddings)
    return (waited if len(waited) == unfinished else []) if unfinished else None


def warm_up(session: Session, task: Task) -> None:
    """Have a worker load t-SNE while the run still trains."""
    size = _size(len(scene_of(task).nodes))
    session.submit(size, frames, [np.eye(10)], None, Method("t-SNE"), None, size=size)


def selected(session: Session, task: Task) -> list[int]:
    return session.points.get(scene_of_items(task).key, [])


def receive(session: Session, task: Task, message: Any) -> None:
    """The first selected point is also the focus, on which the Inspect page opens."""
    focus.receive(session, task, message)
    match message:
        case {"places": list(places)}:
            scene = scene_of_items(task)
            known = range(len(scene.nodes))
            kept = [place for place in places[:CARDS] if isinstance(place, int) and place in known]
            session.points[scene.key] = kept
            if kept:
                kind = "graph" if task.level == "graph" else "node"
                focus.receive(session, task, {kind: int(scene.nodes[kept[0]])})


def _advance(session: Session, embedding: Embedding) -> Job[list[Frame]] | None:
    method, classes = embedding.method, embedding.classes
    deadline = time.monotonic() + _TURN_SECONDS
    while (ready := len(embedding.ready)) < len(embedding.stages) and time.monotonic() < deadline:
        if method.name == "PCA":
            embedding.advance()
            continue
        waiting, start = embedding.stages[ready:], embedding.start_after(ready)
        count = waiting[0].activations.shape[0]
        several = max(1, min(4, _POINTS_A_JOB // count)) if ready else 1
        layers = [stage.activations for stage in waiting[:several]]
        key = (method, *map(_digest, [*layers, start, classes]))
        job = session.submit(key, frames, layers, start, method, classes, size=_size(count))
        if not job.done():
            return job
        embedding.add(ready, session.result(job))
    return None


def _size(points: int) -> Size:
    return Size.QUICK if points <= QUICK_NODES else Size.LONG


def _digest(values: Activations | None) -> Any:
    if values is None:
        return None
    parts = (
        [values] if isinstance(values, np.ndarray) else [values.data, values.indices, values.indptr]
    )
    return values.shape, *(blake2b(part.tobytes(), digest_size=16).digest() for part in parts)
