"""Gathering from neighbours and pooling over graphs, for networks that pass messages."""

from typing import Any

import numpy as np
import torch
from propcache.api import cached_property
from scipy import sparse
from torch import Tensor
from torch.nn.functional import embedding_bag

from gnnviz.graphs.graph import Graph, distinct, per_graph
from gnnviz.graphs.messages import message_edges
from gnnviz.graphs.products import Operator, Template


class Groups:
    """Rows that belong together: the edges into each node, or the nodes of each graph."""

    def __init__(self, owners: np.ndarray, count: int) -> None:
        self.owners, self.count = torch.from_numpy(owners).long(), count
        self.sizes = np.bincount(owners, minlength=count)

    def spread(self, values: Tensor) -> Tensor:
        """Each group's row, for each of its members."""
        return _Move.apply(self, values, False)

    def sum(self, values: Tensor) -> Tensor:
        return _Move.apply(self, values, True)

    @cached_property
    def bags(self) -> tuple[Tensor, Tensor]:
        """The members, group by group, and where each group begins."""
        order = np.argsort(self.owners.numpy(), kind="stable")
        return torch.from_numpy(order), torch.from_numpy(self.sizes.cumsum() - self.sizes)

    def shares(self, dtype: torch.dtype) -> Tensor:
        """[groups, 1]: what turns a sum into a mean."""
        return torch.tensor(1 / np.maximum(self.sizes, 1), dtype=dtype)[:, None]

    def mean(self, values: Tensor) -> Tensor:
        return self.sum(values) * self.shares(values.dtype)

    def softmax(self, values: Tensor) -> Tensor:
        """Within each group, for each column of [members, columns]."""
        order, starts = self.bags
        largest = embedding_bag(order, values.detach(), starts, mode="max")
        powers = (values - self.spread(largest)).exp()
        return powers / self.spread(self.sum(powers))


class _Move(torch.autograd.Function):
    """Summing and spreading are each other's gradient. Bags sum faster than `index_add` does."""

    @staticmethod
    def forward(ctx: Any, groups: Groups, values: Tensor, summing: bool) -> Tensor:
        ctx.groups, ctx.summing = groups, summing
        if not summing:
            return values.index_select(0, groups.owners)
        rows = values.detach()[..., None].flatten(1).contiguous()
        return torch.embedding_bag(rows, *groups.bags)[0].view(groups.count, *values.shape[1:])

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor, None]:
        return None, _Move.apply(ctx.groups, gradient, not ctx.summing), None


class Neighbours:
    """Who sends to whom, sorted by receiver. Weights play no part, and a pair may repeat."""

    def __init__(self, senders: np.ndarray, receivers: np.ndarray, node_count: int) -> None:
        self.senders, self.receivers = senders, receivers
        self.inboxes = Groups(receivers, node_count)
        self.degrees = self.inboxes.sizes
        self.offsets = np.concatenate([[0], self.degrees.cumsum()])
        self._senders = torch.from_numpy(senders).long()
        self._sums: dict[torch.dtype, Operator] = {}
        self._blends: dict[int, Template] = {}

    def into(self, node: int) -> slice:
        return slice(self.offsets[node], self.offsets[node + 1])

    def sent(self, h: Tensor) -> Tensor:
        """Its sender's row, for each edge."""
        return self._outboxes.spread(h)

    def sum(self, h: Tensor) -> Tensor:
        if h.dtype not in self._sums:
            self._sums[h.dtype] = Operator.of(self.matrix, h.dtype)
        return self._sums[h.dtype] @ h

    def max(self, h: Tensor) -> Tensor:
        return embedding_bag(self._senders, h, torch.from_numpy(self.offsets[:-1]), mode="max")

    def blend(self, weights: Tensor, versions: Tensor) -> Tensor:
        """Σ_u weights[edge, k] · versions[u, k] as [nodes, k, width], with no row for each edge."""
        count = weights.shape[1]
        if count not in self._blends:
            receivers, senders = (
                (count * ends[:, None] + np.arange(count)).ravel()
                for ends in (self.receivers, self.senders)
            )
            self._blends[count] = Template(receivers, senders, count * len(self.degrees))
        product = self._blends[count].times(weights.flatten(), versions.flatten(0, 1))
        return product.view_as(versions)

    @cached_property
    def _outboxes(self) -> Groups:
        return Groups(self.senders, len(self.degrees))

    @cached_property
    def matrix(self) -> sparse.csr_array:
        entries = (np.ones(len(self.senders)), self.senders, self.offsets)
        return sparse.csr_array(entries, shape=(len(self.degrees),) * 2)

    def sample(self, size: int, random: np.random.Generator) -> "Neighbours":
        """`size` senders for each node that has any, with replacement only if it has fewer."""
        shuffled = self.shuffled(random).senders
        nodes = np.flatnonzero(self.degrees)
        degrees = self.degrees[nodes, None]
        drawn = (random.random((len(nodes), size)) * degrees).astype(int)
        places = self.offsets[nodes, None] + np.where(degrees >= size, np.arange(size), drawn)
        return Neighbours(shuffled[places.ravel()], nodes.repeat(size), len(self.degrees))

    def cycled(self, size: int) -> "Neighbours":
        """As many senders as `sample` gives, but without chance: each node's own, over and over."""
        nodes = np.flatnonzero(self.degrees)
        places = self.offsets[nodes, None] + np.arange(size) % self.degrees[nodes, None]
        return Neighbours(self.senders[places.ravel()], nodes.repeat(size), len(self.degrees))

    def shuffled(self, random: np.random.Generator) -> "Neighbours":
        order = np.argsort(self.receivers + random.random(len(self.senders)) / 2)
        return Neighbours(self.senders[order], self.receivers, len(self.degrees))


@per_graph
def neighbours(graph: Graph) -> Neighbours:
    """In the order of the graph's edges."""
    return Neighbours(graph.senders, graph.receivers, graph.node_count)


@per_graph
def neighbours_and_self(graph: Graph) -> Neighbours:
    """With exactly one self-loop at every node."""
    count = graph.node_count
    loops = np.arange(count) * (count + 1)
    keys = distinct(np.append(graph.receivers * count + graph.senders, loops))
    return Neighbours(keys % count, keys // count, count)


@per_graph
def members(graph: Graph) -> Groups:
    """The nodes of each graph of a collection, or of the one graph."""
    return Groups(graph.owners, graph.graph_count)


@per_graph
def edge_labels(graph: Graph, dtype: torch.dtype) -> Tensor:
    """[edges, labels]: each edge's scaled weight and its features."""
    return torch.tensor(message_edges(graph, False).labels, dtype=dtype)
