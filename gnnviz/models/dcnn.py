"""DCNN: features diffused for 0, 1, … K hops, with one weight for each hop and feature."""

from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import torch
from torch import Generator, Tensor, nn

from gnnviz.graphs.diffusion import diffused, sparse_hops, transition
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.neighbours import members
from gnnviz.graphs.products import Features, Operator, dense_features, features, operator
from gnnviz.models.parts.layers import Layer, Stack, dropout, glorot
from gnnviz.models.parts.pictures import Frame, Heat, OnGraph, Picture
from gnnviz.models.parts.spec import OUTPUT_LAYER, Encoding, Model, ModelSpec, Preset
from gnnviz.models.parts.workings import Arriving, Step, Workings, impulse, weighted
from gnnviz.params import param

_DRAWN_FEATURES = 40


@dataclass(frozen=True)
class DCNN(ModelSpec):
    name = "dcnn"
    title = "DCNN"
    paper = "Atwood and Towsley (2016)"
    equation = r"H' = \tanh\left(W^c \odot [X, PX, \dots, P^K X]\right),\quad Y = H'\,W^d"
    symbols = MappingProxyType(
        {
            "P": (
                "graph",
                "One step of a random walk: the chance of going from a node to each of its "
                "neighbours.",
            ),
            "Wᶜ": ("weights", "One learned weight for each hop and each feature."),
            "Wᵈ": ("weights", "The learned weights that turn all the hops into scores."),
        }
    )
    summary = "A random walk spreads the features, and each hop of each feature has one weight."
    position = 200
    kept_per_unit = 0  # only the single-power form has a hidden layer
    training = MappingProxyType(
        {"optimiser": "adagrad", "learning_rate": 0.1, "loss": "hinge", "weight_decay": 1e-4}
    )
    on_collections = MappingProxyType(
        {"model.order": 5, "learning_rate": 1, "epochs": 200, "patience": 100}
    )
    presets = (
        Preset(
            "A third of the nodes labelled",
            "pubmed",
            {
                "split": "thirds",
                "epochs": 100,
                "learning_rate": 1,
                "weight_decay": 1e-6,
                "model.dropout": 0.1,
            },
            "With thousands of labels, the usual decay and dropout only hold the network back.",
        ),
    )

    order: int = param(2, "K: the number of hops, or the single power.", low=1, high=10)
    layer: str = param(
        "all-hops",
        "The paper's layer, or σ(P^K X W), the different one that surveys give.",
        choices=("all-hops", "single-power"),
    )
    hidden: int = param(32, "Channels of the single-power layer.", low=1, high=256)
    dropout: float = param(0.5, "Share of the inputs zeroed in training.", low=0, high=0.95)

    @property
    def formula(self) -> str:
        return self.equation if self.layer == "all-hops" else r"H' = \sigma\left(P^K X\,W\right)"

    @property
    def hops(self) -> int:
        return self.order

    def build(self, graph: Graph, outputs: int, generator: Generator, whole: bool = False) -> Model:
        if self.layer == "all-hops":
            return DiffusionNetwork(self, graph, outputs, generator, whole)
        first = PowerLayer(self.order, graph.feature_count, self.hidden, generator)
        return PowerNetwork([first, PowerLayer(0, self.hidden, outputs, generator)], self.dropout)

    def build_for_graphs(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return self.build(graph, outputs, generator, whole=True)


class DiffusionNetwork(Model):
    """T_k = P T_{k−1} is found once, by sparse products. No power of P is ever formed."""

    def __init__(
        self, spec: DCNN, graph: Graph, outputs: int, generator: Generator, whole: bool
    ) -> None:
        super().__init__()
        self.spec, self.whole = spec, whole
        shape = (spec.order + 1, graph.feature_count)
        self.weights = nn.Parameter(0.01 * torch.randn(shape, generator=generator))
        self.dense = nn.Parameter(0.01 * torch.randn(*shape, outputs, generator=generator))
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        # Dropping a weight drops that hop of that feature at every node, at no cost.
        weights = dropout(self.weights, self.spec.dropout, noise)
        if self.whole:
            hops = self._dense_hops(graph)
            z = (weights.flatten() * members(graph).mean(torch.cat(hops, dim=1))).tanh()
            scores = z @ self.dense.flatten(0, 1) + self.bias
            return Encoding({_hop(k): t for k, t in enumerate(hops)}, scores, pooled=z)
        if isinstance(features(graph, self.dtype), Operator):
            stored = sparse_hops(graph, self.spec.order, self.dtype)
            shares = [t.tanh_times(weights[k], self.dense[k]) for k, t in enumerate(stored)]
        else:
            hops = self._dense_hops(graph)
            shares = [(weights[k] * t).tanh() @ self.dense[k] for k, t in enumerate(hops)]
        hidden = {_hop(k): share for k, share in enumerate(shares)}
        return Encoding(hidden, sum(shares, self.bias))

    def _dense_hops(self, graph: Graph) -> list[Tensor]:
        return diffused(graph, dense_features(graph, self.dtype), self.spec.order)

    def workings(self, graph: Graph) -> Workings:
        encoding, hops, found = self(graph), self._dense_hops(graph), {}
        for k, (name, share) in enumerate(encoding.hidden.items()):
            found[name] = [
                Step(f"m = Σᵤ {_power(k)}[n, u] · xᵤ", hops[k], _walked(graph, k, hops[0]))
            ]
            if not self.whole:
                z = Step("h′ = tanh(Wᶜ ⊙ m)", (self.weights[k] * hops[k]).tanh())
                found[name] += [z, Step("This hop's share of the scores = h′Wᵈ", share)]
        if not self.whole:
            terms = encoding.hidden | {"b": self.bias}
            found[OUTPUT_LAYER] = [Step("y = the hops' shares + b", encoding.scores, own=terms)]
        return found

    def pictures(self, graph: Graph, node: int) -> list[Picture]:
        weights = self.weights.numpy()
        largest = np.sort(np.argsort(-np.abs(weights).sum(axis=0))[:_DRAWN_FEATURES])
        cut = len(largest) < weights.shape[1]
        note = "One weight for each hop of each feature."
        x = f"The {len(largest)} features with the largest weights" if cut else "Feature"
        heat = Heat("The weights Wᶜ", note, weights[:, largest], x, "Hop")
        return [_diffusion(graph, node, self.spec.order), heat]


class PowerLayer(Layer):
    def __init__(self, power: int, inputs: int, outputs: int, generator: Generator) -> None:
        super().__init__()
        self.power, self.theta = power, glorot(generator, inputs, outputs)

    def forward(self, h: Features, graph: Graph, noise: Generator | None = None) -> Tensor:
        return diffused(graph, h @ self.theta, self.power)[-1]

    def steps(self, h: Features, graph: Graph) -> list[Step]:
        arriving = _walked(graph, self.power, h @ self.theta)
        return [Step(f"a = Σᵤ {_power(self.power)}[n, u] · hᵤW", self(h, graph), arriving)]


class PowerNetwork(Stack):
    def pictures(self, graph: Graph, node: int) -> list[Picture]:
        return [_diffusion(graph, node, self.layers[0].power)]


def _hop(k: int) -> str:
    return f"Hop {k}"


def _power(k: int) -> str:
    return "P" + str(k).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def _walked(graph: Graph, hops: int, vectors: Tensor) -> Arriving:
    back = operator(graph, transition, vectors.dtype).T

    def chances(node: int) -> Tensor:
        row = impulse(vectors, node)
        for _ in range(hops):
            row = back @ row
        return row

    return weighted(chances, vectors[:, None])


def _diffusion(graph: Graph, node: int, hops: int) -> Picture:
    rows = [1.0 * (np.arange(graph.node_count) == node)]
    for _ in range(hops):
        rows.append(rows[-1] @ transition(graph))
    note = "Where a walker from this node is after each hop. The node reads the features there."
    frames = [Frame(_hop(k), row) for k, row in enumerate(rows) if k]
    return OnGraph("Diffusion", note, frames, "Probability", "reach")
