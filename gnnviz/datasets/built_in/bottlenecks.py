"""Tasks in which much must pass through little: barbells, and Alon and Yahav's trees.

Each is many copies of one graph, of which only the first node has a class.
"""

from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np

from gnnviz.datasets.task import UNLABELLED, Dataset, Task, stratified_split
from gnnviz.graphs.graph import Graph

VALUES = ("Value A", "Value B", "Value C", "Value D")
SIZE = 8  # nodes in a bell, or leaves of a tree
_COPIES = 500
_BAR = 2  # nodes between the bells
_NOISE = 0.3
_RECIPE = {"model.hidden": 16, "model.dropout": 0, "weight_decay": 0, "patience": 0}


def barbell(bell: int = SIZE) -> Graph:
    """Numbered from left to right."""
    count = 2 * bell + _BAR
    left = np.array(list(combinations(range(bell), 2)))
    bar = list(pairwise(range(bell - 1, bell + _BAR + 1)))
    turns = 2 * np.pi * np.arange(bell) / bell
    turns = turns[np.argsort(np.cos(turns).round(6), kind="stable")]
    ring = np.column_stack([np.cos(turns) - 2.2, np.sin(turns)])
    return Graph.from_edges(
        count,
        np.vstack([left, bar, count - 1 - left]),
        names=[str(node + 1) for node in range(count)],
        positions=np.vstack([ring, [[-0.4, 0], [0.4, 0]], ring[::-1] * [-1, 1]]),
    )


def binary_tree(leaves: int = SIZE) -> Graph:
    """Numbered from the root, level by level."""
    heap = np.arange(1, 2 * leaves)
    level = np.frexp(heap)[1] - 1
    return Graph.from_edges(
        len(heap),
        np.column_stack([heap, heap // 2])[1:] - 1,
        names=list(map(str, heap)),
        positions=np.column_stack([(heap + 0.5) / 2**level, -0.5 * level / level[-1]]),
    )


def barbell_relay(bell: int = SIZE) -> Task:
    """The far bell's nodes all hold the answer, and every node's features have noise."""
    one, random = barbell(bell), np.random.default_rng(0)
    answers = random.integers(len(VALUES), size=_COPIES)
    features = random.normal(0, _NOISE, (_COPIES, one.node_count, len(VALUES)))
    features[:, -bell:] += np.eye(len(VALUES))[answers, None]
    return _copies(one, features, answers)


def tree_lookup(leaves: int = SIZE) -> Task:
    """The columns are the key that the root asks for, a leaf's own key, and a leaf's value."""
    one, random, each = binary_tree(leaves), np.random.default_rng(0), np.arange(_COPIES)
    keys = random.permuted(np.tile(np.arange(leaves), (_COPIES, 1)), axis=1)
    values = random.integers(len(VALUES), size=keys.shape)
    asked = random.integers(leaves, size=_COPIES)
    features = np.zeros((_COPIES, one.node_count, 2 * leaves + len(VALUES)))
    features[each, 0, keys[each, asked]] = 1
    features[:, -leaves:, leaves:] = np.dstack([np.eye(leaves)[keys], np.eye(len(VALUES))[values]])
    return _copies(one, features, values[each, asked])


def _copies(one: Graph, features: np.ndarray, answers: np.ndarray) -> Task:
    size, each = one.node_count, np.arange(_COPIES)
    graph = Graph.from_edges(
        _COPIES * size,
        one.pairs + size * each[:, None, None],
        features=features.reshape(_COPIES * size, -1).astype(np.float32),
        names=[f"{copy + 1}-{node + 1}" for copy in range(_COPIES) for node in range(size)],
    )
    targets = np.full(graph.node_count, UNLABELLED)
    targets[::size] = answers
    split = stratified_split(targets, 0.7, 0.1)
    return Task(replace(graph, graph_of=each.repeat(size)), targets, VALUES, split)


def _one_barbell() -> Task:
    graph = barbell()
    targets = np.arange(graph.node_count) // (graph.node_count // 2)
    return Task(graph, targets, ("Left", "Right"), stratified_split(targets, 0.25, 0.25))


DATASETS = (
    Dataset(
        "barbell",
        "Barbell",
        f"Two groups of {SIZE} nodes, each fully joined, with one thin path between them.",
        "Generated",
        lambda _: _one_barbell(),
    ),
    Dataset(
        "barbell-relay",
        "Barbell relay",
        f"{_COPIES} barbells with noisy features. The first node of each must give the value "
        "that the far group holds.",
        "Generated",
        lambda _: barbell_relay(),
        recipe=_RECIPE | {"model.layers": _BAR + 3},
    ),
    Dataset(
        "tree-lookup",
        "Tree lookup",
        f"{_COPIES} trees. Each leaf has a key and a value. The root has a key, and must give the "
        "value of the leaf with that key.",
        "Generated after Alon and Yahav (2021)",
        lambda _: tree_lookup(),
        recipe=_RECIPE | {"model.layers": SIZE.bit_length()},
    ),
)
