"""Sentences as a collection of trees. A word's features are one-hot, and a phrase has none."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain

import numpy as np
from scipy import sparse

from gnnviz.datasets.brackets import Parse
from gnnviz.datasets.task import UNLABELLED, Split, Task
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.trees import forest

SENTIMENTS = ("Very negative", "Negative", "Neutral", "Positive", "Very positive")
POLARITIES = ("Negative", "Positive")
RECIPE: Mapping[str, int] = {"batch": 25, "epochs": 10, "patience": 0}

Item = Sequence[Parse]  # one sentence, or a pair


def graph_of(items: Sequence[Item], vocabulary: tuple[str, ...]) -> Graph:
    """A graph for each item, with an edge from each child to its parent."""
    parses = list(chain.from_iterable(items))
    names = list(chain.from_iterable(parse.words for parse in parses))
    sizes = np.array([len(parse.words) for parse in parses])
    parents = np.fromiter(chain.from_iterable(parse.parents for parse in parses), dtype=int)
    children = np.flatnonzero(parents >= 0)
    known = _columns(vocabulary)
    found = {word: known.get(word, known.get(word.lower(), -1)) for word in set(names)}
    columns = np.fromiter(map(found.__getitem__, names), dtype=int)
    rows = np.flatnonzero(columns >= 0)
    entries = (np.ones(len(rows), dtype=np.float32), (rows, columns[rows]))
    graph = Graph.from_edges(
        len(names),
        np.column_stack([children, (parents + (sizes.cumsum() - sizes).repeat(sizes))[children]]),
        directed=True,
        features=sparse.csr_array(entries, (len(names), len(vocabulary))),
        names=names,
    )
    owners = np.arange(len(items)).repeat(list(map(len, items)))
    return replace(graph, graph_of=owners.repeat(sizes))


def phrase_targets(items: Sequence[Item], class_names: tuple[str, ...]) -> np.ndarray:
    """Each node's grade as one of these classes. With two, neutral phrases have none."""
    classes = [0, 0, UNLABELLED, 1, 1] if class_names == POLARITIES else range(5)
    grades = [label for item in items for parse in item for label in parse.labels]
    return np.array([*classes, UNLABELLED])[grades]


def text_of(item: Item) -> str:
    return " | ".join(" ".join(filter(None, parse.words)) for parse in item)


def in_order(parts: Sequence[Sequence[object]]) -> Split:
    ends = np.cumsum(list(map(len, parts)))
    return Split(*np.split(np.arange(ends[-1]), ends[:-1]))


def sentiment_task(parts: Sequence[Sequence[Parse]], class_names: tuple[str, ...]) -> Task:
    """From the training, validation and test sentences, with a grade at each node."""
    items = [[parse] for part in parts for parse in part]
    vocabulary = tuple(sorted({word.lower() for (parse,) in items for word in parse.words} - {""}))
    graph, targets = graph_of(items, vocabulary), phrase_targets(items, class_names)
    return Task(
        graph,
        targets[forest(graph).roots],
        class_names,
        in_order(parts),
        level="graph",
        graph_names=tuple(map(text_of, items)),
        vocabulary=vocabulary,
        phrase_targets=targets,
    )


@lru_cache(maxsize=8)
def _columns(vocabulary: tuple[str, ...]) -> dict[str, int]:
    exact = {word: column for column, word in enumerate(vocabulary)}
    return {word.lower(): column for word, column in exact.items()} | exact
