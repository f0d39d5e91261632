"""The plainest graph network: aggregate, multiply by W, apply ReLU. It can be checked by hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import torch
from torch import Generator, Tensor

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.neighbours import Neighbours, neighbours_and_self
from gnnviz.graphs.products import Features, dense_features
from gnnviz.models.parts.layers import Layer, Stack, StackSpec, dropout, glorot
from gnnviz.models.parts.residual import Residual
from gnnviz.models.parts.spec import OUTPUT_LAYER, Encoding, Model, hidden_layer
from gnnviz.models.parts.workings import Step, Workings, from_senders
from gnnviz.params import param

AGGREGATIONS = {
    "sum": ("m = Σᵤ hᵤ", r"\sum_u h_u"),
    "mean": ("m = Σᵤ hᵤ / dₙ", r"\frac{1}{d_n} \sum_u h_u"),
    "max": ("m = maxᵤ hᵤ", r"\max_u h_u"),
    "gcn": ("m = Σᵤ hᵤ / √(dₙ dᵤ)", r"\sum_u \frac{h_u}{\sqrt{d_n d_u}}"),
}
_NOTE = "u is the node n itself and each of its neighbours, and d counts those."


def aggregate(how: str, h: Tensor, edges: Neighbours) -> Tensor:
    if how == "max":
        return edges.max(h)
    receiving, sending = _scales(how, edges, h.dtype)
    return receiving * edges.sum(sending * h)


def chain(how: str, weights: Sequence[Tensor], graph: Graph, skips: Residual) -> Workings:
    """Each step is computed from the one before, so that a gradient reaches them all."""
    *inner, last = weights
    h, found = dense_features(graph, last.dtype), {}
    for depth, weight in enumerate(inner, start=1):
        steps = _steps(how, h, weight, graph)
        active = Step("h′ = ReLU(z)", steps[-1].value.relu(), operation="relu")
        steps = found[hidden_layer(depth)] = skips.steps(depth, h, [*steps, active])
        h = steps[-1].value
    return found | {OUTPUT_LAYER: _steps(how, h, last, graph)}


def _scales(how: str, edges: Neighbours, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    """[nodes, 1] each. An edge's factor is its receiver's scale times its sender's."""
    powers = {"mean": (-1, 0), "gcn": (-0.5, -0.5)}.get(how, (0, 0))
    degrees = torch.from_numpy(edges.degrees[:, None].astype(np.float64)).to(dtype)
    return degrees ** powers[0], degrees ** powers[1]


def _steps(how: str, h: Tensor, weight: Tensor, graph: Graph) -> list[Step]:
    edges = neighbours_and_self(graph)
    receiving, sending = _scales(how, edges, h.dtype)
    factors = (receiving[edges.receivers] * sending[edges.senders])[:, 0]
    arriving = from_senders(edges, h, factors if how in ("mean", "gcn") else None)
    m = aggregate(how, h, edges)
    return [
        Step(
            AGGREGATIONS[how][0],
            m,
            arriving,
            combine="max" if how == "max" else "sum",
            note=_NOTE,
            operation=how,
        ),
        Step("z = mW", m @ weight, operation="weights", weights=weight),
    ]


class SimpleLayer(Layer):
    def __init__(self, aggregation: str, inputs: int, outputs: int, generator: Generator) -> None:
        super().__init__()
        self.aggregation = aggregation
        self.weight = glorot(generator, inputs, outputs)

    def forward(self, h: Features, graph: Graph, noise: Generator | None = None) -> Tensor:
        assert isinstance(h, Tensor)
        return aggregate(self.aggregation, h, neighbours_and_self(graph)) @ self.weight


class SimpleNetwork(Stack):
    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        *inner, last = self.layers
        h, hidden = dense_features(graph, self.dtype), {}
        for depth, layer in enumerate(inner, start=1):
            update = layer(dropout(h, self.dropout, noise), graph).relu()
            h = hidden[hidden_layer(depth)] = self.skips.joined(depth, h, update)
        return Encoding(hidden, last(dropout(h, self.dropout, noise), graph))

    def workings(self, graph: Graph) -> Workings:
        weights = [layer.weight for layer in self.layers]
        return chain(self.layers[0].aggregation, weights, graph, self.skips)

    def chain(self, graph: Graph) -> Workings:
        return {} if self.skips.count else self.workings(graph)


@dataclass(frozen=True)
class SimpleGNN(StackSpec):
    name = "simple"
    title = "Simple GNN"
    paper = "Kipf and Welling (2017), with a choice of aggregation"
    equation = r"h'_n = \mathrm{ReLU}\left(m_n W\right)"
    symbols = MappingProxyType(
        {
            "z": (
                "values",
                "The node's messages times the weights, before the activation.",
                "product",
            ),
            "d": ("graph", "A node's degree, counting the node itself as a neighbour."),
        }
    )
    summary = "Each layer combines a node with its neighbours, multiplies by W, and applies ReLU."
    position = 890

    aggregation: str = param(
        "mean", "How a node and its neighbours are combined.", choices=tuple(AGGREGATIONS)
    )

    @property
    def hops(self) -> int:
        return self.layers

    @property
    def formula(self) -> str:
        return rf"{super().formula},\quad m_n = {AGGREGATIONS[self.aggregation][1]}"

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        widths = self.widths(graph, outputs)
        layers = [SimpleLayer(self.aggregation, *pair, generator) for pair in widths]
        return SimpleNetwork(layers, self.dropout, self.skips)
