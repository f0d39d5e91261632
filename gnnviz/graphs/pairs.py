"""Pairs of different nodes, joined or not, in memory that grows with the edges alone."""

import numpy as np

from gnnviz.graphs.components import links
from gnnviz.graphs.graph import Graph, per_graph

_CHUNK = 2_000_000  # neighbours that are looked up at once


def pair_numbers(pairs: np.ndarray) -> np.ndarray:
    """Each pair's place in the sequence (0, 1), (0, 2), (1, 2), (0, 3), …, in either order."""
    low, high = np.minimum(*pairs.T), np.maximum(*pairs.T).astype(np.int64)
    return high * (high - 1) // 2 + low


def numbered_pairs(numbers: np.ndarray) -> np.ndarray:
    """The inverse, [pairs, 2]. The square root is exact enough for tens of millions of nodes."""
    high = ((1 + np.sqrt(1 + 8 * numbers)) / 2).astype(np.int64)
    return np.column_stack([numbers - high * (high - 1) // 2, high])


def non_edge_count(graph: Graph) -> int:
    return graph.node_count * (graph.node_count - 1) // 2 - len(graph.pairs)


def non_edges(
    graph: Graph, count: int, random: np.random.Generator, repeats: bool = True
) -> np.ndarray:
    """[count, 2], drawn evenly and sorted. None is rejected, so a dense graph costs no more."""
    ranks = np.sort(random.choice(non_edge_count(graph), count, replace=repeats))
    return numbered_pairs(ranks + np.searchsorted(_non_edges_before(graph), ranks, side="right"))


def adamic_adar(graph: Graph, pairs: np.ndarray) -> np.ndarray:
    """For each pair, the sum of 1 / ln(degree) over the neighbours that the two have in common."""
    joined, degrees, scores = links(graph), graph.degrees, []
    # From the end with fewer neighbours, or each pair with a hub would cost all of the hub's.
    near, far = np.take_along_axis(pairs, degrees[pairs].argsort(axis=1), axis=1).T
    cuts = np.flatnonzero(np.diff(degrees[near].cumsum() // _CHUNK)) + 1
    for own, other in zip(np.split(near, cuts), np.split(far, cuts), strict=True):
        pair, middle = joined[own].nonzero()
        common = (middle != other[pair]) & _are_edges(graph, np.column_stack([middle, other[pair]]))
        scores.append(np.bincount(pair[common], 1 / np.log(degrees[middle[common]]), len(own)))
    return np.concatenate(scores)


def _are_edges(graph: Graph, pairs: np.ndarray) -> np.ndarray:
    edges, numbers = _edge_numbers(graph), pair_numbers(pairs)
    return edges.take(np.searchsorted(edges, numbers), mode="clip") == numbers


@per_graph
def _edge_numbers(graph: Graph) -> np.ndarray:
    return np.sort(pair_numbers(graph.pairs))


@per_graph
def _non_edges_before(graph: Graph) -> np.ndarray:
    """For each edge, in the order of the pairs' numbers."""
    return _edge_numbers(graph) - np.arange(len(graph.pairs))
