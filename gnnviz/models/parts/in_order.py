"""A network that reads a node's neighbours in the order of their numbers, to show why none does."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Generator, Tensor

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.neighbours import neighbours
from gnnviz.graphs.products import Features
from gnnviz.models.parts.layers import Dense, Layer, StackSpec, glorot
from gnnviz.models.parts.spec import Model

SLOTS = 8  # the ninth neighbour has the weights of the first


class SlotLayer(Layer):
    def __init__(self, inputs: int, outputs: int, generator: Generator) -> None:
        super().__init__()
        self.own = Dense(inputs, outputs, generator, gain=0.3)
        self.slots = glorot(generator, inputs, SLOTS * outputs)

    def forward(self, h: Features, graph: Graph, noise: Generator | None = None) -> Tensor:
        edges = neighbours(graph)
        slots = (np.arange(len(edges.senders)) - edges.offsets[edges.receivers]) % SLOTS
        versions = (h @ self.slots).view(graph.node_count * SLOTS, -1)
        sent = versions.index_select(0, torch.from_numpy(edges.senders * SLOTS + slots))
        return self.own(h) + edges.inboxes.sum(sent)


@dataclass(frozen=True)
class InOrder(StackSpec):
    name = "in-order"
    title = "Reads neighbours in order"
    equivariant = False

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return self.stack(graph, outputs, lambda c, f: SlotLayer(c, f, generator))
