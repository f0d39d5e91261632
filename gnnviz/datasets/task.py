"""What a model is asked to learn on a graph."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from propcache.api import cached_property

from gnnviz.datasets.columns import Columns
from gnnviz.datasets.features import AROUND, DETECTED, is_structural_for_size
from gnnviz.errors import GnnvizError
from gnnviz.graphs.collection import batch, nodes_of
from gnnviz.graphs.edge_nodes import with_edge_nodes
from gnnviz.graphs.graph import Graph
from gnnviz.params import Value, short

UNLABELLED = -1
_BANDS = 5
_FOLDS = 10
# Defaults for a collection, named as in a link. Its features are few, and each matters.
COLLECTION_RECIPE: Mapping[str, Value] = {
    "batch": 32,
    "epochs": 100,
    "patience": 30,
    "weight_decay": 0,
    "model.dropout": 0,
}
# For link prediction: Kipf and Welling's settings for graph autoencoders.
LINK_RECIPE: Mapping[str, Value] = {"weight_decay": 0, "model.hidden": 32, "model.dropout": 0}
FOR_LINKS = "links."  # begins those keys of a recipe that hold if links are predicted

Level = Literal["node", "edge", "graph"]
# Called with the bytes received so far and the bytes expected.
Progress = Callable[[int, int], None]


class Attribute(NamedTuple):
    """A column of the user's file, to colour by."""

    values: np.ndarray  # [items]: numbers with NaN for none, or indices into `names` or UNLABELLED
    names: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Split:
    """Indices of labelled items. Validation and test may be empty."""

    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray

    def parts(self) -> dict[str, np.ndarray]:
        return {"train": self.train, "validation": self.validation, "test": self.test}


@dataclass(frozen=True, eq=False)
class Links:
    """The pairs of nodes that link prediction is scored on: edges, and as many non-edges."""

    pairs: np.ndarray  # [pairs, 2]
    joined: np.ndarray  # [pairs]: whether it is an edge
    split: Split  # of the pairs
    whole: Graph  # with the held-out edges, to lay out and never to give to a model
    leaked: bool  # whether the task's graph has them too

    def edges(self, items: np.ndarray) -> np.ndarray:
        return self.pairs[items[self.joined[items]]]


@dataclass(frozen=True, eq=False)
class Task:
    """Predict a class or a number for each item: a node, a listed edge, or a graph of many."""

    sent_once = True  # to each worker

    graph: Graph
    targets: np.ndarray  # [items], an index into class_names or UNLABELLED
    class_names: tuple[str, ...]
    split: Split
    signal: np.ndarray | None = None  # [nodes], painted by the user, for filters to act on
    # [items] for regression, NaN where unknown. The classes are then its `bands`, to colour by.
    values: np.ndarray | None = None
    level: Level = "node"
    other_splits: tuple[Split, ...] = ()  # folds 2, 3, … of a cross-validation
    graph_names: tuple[str, ...] | None = None
    edge_kinds: tuple[str, ...] = ()  # what the edge features stand for, if they are one-hot
    vocabulary: tuple[str, ...] = ()  # the word of each feature, if the graphs are sentences' trees
    phrase_targets: np.ndarray | None = None  # [nodes], if every phrase has a class as well
    paired: bool = False  # whether each graph is two trees, and its value their relatedness
    parses: Mapping[str, "Task"] = field(default_factory=dict)  # the same, with other trees
    vectors: Mapping[str, np.ndarray] = field(default_factory=dict)  # for its words, by source
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    columns: Columns | None = None  # of the user's file, to be saved again
    links: Links | None = None  # if these are predicted. The targets then only give colours.

    @property
    def on_communities(self) -> bool:
        """Whether the classes were detected in the edges, and so are no ground truth."""
        names, nodes = self.class_names, self.graph.names or ()
        called = (name.startswith(AROUND) and name.removeprefix(AROUND) in nodes for name in names)
        return not self.links and (names[:1] == (f"{DETECTED} 1",) or (bool(names) and all(called)))

    @property
    def scored_split(self) -> Split:
        """Of the items or, if links are predicted, of the pairs."""
        return self.links.split if self.links else self.split

    @property
    def fold_count(self) -> int:
        return 1 + len(self.other_splits)

    def fold(self, number: int) -> "Task":
        if number > self.fold_count:
            allowed = "one split" if self.fold_count == 1 else f"folds 1 to {self.fold_count}"
            raise GnnvizError(f"This data has {allowed}, so fold cannot be {number}. Set it to 1.")
        return self if number == 1 else self._other_folds[number - 2]

    @cached_property
    def recipe(self) -> Mapping[str, Value]:
        """Defaults that suit a task of this kind."""
        if self.level == "graph":
            return COLLECTION_RECIPE
        # They say nothing of who a node is, so that training on them unlearns the links.
        return (
            {f"{FOR_LINKS}node_features": "one-hot"} if is_structural_for_size(self.graph) else {}
        )

    @cached_property
    def part_numbers(self) -> np.ndarray:
        """[items]: 1, 2 or 3 for training, validation or test, and 0 for none of them."""
        numbers = np.zeros(len(self.targets), dtype=np.uint8)
        for number, members in enumerate(self.split.parts().values(), start=1):
            numbers[np.asarray(members, dtype=int)] = number
        return numbers

    @cached_property
    def part_names(self) -> list[str]:
        """The same by name, with "" for none."""
        names = ("", *self.split.parts())
        return [names[number] for number in self.part_numbers.tolist()]

    @cached_property
    def class_titles(self) -> tuple[str, ...]:
        """The classes' names, as they are shown."""
        return tuple(map(short, self.class_names))

    def graph_title(self, index: int) -> str:
        """As it is shown. A sentence is its own name, and so may be longer."""
        return short(self.graph_name(index), 400 if self.vocabulary else 60)

    def graph_name(self, index: int) -> str:
        return f"Graph {index + 1}" if self.graph_names is None else self.graph_names[index]

    def item_name(self, item: int) -> str:
        if self.level == "graph":
            return self.graph_name(item)
        return self.on_nodes.graph.name(item + self.graph.node_count * (self.level == "edge"))

    def only(self, index: int) -> "Task":
        """One graph of a collection, by itself."""
        return self._among(np.array([index]))

    def subset(self, size: int) -> "Task":
        """At most `size` training items, the same each time. A collection cuts every part so."""
        if not 0 < size < len(self.split.train):
            return self
        train, *others = (
            np.sort(np.random.default_rng(0).permutation(part)[:size])
            for part in self.split.parts().values()
        )
        if self.level == "graph":
            return self._among(np.sort(np.concatenate([train, *others])))
        return replace(self, split=replace(self.split, train=train), other_splits=())

    def _among(self, graphs: np.ndarray) -> "Task":
        phrases, parts = self.phrase_targets, self.split.parts().values()
        return replace(
            self,
            graph=batch(self.graph, graphs),
            targets=self.targets[graphs],
            values=None if self.values is None else self.values[graphs],
            split=Split(*(np.flatnonzero(np.isin(graphs, part)) for part in parts)),
            other_splits=(),
            graph_names=tuple(map(self.graph_name, graphs.tolist())),
            phrase_targets=None if phrases is None else phrases[nodes_of(self.graph, graphs)],
            parses={},
            attributes={
                k: Attribute(v[graphs], names) for k, (v, names) in self.attributes.items()
            },
            columns=self.columns and self.columns.among(nodes_of(self.graph, graphs)),
        )

    def dealt(self, how: str, seed: int) -> "Task":
        """Its labelled items in "thirds", at "random" with as many of each class to train on as
        now, or as "given"."""
        if how == "given":
            return self
        items = np.random.default_rng(seed).permutation(np.flatnonzero(self.targets != UNLABELLED))
        parts = np.array_split(items, 3)
        if how == "random":
            classes, trained = self.targets[items], np.zeros(len(items), dtype=bool)
            for target, count in enumerate(np.bincount(self.targets[self.split.train])):
                trained[np.flatnonzero(classes == target)[:count]] = True
            ends = np.cumsum([len(self.split.validation), len(self.split.test)])
            parts = [items[trained], *np.split(items[~trained], ends)[:2]]
        return replace(self, split=Split(*map(np.sort, parts)), other_splits=())

    def per_node(self, values: np.ndarray, none: float = UNLABELLED) -> np.ndarray:
        """A row for each item, as one for each node of `on_nodes`, or else `none`."""
        if self.level == "edge":
            blank = np.full((self.graph.node_count, *values.shape[1:]), none, dtype=values.dtype)
            return np.concatenate([blank, values])
        return values[self.graph.graph_of] if self.level == "graph" else values

    @property
    def on_nodes(self) -> "Task":
        """As it is drawn: nodes have the class and the part of their graph, and edges are nodes."""
        return self if self.level == "node" else self._spread

    @cached_property
    def for_drawing(self) -> "Task":
        """A drawing has classes on its nodes alone, so those of edges and graphs are left out."""
        if self.level == "node":
            return self
        none = np.zeros(0, dtype=int)
        graph = replace(self.graph, graph_of=none)
        targets = np.full(graph.node_count, UNLABELLED)
        return Task(graph, targets, (), Split(none, none, none), columns=self.columns)

    @cached_property
    def _spread(self) -> "Task":
        items = self.per_node(np.arange(len(self.targets)))
        parts = (np.flatnonzero(np.isin(items, part)) for part in self.split.parts().values())
        return Task(
            with_edge_nodes(self.graph) if self.level == "edge" else self.graph,
            self.per_node(self.targets),
            self.class_names,
            Split(*parts),
            values=None if self.values is None else self.per_node(self.values, np.nan),
        )

    @cached_property
    def _other_folds(self) -> list["Task"]:
        return [replace(self, split=split, other_splits=()) for split in self.other_splits]


@dataclass(frozen=True)
class Dataset:
    """A named task and how to get it."""

    name: str
    title: str
    summary: str
    credit: str
    load: Callable[[Progress | None], Task]
    downloaded: bool = False
    # Defaults that suit it better, named as in a link, for any model that has them.
    recipe: Mapping[str, Value] = field(default_factory=dict)
    sentences: bool = False
    licence: str = ""  # a restriction to show wherever it is chosen


def bands(values: np.ndarray) -> tuple[np.ndarray, tuple[str, ...]]:
    """Targets and class names that cut numbers into ranges with about as many in each."""
    known = np.isfinite(values)
    ends = np.unique(np.quantile(values[known], np.linspace(0, 1, _BANDS + 1)))
    names = [f"{low:.3g} to {high:.3g}" for low, high in pairwise(ends)] or [f"{ends[0]:.3g}"]
    return np.where(known, np.digitize(values, ends[1:-1]), UNLABELLED), tuple(names)


def stratified_split(targets: np.ndarray, train: float, validation: float, seed: int = 0) -> Split:
    """Split each class by these fractions, the rest being test. Every class gets to train."""
    generator = np.random.default_rng(seed)
    part = np.full(len(targets), -1)
    order = generator.permutation(len(targets))
    order = order[np.argsort(targets[order], kind="stable")]
    order = order[targets[order] != UNLABELLED]
    for members in np.split(order, np.flatnonzero(np.diff(targets[order])) + 1):
        train_end = max(1, round(train * len(members)))
        validation_end = train_end + round(validation * len(members))
        part[members] = np.digitize(np.arange(len(members)), [train_end, validation_end])
    return Split(*(np.flatnonzero(part == index) for index in range(3)))


def folds(targets: np.ndarray, seed: int = 0) -> tuple[Split, ...]:
    """Up to 10 splits, each class dealt evenly. Each tests on a fold and validates on the next."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(targets != UNLABELLED))
    order = order[np.argsort(targets[order], kind="stable")]
    count = min(_FOLDS, len(order))
    if count < 3:
        return (Split(np.sort(order), order[:0], order[:0]),)
    turns = ((np.arange(len(order)) - fold) % count for fold in range(count))
    return tuple(
        Split(*(np.sort(order[p]) for p in (turn > 1, turn == 1, turn == 0))) for turn in turns
    )


def collection_task(
    graph: Graph, targets: np.ndarray, class_names: tuple[str, ...], seed: int = 0, **more: Any
) -> Task:
    first, *others = folds(targets, seed)
    return Task(
        graph, targets, class_names, first, level="graph", other_splits=tuple(others), **more
    )
