"""ChebNet: a polynomial filter that reaches K hops and needs no eigenvectors."""

from dataclasses import dataclass

import numpy as np
from torch import Generator, Tensor

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.operators import normalised_adjacency
from gnnviz.graphs.products import Features, operator
from gnnviz.models.parts.filters import ShapedLayer, ShapedSpec, low_pass, project
from gnnviz.models.parts.spec import Model
from gnnviz.params import param
from gnnviz.spectral.filtering import chebyshev_series
from gnnviz.spectral.recurrences import clenshaw


@dataclass(frozen=True)
class ChebNet(ShapedSpec):
    name = "chebnet"
    title = "ChebNet"
    paper = "Defferrard, Bresson and Vandergheynst (2016)"
    equation = r"H' = \sigma\left(\sum_{k=0}^{K} T_k(L - I)\,H\,W_k\right)"
    summary = "Each layer learns its own filters: polynomials of the Laplacian, reaching K hops."
    position = 100
    tied = False

    order: int = param(2, "Degree K: how many hops a layer sees.", low=1, high=20)

    @property
    def hops(self) -> int:
        return self.layers * self.order

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        shape = chebyshev_series(low_pass, self.order, top=2)
        return self.stack(
            graph, outputs, lambda c, f: ChebLayer(self.coefficients(c, f, generator, shape))
        )


class ChebLayer(ShapedLayer):
    def filtered(self, h: Features, theta: Tensor, graph: Graph) -> Tensor:
        adjacency = operator(graph, normalised_adjacency, theta.dtype)  # L − I is −S
        return clenshaw(project(h, theta), lambda v: -(adjacency @ v))

    def basis(self, eigenvalues: np.ndarray) -> np.ndarray:
        shifted = eigenvalues[:, None] - 1
        return clenshaw(list(np.eye(self.theta.shape[1])), lambda v: shifted * v)
