"""GAT: each node learns how much to listen to each of its neighbours."""

from dataclasses import dataclass
from types import MappingProxyType

import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import elu, leaky_relu

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.neighbours import Neighbours, neighbours_and_self
from gnnviz.graphs.products import Features
from gnnviz.models.parts.layers import Layer, Stack, StackSpec, dropout, glorot
from gnnviz.models.parts.pictures import Frame, Links, OnGraph, Picture
from gnnviz.models.parts.spec import Model
from gnnviz.models.parts.workings import Step, from_senders
from gnnviz.params import param


@dataclass(frozen=True)
class GAT(StackSpec):
    name = "gat"
    title = "GAT"
    paper = "Veličković, Cucurull, Casanova, Romero, Liò and Bengio (2018)"
    equation = (
        r"h'_n = \sigma\big(\sum_{u} \alpha_{nu}\,h_u W\big),\quad "
        r"\alpha_{nu} = \mathrm{softmax}_u\,\mathrm{LeakyReLU}(w^\top [h_n W, h_u W])"
    )
    symbols = MappingProxyType(
        {
            "α": (
                "graph",
                "The attention that n pays to u. A node's attentions add up to 1.",
                "edges factors",
            ),
            "w": ("weights", "A learned vector, which scores how well two nodes go together."),
            "LeakyReLU": (
                "function",
                "Like ReLU, but it shrinks negative numbers and does not turn them into 0.",
            ),
        }
    )
    summary = "A node weighs its neighbours by attention, which it works out from their features."
    position = 270
    training = MappingProxyType({"learning_rate": 0.005, "epochs": 300, "patience": 100})

    hidden: int = param(64, "Channels in each hidden layer, over all heads.", low=1, high=256)
    dropout: float = param(
        0.6, "Share of the inputs and of the attention zeroed in training.", low=0, high=0.95
    )
    heads: int = param(8, "Attention heads in each hidden layer.", low=1, high=16)

    @property
    def hops(self) -> int:
        return self.layers

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        width = max(1, self.hidden // self.heads)
        inputs = [graph.feature_count, *[self.heads * width] * (self.layers - 1)]
        shapes = [*[(self.heads, width)] * (self.layers - 1), (1, outputs)]
        layers = [
            AttentionLayer(c, *shape, self.dropout, generator)
            for c, shape in zip(inputs, shapes, strict=True)
        ]
        return AttentionNetwork(layers, self.dropout, self.skips)


class AttentionLayer(Layer):
    def __init__(
        self, inputs: int, heads: int, width: int, dropout: float, generator: Generator
    ) -> None:
        super().__init__()
        self.dropout = dropout
        self.weight = glorot(generator, inputs, heads * width)
        self.as_receiver = glorot(generator, heads, width)
        self.as_sender = glorot(generator, heads, width)
        self.bias = nn.Parameter(torch.zeros(heads * width))

    def attend(self, h: Features, edges: Neighbours) -> tuple[Tensor, Tensor]:
        """hW [nodes, heads, width], and α [edges, heads]."""
        values = h @ self.weight
        asked = edges.inboxes.spread(values @ torch.block_diag(*self.as_receiver).T)
        offered = edges.sent(values @ torch.block_diag(*self.as_sender).T)
        attention = edges.inboxes.softmax(leaky_relu(asked + offered, 0.2))
        return values.unflatten(1, self.as_sender.shape), attention

    def forward(self, h: Features, graph: Graph, noise: Generator | None = None) -> Tensor:
        edges = neighbours_and_self(graph)
        values, attention = self.attend(h, edges)
        attention = dropout(attention, self.dropout, noise)
        return edges.blend(attention, values).flatten(1) + self.bias

    def steps(self, h: Features, graph: Graph) -> list[Step]:
        edges, a = neighbours_and_self(graph), self(h, graph)
        values, attention = self.attend(h, edges)
        by_head = (a - self.bias).view_as(values)
        heads = [
            Step(
                f"head {k + 1} = Σᵤ αₙᵤ · hᵤW",
                by_head[:, k],
                from_senders(edges, values[:, k], attention[:, k]),
            )
            for k in range(values.shape[1])
        ]
        return [*heads, Step("a = [the heads, side by side] + b", a)]


class AttentionNetwork(Stack):
    activation_name = "ELU"

    def activation(self, a: Tensor) -> Tensor:
        return elu(a)

    def decayed(self) -> list[nn.Parameter]:
        return list(self.parameters())

    def pictures(self, graph: Graph, node: int) -> list[Picture]:
        edges, frames = neighbours_and_self(graph), []
        for depth, (layer, h) in enumerate(zip(self.layers, self.inputs(graph), strict=True), 1):
            for head, shares in enumerate(layer.attend(h, edges)[1].T.numpy(), 1):
                own = shares[edges.senders == edges.receivers]
                links = Links(edges.senders, edges.receivers, shares)
                frames.append(Frame(f"Layer {depth}, head {head}", own, links))
        note = (
            "A wedge is as wide as the attention that the node at its broad end pays. "
            "The colour is what a node keeps for itself; with the wedges it sums to 1."
        )
        return [OnGraph("Attention", note, frames, "Attention α")]
