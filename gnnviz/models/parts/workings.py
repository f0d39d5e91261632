"""A layer's equation as steps that hold real numbers, for any node."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from torch import Tensor

from gnnviz.graphs.neighbours import Neighbours


class Terms(NamedTuple):
    """What one node receives: from each sender a vector, perhaps times a factor."""

    senders: np.ndarray
    vectors: Tensor  # [terms, width]
    factors: Tensor | None = None  # [terms]


Arriving = Callable[[int], Terms]
Combine = Literal["sum", "max", "min", "sequence", "apart"]


@dataclass(frozen=True, eq=False)
class Step:
    """With terms, `value` is their sum or extreme. It is never computed from them."""

    equation: str  # plain text
    value: Tensor  # [nodes, width]
    arriving: Arriving | None = None
    own: Mapping[str, Tensor] = field(default_factory=dict)  # terms [nodes, width] or [width]
    combine: Combine = "sum"  # "apart" only lists them, so they may be of another width
    note: str = ""  # what the symbols mean, or why there are no terms
    # Set only where the step does exactly this to the one before: "weights" for a product with
    # `weights`, "relu", or an aggregation over a node and its neighbours: sum, mean, max or gcn.
    operation: str = ""
    weights: Tensor | None = None  # [width before, width]


# Each layer's steps, under the name that its activations have in the `Encoding`.
Workings = dict[str, list[Step]]


def from_senders(edges: Neighbours, vectors: Tensor, factors: Tensor | None = None) -> Arriving:
    """Each node sends one vector to all. `factors` has an entry for each edge."""

    def arriving(node: int) -> Terms:
        inbox = edges.into(node)
        senders = edges.senders[inbox]
        return Terms(senders, vectors[senders], None if factors is None else factors[inbox])

    return arriving


def along(edges: Neighbours, messages: Callable[[slice], Tensor]) -> Arriving:
    """Each edge carries a vector of its own, which `messages` gives for a run of edges."""
    return lambda node: Terms(edges.senders[edges.into(node)], messages(edges.into(node)))


def weighted(weights: Callable[[int], Tensor], versions: Tensor) -> Arriving:
    """Node n gets Σ_k weights(n)[u, k] · versions[u, k] from each node u, however far away."""

    def arriving(node: int) -> Terms:
        row = weights(node)
        senders = row.any(dim=1).nonzero()[:, 0].numpy()
        if row.shape[1] == 1:
            return Terms(senders, versions[senders, 0], row[senders, 0])
        return Terms(senders, (row[senders, :, None] * versions[senders]).sum(dim=1))

    return arriving


def impulse(like: Tensor, node: int) -> Tensor:
    """[nodes, 1], with a 1 at this node."""
    column = like.new_zeros(len(like), 1)
    column[node] = 1
    return column
