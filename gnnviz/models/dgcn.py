"""DGCN: one GCN on two graphs, the given one and one of nodes that random walks find together."""

import math
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import torch
from scipy import sparse
from torch import Generator, Tensor, nn

from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.operators import normalised, symmetric_adjacency
from gnnviz.graphs.products import Operator, features
from gnnviz.graphs.sample import neighbourhood
from gnnviz.graphs.walks import co_occurrences, ppmi
from gnnviz.models.gcn import GCNLayer
from gnnviz.models.parts.layers import Stack, StackSpec, dropout
from gnnviz.models.parts.pictures import Frame, Heat, OnGraph, Picture, lengths
from gnnviz.models.parts.spec import Encoding, Model
from gnnviz.params import param

_TABULATED_NODES = 34


@dataclass(frozen=True)
class DGCN(StackSpec):
    name = "dgcn"
    title = "DGCN"
    paper = "Zhuang and Ma (2018)"
    equation = (
        r"Y_1 = \mathrm{GCN}(\hat A),\ Y_2 = \mathrm{GCN}(\mathrm{PPMI}),\quad "
        r"\mathcal L \;{+}{=}\; \beta(t)\,\|Y_1 - Y_2\|^2"
    )
    symbols = MappingProxyType(
        {
            "GCN": (
                "weights",
                "A graph convolutional network on the matrix in brackets. Both branches use the "
                "same weights.",
            ),
            "PPMI": (
                "graph",
                "Positive pointwise mutual information: how much more often than by chance two "
                "nodes meet on random walks.",
            ),
            "β": (
                "setting",
                "How much the branches' disagreement counts in the loss. It grows during training.",
            ),
            "t": ("index", "The epoch."),
        }
    )
    summary = "Two branches share their weights and must agree, also on nodes without a label."
    position = 210
    training = MappingProxyType({"epochs": 300, "patience": 0, "learning_rate": 0.02})

    hidden: int = param(64, "Channels in each hidden layer.", low=1, high=256)
    walks: int = param(100, "Random walks from each node.", low=1, high=200)
    walk_length: int = param(3, "Steps in each walk.", low=1, high=4)
    agreement: float = param(3.0, "The final weight β on the branches' gap.", low=0, high=1000)
    ramp: int = param(120, "Updates until β has risen to that.", low=1, high=10_000)

    @property
    def hops(self) -> int:
        """Predictions are those of the branch on Â."""
        return self.layers

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        layers = [GCNLayer(c, f, generator) for c, f in self.widths(graph, outputs)]
        return DualNetwork(self, layers)


class DualNetwork(Stack):
    def __init__(self, spec: DGCN, layers: list[GCNLayer]) -> None:
        super().__init__(layers, spec.dropout, spec.skips)
        self.spec = spec
        self.updates = nn.Buffer(torch.zeros((), dtype=torch.int64))

    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        encoding = super().forward(graph, noise)
        if noise is None:
            return encoding
        remaining = max(0, 1 - int(self.updates) / self.spec.ramp)
        self.updates.add_(1)
        gaps = _beliefs(encoding.scores) - _beliefs(self.second_branch(graph, noise))
        weight = self.spec.agreement * math.exp(-5 * remaining**2)
        return Encoding(
            encoding.hidden, encoding.scores, penalty=weight * gaps.square().sum(1).mean()
        )

    def second_branch(self, graph: Graph, noise: Generator | None = None) -> Tensor:
        spread = _spread(graph, self.spec.walks, self.spec.walk_length, self.dtype)
        h = features(graph, self.dtype)
        for depth, layer in enumerate(self.layers, start=1):
            a = spread @ (dropout(h, self.dropout, noise) @ layer.theta[:, 0])
            if depth < len(self.layers):
                h = self.skips.joined(depth, h, a.relu())
        return a

    def pictures(self, graph: Graph, node: int) -> list[Picture]:
        near = neighbourhood(graph, node, _TABULATED_NODES)
        gaps = lengths(_beliefs(self(graph).scores) - _beliefs(self.second_branch(graph)))
        matrices = {
            "Adjacency A": (symmetric_adjacency(graph), "The nodes nearest to this one."),
            "PPMI": (
                information(graph, self.spec.walks, self.spec.walk_length),
                "Pairs that walks meet more often than chance. Links to hubs fade.",
            ),
        }
        note = "Training pulls the branches together most where they are far apart."
        return [
            OnGraph("Where the branches disagree", note, [Frame("", gaps)], "‖Y₁ − Y₂‖"),
            *(
                Heat(title, text, matrix[near][:, near].toarray(), "Node", "Node", near)
                for title, (matrix, text) in matrices.items()
            ),
        ]


def _beliefs(scores: Tensor) -> Tensor:
    """Class probabilities. A single output is a number to predict, and is compared as it is."""
    return scores.softmax(dim=1) if scores.shape[1] > 1 else scores


@per_graph
def information(graph: Graph, walks: int, steps: int) -> sparse.csr_array:
    """The walks are on A + I, and the same for every run."""
    looped = sparse.csr_array(symmetric_adjacency(graph) + sparse.eye_array(graph.node_count))
    return ppmi(co_occurrences(looped, walks, steps, np.random.default_rng(0)))


@per_graph
def _spread(graph: Graph, walks: int, steps: int, dtype: torch.dtype) -> Operator:
    return Operator.of(normalised(information(graph, walks, steps)), dtype)
