"""A search for the fewest edge changes that flip one prediction (after Zügner et al. 2018).

It needs no gradient by the edges, so it works on any model. Every margin comes from running the
network on the changed graph.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gnnviz.analysis.network import Network
from gnnviz.analysis.what_if import refuse_slow_repeats, why_edges_are_bound, why_edges_stay
from gnnviz.datasets.edits import Edits, Pair
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.components import links
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.training.objective import LinkPrediction

_TRIES = (8, 120)  # changes that are run for each step: the fewest and the most
_SERIES = (4, 20)  # of random changes
_WORK = 500_000  # tries times nodes and edges


class Step(NamedTuple):
    """The network's answer after some changes."""

    changes: tuple[Pair, ...]
    margin: float  # the first class's score minus the best other's; below 0, it has flipped
    prediction: int
    chance: float  # of the first class
    predictions: np.ndarray  # [items], by their first places; −1 for an edge that is gone


@dataclass(frozen=True, eq=False)
class Attack:
    node: int  # of `task.on_nodes`
    steps: list[Step]  # from no change on, with one more each time
    random: np.ndarray  # [series, steps]: the margins after as many random changes
    tried: int  # graphs that the search ran the network on

    @property
    def flipped(self) -> bool:
        return self.steps[-1].margin < 0

    @property
    def random_flips(self) -> int:
        """How many of the random series flip it at some point."""
        return int((self.random.min(axis=1) < 0).sum())


def attack(network: Network, node: int | None, budget: int) -> Attack:
    """Greedy, with at most `budget` changes. Without a `node`, a typical one is chosen."""
    if why := why_no_attack(network.task, network.spec) or why_edges_stay(network):
        raise GnnvizError(why)
    refuse_slow_repeats(network)
    if not network.outputs.isfinite().all():
        raise GnnvizError("The outputs are not finite numbers. Choose an earlier epoch.")
    target = _Target(network, typical_node(network) if node is None else node)
    graph = network.task.graph
    tries = int(np.clip(_WORK // (graph.node_count + len(graph.senders)), *_TRIES))
    now = target.after(())
    promising = target.promising(tries + budget)
    while now.margin >= 0 and len(now.changes) < budget:
        untried = [pair for pair in promising if pair not in now.changes][:tries]
        options = (target.after((*now.changes, pair)) for pair in untried)
        best = min(options, key=lambda step: step.margin, default=now)
        if not best.margin < now.margin - 1e-6:
            break
        now = best
    steps = target.without_waste(now.changes)
    tried, random = target.runs, np.random.default_rng(0)
    series = [target.random(len(steps) - 1, random) for _ in range(np.clip(tries // 3, *_SERIES))]
    return Attack(target.node, steps, np.array(series), tried)


def why_no_attack(task: Task, spec: ModelSpec) -> str:
    if task.links:
        return LinkPrediction.refusal
    if task.values is not None:
        return "This run predicts numbers, so it has no class to flip. Choose data with classes."
    if len(task.class_names) < 2:
        return "With a single class, nothing can flip. Give the graph a second class."
    why = why_edges_are_bound(task, spec).partition(". ")[0]
    return why and f"{why}, so it cannot be attacked. Choose another model, or other data."


def typical_node(network: Network) -> int:
    """Of those that are rightly predicted and not trained on, the one with the median margin."""
    task = network.task
    if task.level == "graph":
        return int(task.graph.degrees.argmax())
    right, untrained = network.predictions == task.targets, task.part_numbers != 1
    items = np.flatnonzero(next(m for m in (right & untrained, untrained, ~untrained) if m.any()))
    leads = np.diff(np.sort(network.outputs.numpy()[items])[:, -2:]).ravel()
    item = int(items[np.argsort(leads, kind="stable")[len(items) // 2]])
    return item + task.graph.node_count * (task.level == "edge")


class _Target:
    def __init__(self, network: Network, node: int) -> None:
        task, graph = network.task, network.task.graph
        if (item := network.item(node)) is None:
            raise GnnvizError("This run predicts edges. Choose the dot on an edge.")
        self.network, self.node, self.item, self.runs = network, node, item, 0
        self.first = int(network.predictions[item])
        self.spared: Pair = (-1, -1)
        # The nodes whose edges are changed.
        self.centres = np.arange(graph.node_count) if task.level == "graph" else np.array([node])
        if task.level == "edge":
            edge = graph.listed[item]
            self.spared = int(graph.senders[edge]), int(graph.receivers[edge])
            self.centres = np.unique(self.spared)

    def after(self, changes: tuple[Pair, ...]) -> Step:
        network, origins = self.network.edited(Edits(changes))
        self.runs += bool(changes)
        predictions = np.full(len(self.network.task.targets), -1, dtype=np.int32)
        try:
            predictions[origins[origins >= 0]] = network.predictions[origins >= 0]
        except GnnvizError:
            if not changes:
                raise
            # Such as a node with more neighbours than the model has room for.
            return Step(changes, np.inf, self.first, np.nan, predictions)
        place = int(np.flatnonzero(origins == self.item)[0])
        margin = float(np.nan_to_num(self._margins(network)[place], nan=np.inf, posinf=np.inf))
        chance = float(network.probabilities[place, self.first])
        return Step(changes, margin, int(predictions[self.item]), chance, predictions)

    def without_waste(self, changes: tuple[Pair, ...]) -> list[Step]:
        """The steps of these changes, less any that the later ones have made needless."""
        if self.after(changes).margin < 0:
            for pair in changes[:-1]:
                fewer = tuple(other for other in changes if other != pair)
                changes = fewer if self.after(fewer).margin < 0 else changes
        steps = [self.after(())]
        while len(steps) <= len(changes) and steps[-1].margin >= 0:
            steps.append(self.after(changes[: len(steps)]))
        return steps

    def promising(self, count: int) -> list[Pair]:
        """By turns: a new edge from a node that speaks for another class, the removal of one from
        a node that speaks for this one, and the same removal one hop further out."""
        graph = self.network.task.graph
        support = self._support()
        joined, centres = links(graph), self.centres[:count]
        # A message counts for less, the more neighbours its sender has.
        against = np.argsort(support / np.sqrt(graph.degrees + 1), kind="stable")
        ends = np.column_stack([graph.senders, graph.receivers])[graph.listed]
        ends = ends[np.argsort(-support[ends].sum(axis=1), kind="stable")]
        direct = np.isin(ends, self.centres).any(axis=1)
        near = ~direct & np.isin(ends, joined[self.centres].indices).any(axis=1)
        present = set(map(tuple, ends[direct].tolist()))
        others = against[: count + len(present) + 1].tolist()
        pairs = (
            pair for other in others for centre in centres for pair in self._ways(other, centre)
        )
        added = [pair for pair in pairs if pair not in present]
        # The turns of those further out come a quarter as often.
        kinds = ((added, 1), (ends[direct][:count].tolist(), 1), (ends[near][:count].tolist(), 4))
        turns = sorted((pace * n, *pair) for kind, pace in kinds for n, pair in enumerate(kind))
        unique = dict.fromkeys((sender, receiver) for _, sender, receiver in turns)
        return [pair for pair in unique if pair != self.spared][:count]

    def random(self, count: int, random: np.random.Generator) -> list[float]:
        """The margins as edges at the same node are added or removed, each pair equally likely."""
        changes: list[Pair] = []
        for _ in range(100 * count):
            other = int(random.integers(self.network.task.graph.node_count))
            ways = self._ways(other, random.choice(self.centres))
            if ways and (pair := ways[random.integers(len(ways))]) not in (*changes, self.spared):
                changes.append(pair)
            if len(changes) == count:
                break
        return [self.after(tuple(changes[:made])).margin for made in range(count + 1)]

    def _ways(self, other: int, centre: int) -> list[Pair]:
        low, high = sorted((int(other), int(centre)))
        ways = [(low, high), (high, low)] if self.network.task.graph.directed else [(low, high)]
        return ways * (low != high)

    def _support(self) -> np.ndarray:
        """[nodes]: how far each speaks for the first class. If only edges or graphs have classes,
        a fixed random order stands in."""
        if self.network.task.level == "node":
            return self._margins(self.network)
        return np.random.default_rng(0).normal(size=self.network.task.graph.node_count)

    def _margins(self, network: Network) -> np.ndarray:
        scores = network.outputs.numpy()
        return scores[:, self.first] - np.delete(scores, self.first, axis=1).max(axis=1)
