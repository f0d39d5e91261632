"""MPNN: each edge's label becomes a matrix for its message, and a GRU takes the messages in."""

from dataclasses import dataclass
from types import MappingProxyType

import torch
from torch import Generator, Tensor, nn

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.neighbours import Groups, edge_labels, members, neighbours
from gnnviz.graphs.products import features
from gnnviz.models.parts.layers import Dense, dropout, glorot, recurrent_cell
from gnnviz.models.parts.pictures import Frame, Links, OnGraph, Picture, lengths
from gnnviz.models.parts.spec import Encoding, Model, ModelSpec
from gnnviz.models.parts.workings import Step, Workings, along
from gnnviz.params import param

_SET2SET_STEPS = 3


@dataclass(frozen=True)
class MPNN(ModelSpec):
    name = "mpnn"
    title = "MPNN"
    paper = "Gilmer, Schoenholz, Riley, Vinyals and Dahl (2017)"
    equation = r"m_n = \sum_{u \to n} \mathrm{Net}(e_{un})\,h_u,\quad h'_n = \mathrm{GRU}(h_n, m_n)"
    symbols = MappingProxyType(
        {
            "Net": ("weights", "A small network that turns an edge's features into a matrix."),
            "GRU": (
                "weights",
                "A gated recurrent unit: it learns how much of the old vector to keep, and how "
                "much of the messages to take in.",
            ),
        }
    )
    summary = "Each kind of edge transforms messages in its own way. All steps share their weights."
    position = 230
    training = MappingProxyType({"learning_rate": 0.005})
    on_collections = MappingProxyType({"model.hidden": 32})

    steps: int = param(3, "Rounds of message passing.", low=1, high=16)
    hidden: int = param(16, "Size of each node's state.", low=1, high=64)
    edge_hidden: int = param(4, "Hidden units in the edge network.", low=1, high=16)
    dropout: float = param(0.5, "Share of the features zeroed in training.", low=0, high=0.95)
    readout: str = param("set2set", "How a whole graph is read.", choices=("set2set", "sum"))

    @property
    def hops(self) -> int:
        return self.steps

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return MessageNetwork(self, graph, outputs, generator, None)

    def build_for_graphs(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        readout = (Set2Set if self.readout == "set2set" else Total)(self.hidden, generator)
        return MessageNetwork(self, graph, outputs, generator, readout)


class Total(nn.Module):
    def __init__(self, width: int, generator: Generator) -> None:
        super().__init__()
        self.width = width

    def forward(self, h: Tensor, graphs: Groups) -> Tensor:
        return graphs.sum(h)


class Set2Set(nn.Module):
    """An LSTM asks each graph's nodes a few questions by attention (Vinyals et al. 2016)."""

    def __init__(self, width: int, generator: Generator) -> None:
        super().__init__()
        self.width = 2 * width
        self.cell = recurrent_cell(nn.LSTMCell, 2 * width, width, generator)

    def forward(self, h: Tensor, graphs: Groups) -> Tensor:
        answer, state = h.new_zeros(graphs.count, self.width), None
        for _ in range(_SET2SET_STEPS):
            question, _ = state = self.cell(answer, state)
            attention = graphs.softmax((h * graphs.spread(question)).sum(dim=1, keepdim=True))
            answer = torch.cat([question, graphs.sum(attention * h)], dim=1)
        return answer


class MessageNetwork(Model):
    """Net(e) = Σ_k φ_k(e) M_k, the last layer of the edge network written out.

    So each node is multiplied by the few M_k, and no edge needs a d×d matrix of its own.
    """

    def __init__(
        self,
        spec: MPNN,
        graph: Graph,
        outputs: int,
        generator: Generator,
        readout: Set2Set | Total | None,
    ) -> None:
        super().__init__()
        self.spec, self.readout, d = spec, readout, spec.hidden
        self.embed = Dense(graph.feature_count, d, generator)
        self.edge_first = Dense(
            edge_labels(graph, torch.float32).shape[1], spec.edge_hidden, generator
        )
        self.matrices = glorot(generator, d, spec.edge_hidden + 1, d, gain=0.3)
        self.update = recurrent_cell(nn.GRUCell, d, d, generator)
        self.output = Dense(d if readout is None else readout.width, outputs, generator)

    def shares(self, graph: Graph) -> Tensor:
        """φ [edges, units + 1]. The last is 1, for the bias."""
        units = self.edge_first(edge_labels(graph, self.dtype)).tanh()
        return nn.functional.pad(units, (0, 1), value=1)

    def versions(self, h: Tensor) -> Tensor:
        return (h @ self.matrices.flatten(1)).unflatten(1, self.matrices.shape[1:])

    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        h = self.embed(dropout(features(graph, self.dtype), self.spec.dropout, noise))
        hidden, shares = {"Embedding": h}, self.shares(graph)
        for step in range(1, self.spec.steps + 1):
            h = self.update(neighbours(graph).blend(shares, self.versions(h)).sum(dim=1), h)
            hidden[f"Step {step}"] = h
        pooled = None if self.readout is None else self.readout(h, members(graph))
        return Encoding(hidden, self.output(h if pooled is None else pooled), pooled=pooled)

    def messages(self, h: Tensor, graph: Graph) -> Tensor:
        """[edges, d]."""
        return torch.einsum(
            "ek,ekd->ed", self.shares(graph), neighbours(graph).sent(self.versions(h))
        )

    def workings(self, graph: Graph) -> Workings:
        (first, h), *later = self(graph).hidden.items()
        edges, found = neighbours(graph), {first: [Step("h = xW + b", h)]}
        for name, updated in later:
            total = edges.blend(self.shares(graph), self.versions(h)).sum(dim=1)
            arriving = along(edges, self.messages(h, graph).__getitem__)
            found[name] = [
                Step("m = Σᵤ Net(eᵤₙ) hᵤ", total, arriving),
                Step("h, from the step before", h),
                Step("h′ = GRU(h, m)", updated),
            ]
            h = updated
        return found

    def pictures(self, graph: Graph, node: int) -> list[Picture]:
        frames = [
            Frame(
                f"Step {step}",
                links=Links(graph.senders, graph.receivers, lengths(self.messages(h, graph))),
            )
            for step, h in enumerate(list(self(graph).hidden.values())[:-1], start=1)
        ]
        note = "A wedge is as wide as the message that arrives at its broad end is large."
        return [OnGraph("Messages", note, frames, "Length of the message")]
