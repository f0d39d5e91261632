"""The MATLAB files of Scarselli's group in Siena: mutagenesis, subgraph matching and cliques."""

from dataclasses import replace
from functools import partial
from io import BytesIO
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import loadmat
from scipy.sparse.csgraph import connected_components

from gnnviz.datasets.built_in.scarselli import MATCHING_CLASSES, UNREGULARISED, standardised
from gnnviz.datasets.downloaded import download
from gnnviz.datasets.task import Dataset, Progress, Split, Task
from gnnviz.graphs.graph import Graph

_CREDIT = "Scarselli et al. (2009); files from SAILab, Siena"
_FOLDS = 10


def _read(content: bytes) -> Task:
    """A file's three parts as one collection, with a class on each supervised node."""
    (record,) = (
        v for k, v in loadmat(BytesIO(content), simplify_cells=True).items() if k[0] != "_"
    )
    parts: list[Any] = [record[f"{name}Set"] for name in ("train", "validation", "test")]
    links = sparse.block_diag([part["connMatrix"] for part in parts], format="coo")
    features = np.vstack([np.atleast_2d(part["nodeLabels"]).T for part in parts]).astype(float)
    graph = Graph.from_edges(len(features), np.column_stack(links.coords), features=features)
    graph = replace(graph, graph_of=connected_components(links)[1])
    supervised = np.concatenate([part["maskMatrix"].diagonal() for part in parts]) != 0
    positive = np.concatenate([part["targets"] for part in parts]) > 0
    part_of = np.repeat(np.arange(3), [part["nNodes"] for part in parts])
    split = Split(*(np.flatnonzero(supervised & (part_of == index)) for index in range(3)))
    return Task(graph, positive.astype(int), MATCHING_CLASSES, split)


def _patterns(folder: str, file: str, progress: Progress | None) -> Task:
    task = _read(download.fetch(folder, progress, only=[file])[file])
    features = standardised(task.graph.features, task.split.train)
    names = ("Outside the clique", "In the clique") if folder == "clique" else MATCHING_CLASSES
    return replace(task, graph=replace(task.graph, features=features), class_names=names)


def _mutagenesis(progress: Progress | None) -> Task:
    """Each fold's file lists the same molecules in another order, so they are matched up."""
    files = download.fetch("mutagenesis", progress)
    folds = [_read(files[f"multi{number}.mat"]) for number in range(1, _FOLDS + 1)]
    first = folds[0]
    places: dict[bytes, list[int]] = {}
    for index, molecule in enumerate(_molecules(first)):
        places.setdefault(molecule, []).append(index)
    splits = []
    for fold in folds:
        unused = {molecule: iter(indices) for molecule, indices in places.items()}
        order = np.array([next(unused[molecule]) for molecule in _molecules(fold)])
        parts = fold.split.parts().values()
        splits.append(Split(*(np.sort(order[fold.graph.graph_of[nodes]]) for nodes in parts)))
    graph = first.graph
    features = standardised(graph.features, np.arange(graph.node_count))
    return Task(
        replace(graph, features=features),
        first.targets[graph.first_nodes],
        ("Not mutagenic", "Mutagenic"),
        splits[0],
        level="graph",
        other_splits=tuple(splits[1:]),
    )


def _molecules(task: Task) -> list[bytes]:
    graph = task.graph
    atoms = np.column_stack([graph.features, graph.degrees, task.targets])
    return [molecule.tobytes() for molecule in np.split(atoms, graph.first_nodes[1:])]


def _pattern_set(name: str, title: str, folder: str, size: int, pattern_size: int) -> Dataset:
    hidden = f"the same {pattern_size}-node pattern"
    hidden = f"a clique of {pattern_size}" if folder == "clique" else hidden
    return Dataset(
        name,
        title,
        f"600 graphs of {size} nodes, each hiding {hidden}. Find its nodes.",
        _CREDIT,
        partial(_patterns, folder, f"{folder[:3]}_{size}_{pattern_size}_200.mat"),
        downloaded=True,
        recipe=UNREGULARISED | {"learning_rate": 0.02},
    )


DATASETS = (
    Dataset(
        "mutagenesis",
        "Mutagenesis",
        "230 molecules, in 10 folds. Predict for each whole molecule whether it causes mutations.",
        "Debnath et al. (1991), Srinivasan et al. (1994); files from SAILab, Siena",
        _mutagenesis,
        downloaded=True,
        # Choosing an epoch by 46 molecules does worse than stopping at a fixed one.
        recipe={"model.dropout": 0, "keep": "last", "epochs": 80},
    ),
    *(
        _pattern_set(f"subgraph-matching-{n}-{k}", f"Siena {k} in {n}", "subgraph-matching", n, k)
        for n, k in ((10, 5), (15, 7), (30, 15))
    ),
    _pattern_set("clique", "Clique of 5", "clique", 10, 5),
    _pattern_set("clique-15-7", "Clique of 7", "clique", 15, 7),
)
