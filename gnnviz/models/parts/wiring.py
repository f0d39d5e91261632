"""Moving values between a graph's nodes and its message edges, each move one sparse product."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from gnnviz.convergence.solver import Step
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.messages import MessageEdges, message_edges
from gnnviz.graphs.products import Operator
from gnnviz.models.parts.block_products import ByBundle, ByColumn
from gnnviz.models.parts.quick_tanh import LARGE


class Wiring:
    """For states of one size s. An edge's s×s block is a row of s² numbers, column by column."""

    def __init__(self, edges: MessageEdges, size: int, dtype: torch.dtype, bundled: bool) -> None:
        self.edges = edges
        self.size = size
        nodes = sparse.eye_array(len(edges.out_degrees), format="csr")
        senders, receivers = nodes[edges.senders], nodes[edges.receivers]
        self.from_senders = Operator.of(senders, dtype)
        self.to_senders = Operator.of(senders.T, dtype)
        self.to_receivers = Operator.of(receivers.T, dtype)
        # Takes the rows [for each receiver; for each sender; for each of an edge's labels].
        self.from_labels = Operator.of(sparse.hstack([receivers, senders, edges.labels]), dtype)
        self.in_degrees = torch.tensor(edges.in_degrees, dtype=dtype)[:, None]
        out_degrees = torch.tensor(edges.out_degrees, dtype=dtype)[:, None]
        self.sender_shares = (size * out_degrees.clamp(min=1)).repeat(1, size)  # s d_u

        # Products with these repeat and add up entries faster than broadcasting over so few.
        identity = torch.eye(size, dtype=dtype)
        self.by_column = identity.repeat_interleave(size, dim=0)
        self.by_row = identity.repeat(size, 1)

        way = ByBundle if bundled and len(edges.senders) * size**2 >= LARGE else ByColumn
        self._arriving = way(edges.receivers, edges.senders, len(edges.out_degrees), size)
        self._leaving = way(edges.senders, edges.receivers, len(edges.out_degrees), size)

    def matrix(self, blocks: Tensor) -> sparse.sparray:
        """The matrix B with each edge's block at (receiver, sender)."""
        return self.edges.block_matrix(self._by_rows(blocks).view(-1, self.size, self.size).numpy())

    def times(self, blocks: Tensor) -> Step:
        """The map x → Bx, without gradients."""
        return self._arriving.of(blocks.detach())

    def transposed_times(self, blocks: Tensor) -> Step:
        """The map z → zB, without gradients."""
        return self._leaving.of(self._by_rows(blocks))

    def _by_rows(self, blocks: Tensor) -> Tensor:
        order = np.arange(self.size**2).reshape(self.size, self.size).T.ravel()
        return torch.from_numpy(blocks.detach().numpy().take(order, axis=1))


@per_graph
def wiring(
    graph: Graph, both_ways: bool, size: int, dtype: torch.dtype, bundled: bool = False
) -> Wiring:
    return Wiring(message_edges(graph, both_ways), size, dtype, bundled)
