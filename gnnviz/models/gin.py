"""GIN: a sum and a small network, which tell apart as many graphs as message passing can."""

from dataclasses import dataclass
from functools import partial
from types import MappingProxyType
from typing import Any

import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import batch_norm

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.neighbours import members, neighbours
from gnnviz.graphs.products import Features, features
from gnnviz.models.parts.layers import Dense, dropout
from gnnviz.models.parts.pictures import Frame, OnGraph, Picture, lengths
from gnnviz.models.parts.residual import Residual, residual_setting
from gnnviz.models.parts.spec import Encoding, Model, ModelSpec, hidden_layer
from gnnviz.models.parts.workings import Step, Workings, from_senders
from gnnviz.params import param


@dataclass(frozen=True)
class GIN(ModelSpec):
    name = "gin"
    title = "GIN"
    paper = "Xu, Hu, Leskovec and Jegelka (2019)"
    equation = r"h'_n = \mathrm{MLP}\big((1 + \epsilon)\,h_n + \sum_{u \to n} h_u\big)"
    symbols = MappingProxyType(
        {
            "ε": (
                "weights",
                "How much more a node's own vector counts than a neighbour's.",
                "node",
            ),
        }
    )
    summary = "A sum keeps count of the neighbours, which a mean or a maximum forgets."
    position = 280
    on_collections = MappingProxyType(
        {"model.layers": 3, "model.hidden": 32, "model.normalise": "batch"}
    )

    layers: int = param(2, "Rounds of message passing.", low=1, high=16)
    hidden: int = param(32, "Channels in each layer.", low=1, high=256)
    dropout: float = param(0.5, "Share of a layer's inputs zeroed in training.", low=0, high=0.95)
    residual: str = residual_setting()
    epsilon: str = param("zero", "Fix ε at 0, or learn it.", choices=("zero", "learned"))
    normalise: str = param(
        "none", "Batch normalisation inside each small network.", choices=("none", "batch")
    )

    @property
    def formula(self) -> str:
        return Residual.of(self.residual, self.layers).written(self.equation)

    @property
    def hops(self) -> int:
        return self.layers

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return IsomorphismNetwork(self, graph, outputs, generator, whole=False)

    def build_for_graphs(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return IsomorphismNetwork(self, graph, outputs, generator, whole=True)


class SumLayer(nn.Module):
    """The small network's first weights act before the sum, which is the same and far cheaper."""

    def __init__(self, spec: GIN, inputs: int, generator: Generator) -> None:
        super().__init__()
        self.first = Dense(inputs, spec.hidden, generator)
        self.second = Dense(spec.hidden, spec.hidden, generator)
        self.epsilon = nn.Parameter(torch.zeros(())) if spec.epsilon == "learned" else 0.0
        self.norm = nn.BatchNorm1d(spec.hidden) if spec.normalise == "batch" else None

    def summed(self, h: Features, graph: Graph) -> Tensor:
        narrowed = h @ self.first.weight
        return (1 + self.epsilon) * narrowed + neighbours(graph).sum(narrowed) + self.first.bias

    def forward(self, h: Features, graph: Graph, training: bool = False) -> Tensor:
        a = self.summed(h, graph)
        if norm := self.norm:
            statistics = (norm.running_mean, norm.running_var)
            a = batch_norm(a, *statistics, norm.weight, norm.bias, training and len(a) > 1)
        return self.second(a.relu()).relu()

    def steps(self, h: Features, graph: Graph) -> list[Step]:
        narrowed = h @ self.first.weight
        own = {"(1 + ε) hW₁": (1 + self.epsilon) * narrowed, "b₁": self.first.bias}
        arriving = from_senders(neighbours(graph), narrowed)
        inner = "norm(a)" if self.norm else "a"
        return [
            Step("a = (1 + ε) hW₁ + Σᵤ hᵤW₁ + b₁", self.summed(h, graph), arriving, own),
            Step(f"h′ = ReLU(ReLU({inner}) W₂ + b₂)", self(h, graph)),
        ]


class IsomorphismNetwork(Model):
    """The output reads every layer, summed over the graph if it is for a whole one."""

    def __init__(
        self, spec: GIN, graph: Graph, outputs: int, generator: Generator, whole: bool
    ) -> None:
        super().__init__()
        self.dropout, self.whole = spec.dropout, whole
        self.skips = Residual.of(spec.residual, spec.layers)
        inputs = [graph.feature_count, *[spec.hidden] * (spec.layers - 1)]
        self.layers: Any = nn.ModuleList(SumLayer(spec, c, generator) for c in inputs)
        self.output = Dense(spec.layers * spec.hidden, outputs, generator, gain=0.1)

    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        thinned = partial(dropout, rate=self.dropout, noise=noise)
        h, hidden = features(graph, self.dtype), {}
        for depth, layer in enumerate(self.layers, start=1):
            update = layer(thinned(h), graph, noise is not None)
            h = hidden[hidden_layer(depth)] = self.skips.joined(depth, h, update)
        joined = torch.cat(list(hidden.values()), dim=1)
        pooled = members(graph).sum(joined) if self.whole else None
        scores = self.output(thinned(joined if pooled is None else pooled))
        return Encoding(hidden, scores, pooled=pooled)

    def workings(self, graph: Graph) -> Workings:
        hidden = self(graph).hidden
        inputs = [features(graph, self.dtype), *hidden.values()]
        return {
            hidden_layer(depth): self.skips.steps(depth, h, layer.steps(h, graph))
            for depth, (layer, h) in enumerate(zip(self.layers, inputs, strict=False), start=1)
        }

    def pictures(self, graph: Graph, node: int) -> list[Picture]:
        hidden = self(graph).hidden.items()
        frames = [Frame(name, lengths(h - h[node]).round(5)) for name, h in hidden]
        note = (
            "Grey nodes have exactly this node's vector: so far, their surroundings look the same. "
            "Each layer sees one hop further, as each round of the Weisfeiler–Lehman test does."
        )
        return [OnGraph("Which nodes it tells apart", note, frames, "Distance", "reach")]
