"""What Scarselli's networks share: their parameters, and how they read the labels."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import ClassVar, NamedTuple

import torch
from torch import Generator, Tensor, nn

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.hubs import with_hubs
from gnnviz.graphs.messages import MessageEdges, message_edges
from gnnviz.graphs.neighbours import Neighbours
from gnnviz.graphs.products import features
from gnnviz.models.parts.layers import Dense, dropout, glorot
from gnnviz.models.parts.recurrent import (
    Condition,
    FixedPointModel,
    FixedPointSpec,
    Labels,
    Remedy,
    damping_param,
    iterations_param,
    lowered,
    tolerance_param,
    typical_length,
)
from gnnviz.models.parts.wiring import Wiring, wiring
from gnnviz.models.parts.workings import Arriving, along
from gnnviz.params import param

SYMBOLS: dict[str, tuple[str, ...]] = {
    "μ": (
        "setting",
        "How large the Jacobian's norm may be. Below 1, the update is a contraction.",
        "norm",
    ),
    "β": ("setting", "How much a norm above μ is penalised in the loss."),
    "max": ("operator", "The larger of the two, so a norm below μ costs nothing."),
    "g": ("weights", "The output network, which turns a node's state and features into scores."),
}


class Reader(NamedTuple):
    """A first layer's weights on the node labels."""

    width: int
    gain: float = 1  # a fixed factor on them: under weight decay, a small one makes the path costly
    spread: float = 0.2  # of the initial weights, beside Glorot's: little noise to unlearn


@dataclass(frozen=True)
class ScarselliSpec(FixedPointSpec):
    """Builds a `ScarselliModel`."""

    paper = "Scarselli, Gori, Tsoi, Hagenbuchner and Monfardini (2009)"
    training = MappingProxyType({"weight_decay": 5e-3})
    on_collections = MappingProxyType({"model.special_node": "added"})
    condition = Condition("‖J‖₁", r"\|J\|_1", "", ("μ", "mu"))

    state: int = param(6, "Size s of each node's state.", low=1, high=16)
    hidden: int = param(16, "Hidden units in each small network; 0 for none.", low=0, high=128)
    mu: float = param(0.9, "μ: how large ‖J‖₁ may be. Below 1, F contracts.", low=0.01, high=10)
    dropout: float = param(0.5, "Share of the features zeroed in training.", low=0, high=0.95)
    embedding: int = param(
        0, "Size of a learned embedding of the features; 0 uses them as they are.", low=0, high=128
    )
    tolerance: float = tolerance_param(1e-3)
    max_iterations: int = iterations_param(50)
    damping: float = damping_param()
    messages: str = param(
        "both", "Which way messages cross a directed edge.", choices=("both", "forward")
    )
    output: str = param(
        "network",
        "A network on the state and the features, or the state's first entry times that.",
        choices=("network", "product"),
    )
    special_node: str = param(
        "first",
        "Where a whole graph's output is read: its first node, or one added and joined to all.",
        choices=("first", "added"),
    )

    def edges(self, graph: Graph) -> MessageEdges:
        return message_edges(graph, self.messages == "both")

    def for_whole_graphs(self, graph: Graph) -> Graph:
        return with_hubs(graph) if self.special_node == "added" else graph

    def pool(self, scores: Tensor, graph: Graph) -> Tensor:
        added = self.special_node == "added"
        return scores[-graph.graph_count :] if added else scores[graph.first_nodes]

    def tightened(self) -> Remedy | None:
        return lowered("μ", "mu", self.mu, ScarselliSpec.mu)


class ScarselliModel(FixedPointModel):
    """z = F(z), and the output y_n = g(z_n, x_n). The reader named "g" is the output's."""

    output_equation = "y = g(z, x)"
    tanh: ClassVar[type[nn.Module]] = nn.Tanh

    def __init__(
        self,
        spec: ScarselliSpec,
        graph: Graph,
        outputs: int,
        generator: Generator,
        readers: Mapping[str, Reader],
    ) -> None:
        super().__init__(spec)
        self.dropout = spec.dropout
        self.both_ways, self.size = spec.messages == "both", spec.state
        self.multiplied = spec.output == "product"
        self.embedding = (
            glorot(generator, graph.feature_count, spec.embedding) if spec.embedding else None
        )
        inputs = spec.embedding or graph.feature_count
        weights = [
            glorot(generator, inputs, each.width, gain=each.spread) for each in readers.values()
        ]
        self.first = nn.Parameter(torch.cat(tuple(weights), dim=1).detach())
        self.widths = {name: reader.width for name, reader in readers.items()}
        gains = torch.cat([gain * torch.ones(width) for width, gain, _ in readers.values()])
        # Features come in any unit. So scaled, one set of defaults suits them all.
        self.gains = nn.Buffer(gains / typical_length(graph), persistent=False)
        self.g_state = Dense(spec.state, self.widths["g"], generator)
        self.g_rest = self.rest_of_network(spec.hidden, outputs, generator)

    def rest_of_network(
        self, hidden: int, outputs: int, generator: Generator, gain: float = 1
    ) -> nn.Sequential:
        """What follows a first layer of width `hidden or outputs`."""
        layers = [self.tanh(), Dense(hidden, outputs, generator, gain)] if hidden else []
        return nn.Sequential(*layers)

    def labels(self, graph: Graph, noise: Generator | None = None) -> Labels:
        """The labels after each network's first weights: one product, and once a node."""
        labels = dropout(features(graph, self.dtype), self.dropout, noise)
        if self.embedding is not None:
            labels = labels @ self.embedding
        parts = (labels @ (self.first * self.gains)).split(list(self.widths.values()), dim=1)
        return dict(zip(self.widths, parts, strict=True))

    def wires(self, graph: Graph) -> Wiring:
        return wiring(graph, self.both_ways, self.size, self.dtype)

    def read_out(self, state: Tensor, labels: Labels) -> Tensor:
        scores = self.g_rest(self.g_state(state) + labels["g"])
        return state[:, :1] * scores if self.multiplied else scores

    def decayed(self) -> Iterable[nn.Parameter]:
        """Not the biases, which hold how states pass on where the labels say nothing."""
        return [weights for weights in self.parameters() if weights.dim() > 1]


class EdgeInput(nn.Module):
    """A first layer on [x_n, e_nu, x_u], from the readers named "receiver" and "sender"."""

    def __init__(self, edges: MessageEdges, outputs: int, generator: Generator) -> None:
        super().__init__()
        self.weight = glorot(generator, edges.labels.shape[1], outputs, gain=0.1)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, labels: Labels, wires: Wiring) -> Tensor:
        rows = [labels["receiver"], labels["sender"] + self.bias, self.weight]
        return wires.from_labels @ torch.cat(rows)


def carried(wires: Wiring, messages: Tensor) -> Arriving:
    """`messages` has a row for each of the wiring's edges."""
    edges = Neighbours(wires.edges.senders, wires.edges.receivers, len(wires.in_degrees))
    return along(edges, messages.__getitem__)
