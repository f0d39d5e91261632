"""A model's own pictures, for assets/inspect/pictures.js."""

from dataclasses import asdict
from typing import Any

import numpy as np

from gnnviz.figures import fields
from gnnviz.inspection.subject import Subject
from gnnviz.models.parts.pictures import Heat, Links, OnGraph, Picture, Tree
from gnnviz.ui.scene import Scene
from gnnviz.ui.state.focus import Focus
from gnnviz.ui.views.inspect.common import surroundings
from gnnviz.ui.views.predictions import predicted


def own_pictures(subject: Subject, focus: Focus) -> dict[str, Any]:
    """The first that lies on the graph is the main picture. Without one, predictions are."""
    scene, pictures = focus.scene, subject.model.pictures(subject.graph, focus.node)
    first = next((picture for picture in pictures if isinstance(picture, OnGraph)), None)
    main: dict[str, Any] = {"title": "Predictions", "note": "", "frames": [{"label": ""}]}
    main["field"] = predicted(subject.task, subject.predictions[None], scene.nodes)
    return surroundings(subject, scene, focus.node) | {
        "main": _on_graph(first, scene) if first else main,
        "others": [drawn(picture, subject, scene) for picture in pictures if picture is not first],
    }


def drawn(picture: Picture, subject: Subject, scene: Scene) -> dict[str, Any]:
    found = asdict(picture) | {"kind": type(picture).__name__}
    if isinstance(picture, Heat | Tree) and picture.nodes is not None:
        found["labels"] = list(map(subject.label, picture.nodes))
        found["nodes"] = scene.places(picture.nodes)
    return found


def _on_graph(picture: OnGraph, scene: Scene) -> dict[str, Any]:
    blank = np.zeros(len(scene.nodes))
    values = np.array([blank if f.nodes is None else f.nodes[scene.nodes] for f in picture.frames])
    field = fields.ranged(picture.quantity, values, min(0, values.min()), values.max())
    return {
        "title": picture.title,
        "note": picture.note,
        "field": fields.reach(picture.quantity, values) if picture.scale == "reach" else field,
        "frames": [
            {"label": label, "plain": nodes is None, "links": links and _within(links, scene)}
            for label, nodes, links in picture.frames
        ],
    }


def _within(links: Links, scene: Scene) -> dict[str, np.ndarray]:
    senders, receivers = scene.places(links.senders), scene.places(links.receivers)
    kept = (senders >= 0) & (receivers >= 0)
    return {"senders": senders[kept], "receivers": receivers[kept], "sizes": links.sizes[kept]}
