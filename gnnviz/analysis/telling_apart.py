"""Two graphs under the Weisfeiler–Leman test, and under a network with as many layers as rounds."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
import torch
from scipy.sparse.csgraph import connected_components

from gnnviz.datasets.node_features import made_features
from gnnviz.datasets.sketch import COLOURS, Sketch
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.neighbours import neighbours
from gnnviz.graphs.refinement import isomorphic, refined, same_counts
from gnnviz.link import PARAMS
from gnnviz.training.threads import one_thread

WIDTH = 24
_ROUNDING = 1e-11  # as a share of the outputs' length
_FEWEST_ROUNDS = 3  # so that one can watch nothing happen


@dataclass(frozen=True, eq=False)
class Trial:
    """Round 0 is the start. The left graph's nodes come first."""

    colours: np.ndarray  # [rounds, nodes]
    told_at: int | None  # the first round in which the graphs' counts of a colour differ
    outputs: np.ndarray  # [rounds, 2, WIDTH]: the sum of each graph's vectors after that layer
    gaps: np.ndarray  # [rounds]: the distance between the two, or 0 if it is mere rounding


@dataclass(frozen=True, eq=False)
class Comparison:
    trials: dict[tuple[str, str], Trial]  # by a link's `start` and `aggregate`
    identical: bool | None  # whether they really are one graph, if that could be found out


@lru_cache(32)
def compared(left: Sketch, right: Sketch) -> Comparison:
    split, painted = len(left.points), [*left.colours, *right.colours]
    edges = [*left.edges, *((a + split, b + split) for a, b in right.edges)]
    graph = Graph.from_edges(max(1, len(painted)), edges)
    senders = neighbours(graph)
    around = [senders.senders[senders.into(node)].tolist() for node in range(len(painted))]
    starts = {start: _start(graph, painted, start) for start in PARAMS["start"].choices}
    found = {
        (start, aggregate): refined(around, starts[start][1], aggregate)
        for start, aggregate in product(starts, PARAMS["aggregate"].choices)
    }
    count = 1 + max(_FEWEST_ROUNDS, *map(len, found.values()))
    trials = {}
    for (start, aggregate), rounds in found.items():
        outputs = _outputs(graph, starts[start][0], aggregate, split, count)
        gaps = np.linalg.norm(outputs[:, 0] - outputs[:, 1], axis=1)
        gaps[gaps <= _ROUNDING * np.linalg.norm(outputs, axis=(1, 2))] = 0
        told = (k for k, colours in enumerate(rounds) if not same_counts(colours, split))
        colours = np.array(rounds + rounds[-1:] * (count - len(rounds)), dtype=int)
        trials[start, aggregate] = Trial(colours, next(told, None), outputs, gaps)
    # The size of a node's component, which the test cannot see, cuts the search short.
    component = connected_components(graph.adjacency)[1]
    marks = (COLOURS * np.bincount(component)[component][: len(painted)] + painted).tolist()
    return Comparison(trials, isomorphic(around, marks, split))


def _start(graph: Graph, painted: list[int], start: str) -> tuple[np.ndarray, list[int]]:
    """The network's features, and a colour for each different row of them."""
    x = np.eye(COLOURS)[painted]
    if start == "painted":
        return x, painted
    # Rounded, so that noise in the last digits sets no two nodes apart.
    x = np.hstack([x, made_features(graph, start)[: len(x)].astype(float).round(5)])
    kinds: dict[tuple[float, ...], int] = {}
    return x, [kinds.setdefault(tuple(row), len(kinds)) for row in x.tolist()]


@one_thread()
def _outputs(graph: Graph, x: np.ndarray, aggregate: str, split: int, rounds: int) -> np.ndarray:
    """An untrained network: h′ = tanh(h W₁ + m W₂ + b), with m the neighbours' sum, mean or max."""
    if not len(x):
        return np.zeros((rounds, 2, WIDTH))
    noise, edges = torch.Generator().manual_seed(0), neighbours(graph)

    def dense(h: torch.Tensor) -> torch.Tensor:
        return (
            h @ torch.randn(h.shape[1], WIDTH, generator=noise, dtype=h.dtype) / h.shape[1] ** 0.5
        )

    combine = {
        # One divisor for all nodes, which only keeps tanh from flattening out.
        "sum": lambda h: edges.sum(h) / max(1, edges.degrees.max()) ** 0.5,
        "mean": lambda h: edges.sum(h) * edges.inboxes.shares(h.dtype),
        "max": edges.max,
    }[aggregate]
    layers = [(2 * dense(torch.from_numpy(x))).tanh()]
    while len(layers) < rounds:
        h = layers[-1]
        layers.append((dense(h) + dense(combine(h)) + 0.2 * dense(h.new_ones(1, 1))).tanh())
    vectors = torch.stack(layers).numpy()
    return np.stack([vectors[:, :split].sum(axis=1), vectors[:, split:].sum(axis=1)], axis=1)
