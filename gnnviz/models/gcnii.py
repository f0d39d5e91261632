"""GCNII: a GCN that can be deep, since every layer goes back to the start and changes little."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from types import MappingProxyType

import numpy as np
import torch
from torch import Generator, Tensor, nn

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.operators import renormalised_adjacency
from gnnviz.graphs.products import features, operator
from gnnviz.models.parts.layers import Dense, dropout, random_from
from gnnviz.models.parts.pictures import Frame, OnGraph, Picture, lengths
from gnnviz.models.parts.spec import Encoding, Model, ModelSpec, Preset, hidden_layer
from gnnviz.models.parts.workings import Step, Workings, impulse, weighted
from gnnviz.params import param

_LEVELS = 2**16

PAPER = Preset(
    "The paper's 64 layers",
    "cora",
    {
        "model.layers": 64,
        "model.hidden": 64,
        "model.dropout": 0.6,
        "epochs": 1500,
        "patience": 100,
        "keep": "loss",
    },
    "A plain GCN of this depth learns nothing. This takes a few minutes.",
)


@dataclass(frozen=True)
class GCNII(ModelSpec):
    name = "gcnii"
    title = "GCNII"
    paper = "Chen, Wei, Huang, Ding and Li (2020)"
    equation = (
        r"H' = \sigma\Big(\big((1 - \alpha)\,\hat A\,H + \alpha H_0\big)"
        r"\big((1 - \beta)\,I + \beta\,W\big)\Big)"
    )
    symbols = MappingProxyType(
        {
            "α": (
                "setting",
                "The share of its first vector that a node takes back in every layer.",
            ),
            "β": (
                "setting",
                "How much the layer's weights may change the vector. It shrinks with depth.",
            ),
            "H₀": (
                "values",
                "The first vectors of all nodes, made from their features.",
                "features",
            ),
            "h₀": ("values", "The node's first vector, made from its features.", "features"),
            "I": ("graph", "The identity matrix, which leaves a vector as it is.", ""),
        }
    )
    summary = "Every layer mixes a node's first vector back in, so that depth does not erase it."
    position = 290
    on_collections = MappingProxyType({"model.layer_decay": 0})
    presets = (PAPER,)

    layers: int = param(8, "Rounds of message passing.", low=1, high=64)
    hidden: int = param(32, "Channels in each layer.", low=1, high=256)
    dropout: float = param(0.5, "Share of a layer's inputs zeroed in training.", low=0, high=0.95)
    alpha: float = param(0.1, "α: the share of the first vector in every layer.", low=0, high=1)
    strength: float = param(
        0.5, "Layer k gives its weights the share β = ln(strength / k + 1).", low=0, high=1.5
    )
    layer_decay: float = param(
        0.01, "Weight decay on the layers' W. The usual one acts on the rest.", low=0, high=10
    )

    @property
    def hops(self) -> int:
        return self.layers

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return InitialResidualNetwork(self, graph, outputs, generator)


class InitialResidualNetwork(Model):
    def __init__(self, spec: GCNII, graph: Graph, outputs: int, generator: Generator) -> None:
        super().__init__()
        self.spec, limit = spec, spec.hidden**-0.5
        self.embed = Dense(graph.feature_count, spec.hidden, generator)
        shape = (spec.layers, spec.hidden, spec.hidden)
        self.weights = nn.Parameter(torch.empty(shape).uniform_(-limit, limit, generator=generator))
        self.output = Dense(spec.hidden, outputs, generator)

    def mixers(self) -> Tensor:
        """(1 − β) I + β W for each layer."""
        depths = torch.arange(1, self.spec.layers + 1, dtype=self.dtype)
        beta = (self.spec.strength / depths).log1p()[:, None, None]
        return (1 - beta) * torch.eye(self.spec.hidden, dtype=self.dtype) + beta * self.weights

    def first(self, graph: Graph, noise: Generator | None = None) -> Tensor:
        return self.embed(dropout(features(graph, self.dtype), self.spec.dropout, noise)).relu()

    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        spec, rate = self.spec, 0 if noise is None else self.spec.dropout
        random = random_from(noise) if noise is not None and rate else None
        # Dropout's scale goes into Â, which saves a pass over the vectors in every layer.
        a_hat = operator(graph, renormalised_adjacency, self.dtype)
        spread = replace(a_hat, values=a_hat.values * ((1 - spec.alpha) / (1 - rate)))
        h, hidden = self.first(graph, noise), {}
        start = spec.alpha * h
        for depth, mixer in enumerate(self.mixers().unbind(), start=1):
            kept = h if random is None else h * _kept(h, rate, random)
            h = hidden[hidden_layer(depth)] = ((spread @ kept).add_(start) @ mixer).relu_()
        decay = None if noise is None else spec.layer_decay / 2 * self.weights.square().sum()
        return Encoding(hidden, self.output(dropout(h, spec.dropout, noise)), penalty=decay)

    def decayed(self) -> Iterable[nn.Parameter]:
        return [*self.embed.parameters(), *self.output.parameters()]

    def workings(self, graph: Graph) -> Workings:
        h = first = self.first(graph)
        a_hat, alpha = operator(graph, renormalised_adjacency, self.dtype), self.spec.alpha
        before, found = [Step("h₀ = ReLU(xW₀ + b₀)", first)], {}
        for (name, updated), mixer in zip(self(graph).hidden.items(), self.mixers(), strict=True):
            m = (1 - alpha) * (a_hat @ h) + alpha * first
            arriving = weighted(lambda n: (1 - alpha) * (a_hat @ impulse(first, n)), h[:, None])
            found[name] = [
                *before,
                Step("m = Σᵤ (1 − α) Â[n, u] · hᵤ + α h₀", m, arriving, {"α h₀": alpha * first}),
                Step("a = (1 − β) m + β mW", m @ mixer),
                Step("h′ = ReLU(a)", updated),
            ]
            h, before = updated, []
        return found

    def pictures(self, graph: Graph, node: int) -> list[Picture]:
        frames = [Frame(name, lengths(h - h[node])) for name, h in self(graph).hidden.items()]
        note = (
            "How far each node's vector is from this node's. In a plain GCN these distances "
            "fade with depth. Here they last, since every layer adds the first vectors again."
        )
        return [OnGraph("Nodes stay apart", note, frames, "Distance")]


def _kept(like: Tensor, rate: float, random: np.random.Generator) -> Tensor:
    """Dropout's ones and zeros. 16 random bits for each are several times as fast as a float."""
    count = like.numel()
    draws = random.bit_generator.random_raw(-(-count // 4)).view(np.uint16)[:count]
    kept = torch.empty(like.shape, dtype=like.dtype)
    np.greater_equal(draws, round(rate * _LEVELS), out=kept.numpy().reshape(-1))
    return kept
