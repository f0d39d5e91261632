"""The matrix that a model takes in place of edges, and how to make it again for other edges."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.products import MOST_DENSE_VALUES

Rule = Callable[[Graph], sparse.sparray]


def normalised(graph: Graph, loops: bool, left: float, right: float) -> sparse.sparray:
    """D^−left (A + I) D^−right, or without the I, where A has a 1 for each edge."""
    apart = graph.senders != graph.receivers
    entries = np.ones(apart.sum()), (graph.receivers[apart], graph.senders[apart])
    matrix = sparse.csr_array(entries, shape=graph.adjacency.shape)
    matrix = matrix + loops * sparse.eye_array(graph.node_count)
    degrees = np.maximum(matrix.sum(axis=1), 1)
    return sparse.diags_array(degrees**-left) @ matrix @ sparse.diags_array(degrees**-right)


AS_IN_GCN: Rule = partial(normalised, loops=True, left=0.5, right=0.5)
_POWERS = ((0, 0), (0.5, 0.5), (1, 0), (0, 1))


@dataclass(frozen=True, eq=False)
class Adjacency:
    rule: Rule | None  # None if the user's matrix follows none that is known
    layout: torch.layout = torch.strided
    dtype: torch.dtype | None = None  # None for the model's

    @classmethod
    def like(cls, given: Any, graph: Graph) -> "Adjacency":
        if not isinstance(given, Tensor) or given.dim() != 2:
            return cls(None)
        entries = given.detach().cpu().double().to_sparse_coo().coalesce()
        places = tuple(entries.indices().numpy())
        matrix = sparse.csr_array((entries.values().numpy(), places), shape=tuple(given.shape))
        rules: list[Rule] = [
            partial(normalised, loops=loops, left=left, right=right)
            for loops, (left, right) in product((True, False), _POWERS)
        ]
        rules.append(lambda other: other.adjacency)
        rules += [partial(_transposed, rule) for rule in rules]
        fitting = (rule for rule in rules if abs(rule(graph) - matrix).max() < 1e-5)
        return cls(next(fitting, None), given.layout, given.dtype)

    def on(self, graph: Graph) -> Tensor:
        if self.rule is None:
            raise GnnvizError(
                "gnnviz cannot tell how the model's matrix is made from the edges, so it cannot "
                "make one for other edges. Make it from data.edge_index in a forward= function."
            )
        if self.layout == torch.strided and graph.node_count**2 > 4 * MOST_DENSE_VALUES:
            raise GnnvizError(f"A dense matrix of {graph.node_count:,} nodes is too large to make.")
        matrix = sparse.coo_array(self.rule(graph))
        matrix.eliminate_zeros()
        places, values = np.array(matrix.coords), torch.tensor(matrix.data, dtype=self.dtype)
        made = torch.sparse_coo_tensor(
            torch.from_numpy(places), values, matrix.shape, check_invariants=False
        ).coalesce()
        return (
            made.to_dense() if self.layout == torch.strided else made.to_sparse(layout=self.layout)
        )


def _transposed(rule: Rule, graph: Graph) -> sparse.sparray:
    return rule(graph).T
