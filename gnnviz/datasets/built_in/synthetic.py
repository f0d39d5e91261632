"""Generated tasks on whole graphs and on edges, which need no download."""

from dataclasses import replace

import numpy as np

from gnnviz.datasets.built_in.generators import BlockModel
from gnnviz.datasets.task import (
    COLLECTION_RECIPE,
    Dataset,
    Progress,
    Task,
    bands,
    collection_task,
    stratified_split,
)
from gnnviz.graphs.graph import Graph

_MOLECULES = 200
_ATOMS = ("C", "N", "O")
_CARBON, _NITROGEN, _OXYGEN = range(3)


def _molecule(random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Atoms and bonds: a ring of carbons with branches, on which lie two N and three O."""
    ring, size = int(random.integers(5, 7)), int(random.integers(11, 16))
    bonds = [(atom, (atom + 1) % ring) for atom in range(ring)]
    for atom in range(ring, size):
        free = np.flatnonzero(np.bincount(np.ravel(bonds)) < 3)
        bonds.append((random.choice(free), atom))
    atoms = np.full(size, _CARBON)
    atoms[random.choice(np.arange(ring, size), 5, replace=False)] = [_NITROGEN] * 2 + [_OXYGEN] * 3
    return atoms, np.array(bonds)


def _molecules() -> tuple[Graph, np.ndarray]:
    """The collection, and each molecule's number of N–O bonds. Half have none."""
    random, found = np.random.default_rng(0), list[tuple[np.ndarray, np.ndarray, int]]()
    while len(found) < _MOLECULES:
        atoms, bonds = _molecule(random)
        count = int((np.sort(atoms[bonds], axis=1) == (_NITROGEN, _OXYGEN)).all(axis=1).sum())
        if bool(count) == len(found) % 2:
            found.append((atoms, bonds, count))
    all_atoms, all_bonds, counts = zip(*found, strict=True)
    sizes, kinds = np.array(list(map(len, all_atoms))), np.concatenate(all_atoms)
    graph = Graph.from_edges(
        len(kinds),
        np.concatenate(list(map(np.add, all_bonds, sizes.cumsum() - sizes))),
        features=np.eye(len(_ATOMS), dtype=np.float32)[kinds],
        names=[_ATOMS[kind] for kind in kinds],
    )
    return replace(graph, graph_of=np.arange(_MOLECULES).repeat(sizes)), np.array(counts)


def _toy_molecules(_: Progress | None) -> Task:
    graph, counts = _molecules()
    return collection_task(graph, (counts > 0).astype(int), ("No N–O bond", "Has an N–O bond"))


def _toy_bond_count(_: Progress | None) -> Task:
    graph, counts = _molecules()
    values = counts.astype(float)
    return collection_task(graph, *bands(values), values=values)


def _bridges(_: Progress | None) -> Task:
    random, groups = np.random.default_rng(0), np.arange(3).repeat(15)
    chances = np.where(groups[:, None] == groups, 0.3, 0.035)
    pairs = np.argwhere(np.triu(random.random(chances.shape) < chances, 1))
    hints = np.eye(3)[groups] + random.normal(0, 0.25, (len(groups), 3))
    graph = Graph.from_edges(len(groups), pairs, features=hints.astype(np.float32))
    first, second = groups[graph.senders[graph.listed]], groups[graph.receivers[graph.listed]]
    targets = np.where(first == second, first, 3)
    names = ("Within A", "Within B", "Within C", "Bridge")
    return Task(graph, targets, names, stratified_split(targets, 0.5, 0.2), level="edge")


DATASETS = (
    Dataset(
        "blocks",
        "Blocks, alike",
        "Three classes, with a noisy hint of its class on each node. Neighbours are mostly alike.",
        "Generated",
        lambda _: BlockModel(homophily=0.9).generate(),
    ),
    Dataset(
        "mixed-blocks",
        "Blocks, unlike",
        "The same nodes and hints as the other blocks, but neighbours mostly differ in class.",
        "Generated",
        lambda _: BlockModel(homophily=0.15).generate(),
    ),
    Dataset(
        "toy-molecules",
        "Toy molecules",
        f"{_MOLECULES} made-up molecules, each with two N and three O. Predict whether an N is "
        "bonded to an O, which counting the atoms cannot tell.",
        "Generated",
        _toy_molecules,
        recipe=COLLECTION_RECIPE,
    ),
    Dataset(
        "toy-bond-count",
        "Toy bond count",
        "The toy molecules again. Predict a number for each: how many N–O bonds it has.",
        "Generated",
        _toy_bond_count,
        recipe=COLLECTION_RECIPE,
    ),
    Dataset(
        "bridges",
        "Bridges (edges)",
        "Three groups, with a noisy hint of its group on each node. Predict for each edge which "
        "group it lies in, or that it is a bridge between two.",
        "Generated",
        _bridges,
        recipe={"model.dropout": 0, "patience": 100},
    ),
)
