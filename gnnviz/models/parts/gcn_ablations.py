"""The propagation rules that Kipf and Welling's table 3 compares with GCN's own."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from torch import Generator, Tensor

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.operators import normalised_adjacency
from gnnviz.graphs.products import Features, operator
from gnnviz.models.parts.filters import SpectralLayer, project
from gnnviz.models.parts.layers import glorot
from gnnviz.spectral.recurrences import clenshaw


class Ablation(NamedTuple):
    formula: str
    # From the terms t[k] = H W_k and the map s: v → S v.
    propagate: Callable[[Sequence[Any], Callable[[Any], Any]], Any]
    terms: int = 1
    hops: int = 1

    @property
    def equation(self) -> str:
        return rf"H' = \sigma\left({self.formula}\right),\quad S = D^{{-1/2}}A\,D^{{-1/2}}"


ABLATIONS = {
    "not-renormalised": Ablation(r"(I + S)\,H\,W", lambda t, s: t[0] + s(t[0])),
    "first-order": Ablation(r"H\,W_0 + S\,H\,W_1", lambda t, s: t[0] + s(t[1]), terms=2),
    "neighbours-only": Ablation(r"S\,H\,W", lambda t, s: s(t[0])),
    "chebyshev-2": Ablation(r"\sum_{k=0}^{2} T_k(S)\,H\,W_k", clenshaw, terms=3, hops=2),
    "chebyshev-3": Ablation(r"\sum_{k=0}^{3} T_k(S)\,H\,W_k", clenshaw, terms=4, hops=3),
    "no-graph": Ablation(r"H\,W", lambda t, s: t[0], hops=0),
}


class AblatedLayer(SpectralLayer):
    def __init__(self, rule: str, inputs: int, outputs: int, generator: Generator) -> None:
        super().__init__()
        self.rule = rule
        self.theta = glorot(generator, inputs, ABLATIONS[rule].terms, outputs)

    def filtered(self, h: Features, theta: Tensor, graph: Graph) -> Tensor:
        adjacency = operator(graph, normalised_adjacency, theta.dtype)
        # One term needs no split, whose gradient costs time on a small graph.
        terms = project(h, theta) if theta.shape[1] > 1 else (h @ theta[:, 0],)
        return ABLATIONS[self.rule].propagate(terms, adjacency.__matmul__)

    def basis(self, eigenvalues: np.ndarray) -> np.ndarray:
        terms = [np.tile(row, (len(eigenvalues), 1)) for row in np.eye(self.theta.shape[1])]
        return ABLATIONS[self.rule].propagate(terms, lambda v: (1 - eigenvalues[:, None]) * v)
