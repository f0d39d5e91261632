"""A graph read as rooted trees. Nothing here recurses, so depth costs no stack."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from propcache.api import cached_property

from gnnviz.errors import GnnvizError
from gnnviz.graphs.components import links
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.params import quoted

ROOT = -1  # as a parent
MOST_HEIGHT = 5_000


@dataclass(frozen=True, eq=False)
class Forest:
    parents: np.ndarray
    heights: np.ndarray  # 0 at a leaf
    siblings: np.ndarray  # every node but the roots, by parent and then from left to right

    @cached_property
    def roots(self) -> np.ndarray:
        return np.flatnonzero(self.parents == ROOT)

    @cached_property
    def slots(self) -> np.ndarray:
        """Each node's place among its siblings, from 0."""
        above, slots = self.parents[self.siblings], np.zeros_like(self.parents)
        slots[self.siblings] = np.arange(len(above)) - np.searchsorted(above, above)
        return slots

    @cached_property
    def upwards(self) -> np.ndarray:
        """The nodes, each after its children."""
        return np.argsort(self.heights, kind="stable")

    def children(self, node: int) -> np.ndarray:
        return self.siblings[self.parents[self.siblings] == node]

    @cached_property
    def postorder(self) -> np.ndarray:
        """Each node's place when trees are read from left to right, children first."""
        parents, sizes = self.parents.tolist(), [1] * (len(self.parents) + 1)
        for node in self.upwards.tolist():
            sizes[parents[node]] += sizes[node]
        starts, free = [0] * len(sizes), [0] * len(sizes)
        ordered = np.concatenate([self.roots, self.siblings])
        above = np.append(self.heights, len(sizes))[self.parents[ordered]]
        for node in ordered[np.argsort(-above, kind="stable")].tolist():
            starts[node] = free[node] = free[parents[node]]
            free[parents[node]] += sizes[node]
        return (np.array(starts) + sizes - 1)[:-1]

    def spans(self, words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and the last place in `words`, a list of nodes, at or below each node."""
        firsts, lasts = [len(words)] * (len(self.parents) + 1), [-1] * (len(self.parents) + 1)
        for place, node in enumerate(words.tolist()):
            firsts[node] = lasts[node] = place
        parents = self.parents.tolist()
        for node in self.upwards.tolist():
            parent = parents[node]
            firsts[parent] = min(firsts[parent], firsts[node])
            lasts[parent] = max(lasts[parent], lasts[node])
        return np.array(firsts[:-1]), np.array(lasts[:-1])


@per_graph
def forest(graph: Graph) -> Forest:
    """Arrows may all point to the root or all away from it. Without any, the first node is it.

    Siblings go from left to right as they are drawn, or else by their numbers.
    """
    parents = _along_arrows(graph) if graph.directed else _from_first_nodes(graph)
    heights = _heights(graph, parents)
    if heights.max() > MOST_HEIGHT:
        raise GnnvizError(
            f"The tree under {named(graph, int(heights.argmax()))} is {heights.max():,} levels "
            f"deep, past the limit of {MOST_HEIGHT:,}. Choose a shallower one."
        )
    across = np.arange(len(parents)) if graph.positions is None else graph.positions[:, 0]
    order = np.lexsort([across, parents])
    return Forest(parents, heights, order[parents[order] != ROOT])


def forest_of(parents: np.ndarray, heights: np.ndarray) -> Forest:
    order = np.argsort(parents, kind="stable")
    return Forest(parents, heights, order[parents[order] != ROOT])


def check_roots(graph: Graph, allowed: int = 1) -> None:
    """Refuses unless each graph of the collection, or the one graph, is this many trees."""
    roots = forest(graph).roots
    owners = graph.owners[roots]
    if (counts := np.bincount(owners)).max() > allowed:
        first, second = (named(graph, node) for node in roots[owners == counts.argmax()][:2])
        raise GnnvizError(
            f"This is not one tree: it has {counts.max():,} roots, such as {first} and {second}. "
            "Join them under one node."
        )


def named(graph: Graph, node: int) -> str:
    """For a message."""
    return f"node {quoted(graph.name(node))}" if graph.name(node) else quoted(phrase(graph, node))


@per_graph
def words(graph: Graph) -> np.ndarray:
    """The nodes of a sentence's tree that hold a word, in reading order."""
    return np.flatnonzero([bool(name) for name in graph.names or ()])


def phrase(graph: Graph, node: int) -> str:
    firsts, lasts = word_spans(graph)
    return " ".join(map(graph.name, words(graph)[firsts[node] : lasts[node] + 1]))


@per_graph
def word_spans(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    return forest(graph).spans(words(graph))


def tidy(graph: Graph, worded: bool) -> np.ndarray:
    """[nodes, 2]: words or leaves a step apart, the others amid their children, y the height."""
    trees = forest(graph)
    leaves = np.flatnonzero(trees.heights == 0)
    fixed = words(graph) if worded else leaves[np.argsort(trees.postorder[leaves])]
    across = np.full(graph.node_count, np.nan)
    across[fixed] = np.arange(len(fixed))
    low, high = np.full((2, graph.node_count + 1), [[np.inf], [-np.inf]])
    for node, parent in zip(trees.upwards, trees.parents[trees.upwards], strict=True):
        if np.isnan(across[node]):
            across[node] = (low[node] + high[node]) / 2
        low[parent], high[parent] = min(low[parent], across[node]), max(high[parent], across[node])
    return np.column_stack([across, trees.heights])


def tiled(graph: Graph, owners: np.ndarray) -> np.ndarray:
    """The tidy trees of sentences, those of each owner in a cell of their own."""
    points, owners = tidy(graph, True), np.unique(owners, return_inverse=True)[1]
    columns = ceil((owners.max() + 1) ** 0.5)
    for index in range(owners.max() + 1):
        own = points[owners == index] - points[owners == index].min(axis=0)
        corner = np.array([1.2 * (index % columns), -0.8 * (index // columns)])
        points[owners == index] = corner + own / own.max(axis=0).clip(min=1) * (1, 0.6)
    return points


def _along_arrows(graph: Graph) -> np.ndarray:
    ways = [(graph.senders, graph.receivers), (graph.receivers, graph.senders)]
    counts = [np.bincount(children, minlength=graph.node_count) for children, _ in ways]
    way = int(np.count_nonzero(counts[1] > 1) < np.count_nonzero(counts[0] > 1))
    (children, above), node = ways[way], int(counts[way].argmax())
    if counts[way][node] > 1:
        first, second = (named(graph, parent) for parent in above[children == node][:2])
        raise GnnvizError(
            f"This is not a tree: {named(graph, node)} has two parents, {first} and {second}. "
            "Remove one of these edges."
        )
    parents = np.full(graph.node_count, ROOT)
    parents[children] = above
    return parents


def _from_first_nodes(graph: Graph) -> np.ndarray:
    if (loops := graph.senders == graph.receivers).any():
        raise _cycle(graph, *[int(graph.senders[loops.argmax()])] * 2)
    starts, others = links(graph).indptr.tolist(), links(graph).indices.tolist()
    parents: dict[int, int] = {}
    for first in range(graph.node_count):
        queue = [] if first in parents else [first]
        parents.setdefault(first, ROOT)
        for node in queue:
            for other in others[starts[node] : starts[node + 1]]:
                if other == parents[node]:
                    continue
                if other in parents:
                    raise _cycle(graph, node, other)
                parents[other] = node
                queue.append(other)
    return np.array([parents[node] for node in range(graph.node_count)])


def _heights(graph: Graph, above: np.ndarray) -> np.ndarray:
    waiting = np.bincount(above[above != ROOT], minlength=len(above)).tolist()
    parents, heights = above.tolist(), [0] * len(above)
    ready = [node for node, count in enumerate(waiting) if not count]
    for node in ready:
        if (parent := parents[node]) != ROOT:
            heights[parent] = heights[node] + 1  # the queue brings the highest child last
            waiting[parent] -= 1
            if not waiting[parent]:
                ready.append(parent)
    if len(ready) < len(parents):
        node = int(np.argmax(waiting))
        raise _cycle(graph, node, parents[node])
    return np.array(heights)


def _cycle(graph: Graph, node: int, other: int) -> GnnvizError:
    return GnnvizError(
        f"This is not a tree: the edge from {quoted(graph.name(node))} to "
        f"{quoted(graph.name(other))} closes a cycle. Remove it, or choose data made of trees."
    )
