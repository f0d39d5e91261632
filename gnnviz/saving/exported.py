"""Saves a task as one file that loads back whole."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy import sparse

from gnnviz.datasets.columns import WEIGHT, Columns
from gnnviz.datasets.features import are_communities
from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.errors import GnnvizError
from gnnviz.loading import Document
from gnnviz.loading.document import Column
from gnnviz.loading.formats import graphml, nodelink
from gnnviz.loading.formats.saved import (
    EDGE_CLASS,
    EDGE_LABELS,
    EDGE_SPLIT,
    GRAPH,
    Description,
    protect,
)
from gnnviz.loading.tables import savedcsv
from gnnviz.loading.values import text
from gnnviz.params import choose
from gnnviz.saving import beside

WRITERS: dict[str, Callable[[Document], bytes]] = {
    "graphml": graphml.write,
    "json": nodelink.write,
    "csv": savedcsv.write,
}


def export(task: Task, kind: str) -> tuple[str, bytes]:
    """A file name and the file's content, as "graphml", "json" or "csv"."""
    if task.vocabulary:
        raise GnnvizError("A graph file has no place for a vocabulary. Save other data.")
    kind = choose("file format", kind, WRITERS)
    return f"graph.{kind}", WRITERS[kind](_document(task, kind))


def _document(task: Task, kind: str) -> Document:
    graph = task.graph
    kept, places = (task.columns or Columns((), {}, np.zeros((0, 2), int), {})).on(graph)
    columns: dict[str, Column] = {}
    ids = [str(node) for node in range(graph.node_count)]
    if graph.names is not None:
        columns["label"] = labels = list(map(protect, graph.names))
        ids = labels if len(set(labels)) == len(labels) else ids
    ids = list(map(protect, kept.ids)) or ids
    if graph.positions is not None:
        columns["x"], columns["y"] = np.asarray(graph.positions, dtype=float).T

    classes = list(map(protect, task.class_names))
    if len(set(classes)) < len(classes):
        classes = [f"{place}: {name}" for place, name in enumerate(classes, 1)]
    answers = _answers(task, classes)
    # Written as a column, they would pass for real classes in any other program.
    if detected := task.level == "node" and are_communities(graph, task.targets, task.class_names):
        del answers["class"]
    if task.level == "graph":
        answers[GRAPH] = [protect(task.graph_name(index)) for index in range(graph.graph_count)]
        if task.other_splits:
            del answers["split"]  # folds are dealt again
        answers = {name: [own[g] for g in graph.graph_of] for name, own in answers.items()}
    if task.level != "edge":
        columns |= answers
    if task.signal is not None:
        columns["signal"] = np.asarray(task.signal, dtype=float)
    feature_type = "float32" if graph.features.dtype == np.float32 else "float64"
    columns["features"] = _feature_cells(graph.features.astype(feature_type, copy=False))

    edge_columns: dict[str, Column] = {}
    if (graph.weights != 1).any():
        edge_columns["weight"] = _weights(graph.weights[graph.listed], kept, places)
    if graph.edge_features is not None:
        edge_columns[EDGE_LABELS] = _dense_cells(graph.edge_features[graph.listed[places]])
    if task.level == "edge":
        for name, answer in ((EDGE_CLASS, "class"), (EDGE_SPLIT, "split")):
            edge_columns[name] = list(map(answers[answer].__getitem__, places.tolist()))
    joined = beside.joined({"node": columns, "edge": edge_columns}, kept, kind)
    description = Description(
        directed=bool(graph.directed),
        named=graph.names is not None,
        classes={} if detected else dict(zip(classes, task.class_names, strict=True)),
        feature_count=graph.feature_count,
        feature_type=feature_type,
        sparse_features=sparse.issparse(graph.features),
        regression=task.values is not None,
        level=task.level,
        edge_kinds=task.edge_kinds,
        detected=detected,
        kept=joined.kept,
        moved=joined.moved,
        roles=dict(kept.roles),
    )
    return Document(
        "",
        ids,
        kept.ends[:, 0],
        kept.ends[:, 1],
        joined.tables["node"],
        joined.tables["edge"],
        directed=bool(graph.directed),
        saved=description.dumps(),
    )


def _weights(weights: np.ndarray, kept: Columns, places: np.ndarray) -> np.ndarray:
    """For each row. Those of a repeated edge add up to its weight."""
    given = kept.edges.get(kept.roles.get(WEIGHT, ""))
    if given is not None and given.dtype != object:
        given = given.astype(float)
        if np.array_equal(np.bincount(places, np.nan_to_num(given, nan=1)), weights):
            return given
    shares = np.zeros(len(places))
    shares[np.unique(places, return_index=True)[1]] = weights
    return shares


def _answers(task: Task, classes: list[str]) -> dict[str, Column]:
    """Each item's class and part, if any has a class."""
    if task.level == "node" and (task.targets == UNLABELLED).all():
        return {}
    cells = [None if t == UNLABELLED else classes[t] for t in task.targets.tolist()]
    if task.values is not None:
        cells = [text(value) or None for value in task.values.tolist()]
    return {"class": cells, "split": [part or None for part in task.part_names]}


def _feature_cells(features: np.ndarray | sparse.csr_array) -> list[str | None]:
    """Dense rows as "[0.5, 2.0]", sparse ones as "3=1 17=0.5": Excel takes "3:1" for a time."""
    if isinstance(features, np.ndarray) and 3 * np.count_nonzero(features) > features.size:
        return _dense_cells(features)
    matrix = sparse.csr_array(features)
    values = (value.removesuffix(".0") for value in _spelled(matrix.data).tolist())
    entries = [f"{k}={v}" for k, v in zip(matrix.indices.tolist(), values, strict=True)]
    rows = [" ".join(entries[start:end]) or None for start, end in pairwise(matrix.indptr.tolist())]
    return rows if entries else ["0=0", *rows[1:]]  # an empty column would be dropped


def _dense_cells(rows: np.ndarray) -> list[str | None]:
    return [f"[{', '.join(row)}]" for row in _spelled(rows).tolist()]


def _spelled(values: np.ndarray) -> np.ndarray:
    """The shortest text that reads back exactly, also through a double."""
    distinct, places = np.unique(values, return_inverse=True)
    words = distinct.astype(str).astype(object)
    inexact = words.astype(float).astype(values.dtype) != distinct
    words[inexact] = distinct[inexact].astype(float).astype(str)
    return words[places].reshape(values.shape)
