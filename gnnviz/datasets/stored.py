"""A task in a parcel, bit for bit. What is read back is checked, since anyone may have sent it."""

from dataclasses import replace
from hashlib import blake2b
from typing import cast, get_args

import numpy as np
from scipy import sparse

from gnnviz.datasets import stored_columns
from gnnviz.datasets.task import UNLABELLED, Attribute, Level, Split, Task
from gnnviz.graphs.graph import Graph, Matrix
from gnnviz.storage import limits
from gnnviz.storage.parcel import Parcel

_PARTS = ("train", "validation", "test")


def digest(task: Task, with_columns: bool = False) -> str:
    """Equal for tasks that are equal. A file's further columns count only if asked."""
    store(task if with_columns else replace(task, columns=None), parcel := Parcel())
    hashed = blake2b(digest_size=12)
    for name, value in parcel.entries.items():
        hashed.update(name.encode())
        if isinstance(value, np.ndarray) and value.dtype.kind == "i":
            value = value.astype(np.int64)
        hashed.update(value.tobytes() if isinstance(value, np.ndarray) else ascii(value).encode())
    return hashed.hexdigest()


def store(task: Task, parcel: Parcel) -> None:
    _store_graph(task.graph, parcel.part("graph"))
    splits = (task.split, *task.other_splits)
    parcel.put(
        {
            "level": task.level,
            "targets": task.targets,
            "classes": list(task.class_names),
            "values": task.values,
            "signal": task.signal,
            "folds": len(splits),
            "graph_names": task.graph_names and list(task.graph_names),
            "edge_kinds": list(task.edge_kinds),
            "vocabulary": list(task.vocabulary),
            "phrase_targets": task.phrase_targets,
            "paired": task.paired,
            "parses": list(task.parses),
            "vectors": list(task.vectors),
            "attributes": list(task.attributes),
        }
    )
    for fold, split in enumerate(splits, 1):
        parcel.part(f"fold {fold}").put({k: v.astype(int) for k, v in split.parts().items()})
    for name, other in task.parses.items():
        store(other, parcel.part(f"parse {name}"))
    parcel.part("vectors").put(task.vectors)
    for place, (values, names) in enumerate(task.attributes.values()):
        parcel.part(f"attribute {place}").put({"values": values, "names": list(names)})
    if task.columns:
        stored_columns.store(task.columns, task.graph, parcel.part("columns"))


def restore(parcel: Parcel, nested: bool = False) -> Task:
    graph, level = _graph(parcel.part("graph")), parcel.get("level", str)
    parcel.require(level in get_args(Level) and (level != "graph" or len(graph.graph_of)), "level")
    nodes, classes = graph.node_count, parcel.texts("classes")
    items = {"node": nodes, "edge": len(graph.listed), "graph": graph.graph_count}[level]
    parcel.require(len(classes) <= nodes + items + 1000, "classes")
    targets = parcel.indices("targets", len(classes), items, low=UNLABELLED)
    values = parcel.floats("values", items, gaps=True) if "values" in parcel else None
    known = (targets != UNLABELLED) & (values is None or np.isfinite(values))
    parcel.require(1 <= (folds := parcel.get("folds", int)) <= limits.MOST_FOLDS, "folds")
    split, *others = (_split(parcel.part(f"fold {fold + 1}"), known) for fold in range(folds))

    words, kinds, parses = map(parcel.texts, ("vocabulary", "edge_kinds", "parses"))
    worded = level == "graph" and graph.names and sparse.issparse(graph.features)
    parcel.require(not words or (worded and len(words) == graph.feature_count), "vocabulary")
    labels = graph.edge_features
    parcel.require(not kinds or labels is None or len(kinds) == labels.shape[1], "edge_kinds")
    parcel.require(len(parses) <= (not nested), "parses")
    paired, phrases = parcel.get("paired", bool), None
    parcel.require(not paired or (words and values is not None), "paired")
    if "phrase_targets" in parcel:
        phrases = parcel.indices("phrase_targets", len(classes), nodes, low=UNLABELLED)
    return Task(
        graph,
        targets,
        classes,
        split,
        signal=parcel.floats("signal", nodes) if "signal" in parcel else None,
        values=values,
        level=cast(Level, level),
        other_splits=tuple(others),
        graph_names=parcel.texts("graph_names", items) if "graph_names" in parcel else None,
        edge_kinds=kinds,
        vocabulary=words,
        phrase_targets=phrases,
        paired=paired,
        parses={name: restore(parcel.part(f"parse {name}"), nested=True) for name in parses},
        vectors={
            name: parcel.part("vectors").floats(name, len(words), None)
            for name in parcel.texts("vectors")
        },
        attributes={
            name: _attribute(parcel.part(f"attribute {place}"), items)
            for place, name in enumerate(parcel.texts("attributes"))
        },
        columns=stored_columns.restore(parcel.part("columns"), graph),
    )


def _store_graph(graph: Graph, parcel: Parcel) -> None:
    once, features = graph.listed, graph.features
    parcel.put(
        {
            "directed": bool(graph.directed),
            "size": np.array(features.shape),
            "edges": np.array([graph.senders[once], graph.receivers[once]]),
            "weights": graph.weights[once] if (graph.weights != 1).any() else None,
            "names": graph.names and list(graph.names),
            "positions": None if graph.positions is None else graph.positions * 1.0,
            "edge_features": None if graph.edge_features is None else graph.edge_features[once],
            "graph_of": graph.graph_of if len(graph.graph_of) else None,
        }
    )
    if isinstance(features, np.ndarray):
        parcel.put({"features": features})
    else:
        lengths = np.diff(features.indptr)
        parcel.put({"entries": features.data, "columns": features.indices, "lengths": lengths})


def _graph(parcel: Parcel) -> Graph:
    most = limits.LIMITS["nodes"] + 1
    nodes, width = parcel.indices("size", most, 2, low=1).tolist()
    pairs = parcel.indices("edges", nodes, 2, None).T
    limits.check("edges", edges := len(pairs))
    labels = parcel.floats("edge_features", edges, None) if "edge_features" in parcel else None
    graph = Graph.from_edges(
        nodes,
        pairs,
        weights=parcel.floats("weights", edges) if "weights" in parcel else None,
        directed=parcel.get("directed", bool),
        features=_features(parcel, nodes, width),
        names=parcel.texts("names", nodes) if "names" in parcel else None,
        positions=parcel.floats("positions", nodes, 2) * 1.0 if "positions" in parcel else None,
        edge_features=labels,
    )
    if labels is not None and graph.edge_features is not None:
        graph = replace(graph, edge_features=graph.edge_features.astype(labels.dtype))
    if "graph_of" not in parcel:
        return graph
    owners = parcel.indices("graph_of", nodes, nodes)
    in_order = not owners[0] and np.isin(np.diff(owners), (0, 1)).all()
    parcel.require(in_order and not np.diff(owners[pairs]).any(), "graph_of")
    return replace(graph, graph_of=owners)


def _features(parcel: Parcel, nodes: int, width: int) -> Matrix:
    if "features" in parcel:
        return parcel.floats("features", nodes, width)
    lengths = parcel.indices("lengths", width + 1, nodes)
    count, starts = int(lengths.sum()), np.append(0, lengths.cumsum())
    entries, columns = parcel.floats("entries", count), parcel.indices("columns", width, count)
    return sparse.csr_array((entries, columns.astype(np.int32), starts), shape=(nodes, width))


def _split(parcel: Parcel, known: np.ndarray) -> Split:
    parts = {name: parcel.indices(name, len(known), None) for name in _PARTS}
    for name, items in parts.items():
        parcel.require(len(items) <= len(known) and known[items].all(), name)
    return Split(**parts)


def _attribute(parcel: Parcel, items: int) -> Attribute:
    if names := parcel.texts("names"):
        return Attribute(parcel.indices("values", len(names), items, low=UNLABELLED), names)
    return Attribute(parcel.floats("values", items, gaps=True))
