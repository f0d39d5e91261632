"""A filter in plain powers of the Laplacian: ChebNet's curves, in an awkward basis."""

from dataclasses import dataclass

import numpy as np
from torch import Generator, Tensor

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.operators import normalised_adjacency
from gnnviz.graphs.products import Features, operator
from gnnviz.models.parts.filters import ShapedLayer, ShapedSpec, low_pass, project
from gnnviz.models.parts.spec import Model
from gnnviz.params import param
from gnnviz.spectral.recurrences import horner


@dataclass(frozen=True)
class Polynomial(ShapedSpec):
    name = "polynomial"
    title = "Polynomial filter"
    paper = "The starting point of Defferrard, Bresson and Vandergheynst (2016)"
    equation = r"H' = \sigma\left(\sum_{k=0}^{K} L^k\,H\,W_k\right)"
    summary = "Powers of the Laplacian reach K hops, but grow so alike that a large K trains badly."
    position = 140

    order: int = param(2, "Degree K: how many hops a layer sees.", low=1, high=20)

    @property
    def hops(self) -> int:
        return self.layers * self.order

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        grid = np.linspace(0, 2, 9)
        shape = np.polynomial.polynomial.polyfit(grid, low_pass(grid), min(2, self.order))
        shape = np.pad(shape, (0, self.order + 1 - len(shape)))
        return self.stack(
            graph, outputs, lambda c, f: PowerLayer(self.coefficients(c, f, generator, shape))
        )


class PowerLayer(ShapedLayer):
    def filtered(self, h: Features, theta: Tensor, graph: Graph) -> Tensor:
        adjacency = operator(graph, normalised_adjacency, theta.dtype)
        return horner(project(h, theta), lambda v: v - adjacency @ v)

    def basis(self, eigenvalues: np.ndarray) -> np.ndarray:
        return horner(list(np.eye(self.theta.shape[1])), lambda v: eigenvalues[:, None] * v)
