"""GCN: one fixed low-pass filter, and learned mixing of channels."""

from dataclasses import dataclass

import numpy as np
from torch import Generator, Tensor

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.operators import NORMALISED, RENORMALISED, Laplacian, renormalised_adjacency
from gnnviz.graphs.products import Features, operator
from gnnviz.models.parts.filters import SpectralLayer, SpectralSpec
from gnnviz.models.parts.gcn_ablations import ABLATIONS, AblatedLayer
from gnnviz.models.parts.layers import Stack, glorot
from gnnviz.models.parts.spec import Model
from gnnviz.models.parts.workings import Workings
from gnnviz.models.simple import chain
from gnnviz.params import param

RULES = ("renormalised", *ABLATIONS)
_MOST_CHAINED = 4_000_000  # values of Â X, which only the chain forms


class GCNLayer(SpectralLayer):
    def __init__(self, inputs: int, outputs: int, generator: Generator) -> None:
        super().__init__()
        self.theta = glorot(generator, inputs, 1, outputs)  # a filter of one term

    def forward(self, h: Features, graph: Graph, noise: Generator | None = None) -> Tensor:
        """Â H W. H W comes first, since it is usually narrower than H."""
        a_hat = operator(graph, renormalised_adjacency, self.theta.dtype)
        return a_hat @ (h @ self.theta[:, 0])

    def filtered(self, h: Features, theta: Tensor, graph: Graph) -> Tensor:
        return operator(graph, renormalised_adjacency, theta.dtype) @ (h @ theta[:, 0])

    def basis(self, eigenvalues: np.ndarray) -> np.ndarray:
        """Where I − Â has the eigenvalue λ, Â has 1 − λ."""
        return 1.0 - eigenvalues[:, None]

    @property
    def term(self) -> str:
        return "Â[n, u] · hᵤW"


class GCNNetwork(Stack):
    def chain(self, graph: Graph) -> Workings:
        """Â first and then the weights, where Â's entries follow from the degrees alone."""
        plain = not (graph.directed or self.skips.count) and (graph.weights == 1).all()
        if not plain or graph.node_count * graph.feature_count > _MOST_CHAINED:
            return {}
        return chain("gcn", [layer.theta[:, 0] for layer in self.layers], graph, self.skips)


@dataclass(frozen=True)
class GCN(SpectralSpec):
    name = "gcn"
    title = "GCN"
    paper = "Kipf and Welling (2017)"
    equation = (
        r"H' = \sigma\left(\hat A\,H\,W\right),\quad "
        r"\hat A = \tilde D^{-1/2}(A + I)\,\tilde D^{-1/2}"
    )
    summary = "Each layer averages a node with its neighbours, then multiplies by learned weights."
    position = 110

    rule: str = param(
        "renormalised",
        "The propagation rule. not-renormalised is I + S: the same without the trick.",
        choices=RULES,
    )

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        if self.rule in ABLATIONS:
            return self.stack(graph, outputs, lambda c, f: AblatedLayer(self.rule, c, f, generator))
        layers = [GCNLayer(*pair, generator) for pair in self.widths(graph, outputs)]
        return GCNNetwork(layers, self.dropout, self.skips)

    @property
    def laplacian(self) -> Laplacian:
        return NORMALISED if self.rule in ABLATIONS else RENORMALISED

    @property
    def formula(self) -> str:
        ablation = ABLATIONS.get(self.rule)
        return self.skips.written(ablation.equation if ablation else self.equation)

    @property
    def hops(self) -> int:
        return self.layers * (ABLATIONS[self.rule].hops if self.rule in ABLATIONS else 1)
