"""Turns a task into a drawing to edit, and a drawing into a task that every page can use."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from gnnviz.datasets import drawing_state as state
from gnnviz.datasets.carried import carried
from gnnviz.datasets.drawing_state import Drawing, Node
from gnnviz.datasets.features import (
    are_communities,
    communities,
    fallback_features,
    kind_of_features,
)
from gnnviz.datasets.stored import digest
from gnnviz.datasets.task import UNLABELLED, Split, Task, stratified_split
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph, Matrix
from gnnviz.params import counted

_PARTS = (state.TRAIN, state.VALIDATION, state.TEST)


def why_too_large(task: Task) -> str:
    """Empty if the task can be edited."""
    for count, most, noun in (
        (task.graph.node_count, state.MOST_NODES, "nodes"),
        (len(task.graph.listed), state.MOST_EDGES, "edges"),
        (len(task.class_names), state.MOST_CLASSES, "classes"),
    ):
        if count > most:
            return f"This graph has {count:,} {noun}, and the editor takes at most {most:,}."
    return ""


def lost_by_editing(task: Task) -> str:
    """What a drawing cannot hold, as sentences."""
    lost = " An edit drops the edge features." * (task.graph.edge_features is not None)
    lost += " An edit turns the numbers to predict into classes." * (task.values is not None)
    return lost + " Save still writes the file's own columns." * bool(lost and task.columns)


def drawing_of(task: Task, points: np.ndarray) -> Drawing:
    """With its nodes at `points`. Detected communities stay unpainted, to be detected anew."""
    graph, count = task.graph, task.graph.node_count
    detected = are_communities(graph, task.targets, task.class_names)
    targets = np.full(count, UNLABELLED) if detected else task.targets
    marks = np.where(targets == UNLABELLED, state.UNMARKED, state.UNUSED)
    if not detected:
        for mark, members in zip(_PARTS, task.split.parts().values(), strict=True):
            marks[members] = mark
    signal = np.zeros(count) if task.signal is None else task.signal
    names, classes = _names(task)
    nodes = [
        Node(
            name=names[node],
            x=round(float(x), 6),
            y=round(float(y), 6),
            target=int(targets[node]),
            mark=int(marks[node]),
            signal=float(signal[node]),
            origin=node,
        )
        for node, (x, y) in enumerate(points)
    ]
    columns = (graph.senders, graph.receivers, graph.weights)
    edges = zip(*(column[graph.listed].tolist() for column in columns), strict=True)
    kind = kind_of_features(graph) or state.ORIGINAL  # made anew after each edit
    return Drawing(
        nodes=nodes,
        edges=[list(edge) for edge in edges],
        directed=bool(graph.directed),
        classes=[] if detected else classes,
        features=kind,
        source=digest(task, with_columns=True) if kind == state.ORIGINAL or task.columns else "",
    )


def task_of(drawing: Drawing, source: Task | None = None) -> tuple[Task, list[str]]:
    """A checked drawing's task, and what was assumed. `source` is the task that it began as."""
    nodes, notes = drawing["nodes"], list[str]()
    if not nodes:
        raise GnnvizError("The drawing is empty. Add a node.")
    edges = np.array(drawing["edges"], dtype=float).reshape(-1, 3)
    graph = Graph.from_edges(
        len(nodes),
        edges[:, :2],
        weights=edges[:, 2],
        directed=drawing["directed"],
        names=[node["name"] for node in nodes],
        positions=np.array([(node["x"], node["y"]) for node in nodes], dtype=float),
    )
    origins = np.array([node["origin"] for node in nodes])
    if source and origins.max() >= source.graph.node_count:
        raise GnnvizError("A node's origin is not a node of the graph that the drawing began as.")
    graph = replace(graph, features=_features(drawing, graph, source, origins, notes))
    targets = np.array([node["target"] for node in nodes])
    if (targets == UNLABELLED).all():
        targets, class_names = communities(graph)
    else:
        # Unused classes before the last stay, so that each keeps its colour on every page.
        class_names = tuple(drawing["classes"][: targets.max() + 1])
    split = _split(targets, np.array([node["mark"] for node in nodes]), notes)
    signal = np.array([node["signal"] for node in nodes], dtype=float)
    task = Task(graph, targets, class_names, split, signal if signal.any() else None)
    if source and source.columns:
        task = carried(task, drawing, source, *_names(source))
    elif drawing["source"] and not source and drawing["features"] != state.ORIGINAL:
        notes.append("The server no longer has the file that this began as, nor its columns.")
    return task, notes


def summary(task: Task, drawing: Drawing) -> str:
    """What training will use, in a sentence or two."""
    classes = len(np.unique(task.targets[task.targets != UNLABELLED]))
    if any(node["target"] != UNLABELLED for node in drawing["nodes"]):
        learned = f"{classes:,} {'class' if classes == 1 else 'classes'}"
    else:
        noun = "community" if classes == 1 else "communities"
        learned = f"{classes} detected {noun} (no class is painted)"
    train, validation, test = map(len, task.split.parts().values())
    return (
        f"Training uses {learned}, {counted(task.graph.feature_count, 'feature')}, and "
        f"{train:,} training, {validation:,} validation and {test:,} test nodes."
        + " With one class there is nothing to learn yet."
        * (classes == 1)
    )


def _names(task: Task) -> tuple[list[str], list[str]]:
    """The names of its nodes and of its classes, as the editor was given them."""
    names = [task.graph.name(node) for node in range(task.graph.node_count)]
    return _distinct(names), _distinct(task.class_names)


def _features(
    drawing: Drawing, graph: Graph, source: Task | None, origins: np.ndarray, notes: list[str]
) -> Matrix:
    if drawing["features"] != state.ORIGINAL:
        return fallback_features(graph, drawing["features"])
    if source is None:
        notes.append("The server no longer has the original features, so they are one-hot.")
        return fallback_features(graph, "one-hot")
    original = source.graph.features
    kept = np.flatnonzero(origins != state.NEW)
    if new := len(origins) - len(kept):
        notes.append(f"The features of {counted(new, 'new node')} are zeros.")
    entries = (np.ones(len(kept), dtype=original.dtype), (kept, origins[kept]))
    return sparse.csr_array(entries, shape=(len(origins), original.shape[0])) @ original


def _split(targets: np.ndarray, marks: np.ndarray, notes: list[str]) -> Split:
    """Marks are obeyed. Unmarked nodes with a class fill what the marks leave open."""
    labelled = targets != UNLABELLED
    if idle := int((~labelled & np.isin(marks, _PARTS)).sum()):
        notes.append(f"Marks on {counted(idle, 'node')} without a class are ignored.")
    marks = np.where(labelled, marks, state.UNUSED)
    if not np.isin(marks, (state.UNMARKED, state.TRAIN)).any():
        notes.append("The marks leave no node to train on, so they are ignored.")
        marks[labelled] = state.UNMARKED
    unmarked = marks == state.UNMARKED
    if labelled.all() and not np.isin(marks, _PARTS).any():
        return stratified_split(np.where(unmarked, targets, UNLABELLED), 0.6, 0.2)
    marks[unmarked] = state.TEST if (marks == state.TRAIN).any() else state.TRAIN
    return Split(*(np.flatnonzero(marks == part) for part in _PARTS))


def _distinct(names: Sequence[str]) -> list[str]:
    """Names that the editor accepts. One that is fine as it stands is not changed."""
    wanted = [name.encode(errors="replace").decode()[: state.LONGEST_NAME] for name in names]
    wanted = [name if name.strip() else "Unnamed" for name in wanted]
    taken, given = set(wanted), dict[str, None]()
    for name in wanted:
        chosen, copy = name, 1
        while chosen in (given if copy == 1 else taken):
            copy += 1
            chosen = f"{name[: state.LONGEST_NAME - 10]} ({copy})"
        taken.add(chosen)
        given[chosen] = None
    return list(given)
