"""Two ways to sum, for each node, each of its edges' s×s blocks times the other end's state.

A block is a row of s² numbers, column by column. Its product is a sum of those columns, each
weighted by an entry of the state, and so a sparse product whose dense factor is all the columns.
"""

import numpy as np
import torch
from torch import Tensor

from gnnviz.convergence.solver import Step
from gnnviz.graphs.products import Pattern

_BUNDLE = 3  # edges


class ByColumn:
    """One column at a time."""

    def __init__(self, own: np.ndarray, others: np.ndarray, nodes: int, size: int) -> None:
        # In order of degree, the processor foresees where each sum ends, and overlaps the sums.
        degrees = np.bincount(own, minlength=nodes)
        by_degree = np.argsort(degrees, kind="stable")
        self.size, self.places = size, np.argsort(by_degree)
        order = np.argsort(self.places[own], kind="stable")
        columns = order[:, None] * size + np.arange(size)
        self.sums = Pattern(columns.ravel(), _offsets(degrees[by_degree]) * size)
        self.others = others[order]

    def of(self, blocks: Tensor) -> Step:
        columns = blocks.view(-1, self.size)

        def product(state: np.ndarray) -> np.ndarray:
            weights = state.take(self.others, axis=0).ravel()
            return self.sums.times(weights, columns).numpy().take(self.places, axis=0)

        return product


class ByBundle:
    """Edges with the same other end share their weights, so their columns go side by side.

    That fills the processor's vectors. It pays on a large graph, and over many products.
    """

    def __init__(self, own: np.ndarray, others: np.ndarray, nodes: int, size: int) -> None:
        degrees = np.bincount(others, minlength=nodes)
        bundles = -(-degrees // _BUNDLE)
        self.size, self.others = size, np.repeat(np.arange(nodes), bundles)
        count = len(self.others)
        spare_before = (_offsets(bundles) * _BUNDLE - _offsets(degrees))[others]
        slots = np.argsort(np.argsort(others, kind="stable")) + spare_before
        edges = np.zeros(count * _BUNDLE, int)  # a spare slot repeats edge 0, and is never read
        edges[slots] = np.arange(len(slots))
        self.columns = (edges.reshape(count, 1, _BUNDLE) * size + np.arange(size)[:, None]).ravel()
        self.messages = Pattern(np.arange(count * size), np.arange(count + 1) * size)
        arriving = slots[np.argsort(own, kind="stable")]
        self.sums = Pattern(arriving, _offsets(np.bincount(own, minlength=nodes)))

    def of(self, blocks: Tensor) -> Step:
        columns = blocks.numpy().reshape(-1, self.size).take(self.columns, axis=0)
        bundled = torch.from_numpy(columns).view(-1, _BUNDLE * self.size)

        def product(state: np.ndarray) -> np.ndarray:
            messages = self.messages.times(state.take(self.others, axis=0).ravel(), bundled)
            return self.sums.times(None, messages.view(-1, self.size)).numpy()

        return product


def _offsets(counts: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], counts.cumsum()])
