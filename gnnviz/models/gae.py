"""Graph autoencoders: a GCN gives each node a vector, and their dot products give the edges."""

from dataclasses import dataclass, replace
from types import MappingProxyType

import torch
from torch import Generator, Tensor

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.operators import RENORMALISED, Laplacian
from gnnviz.graphs.products import features
from gnnviz.models.gcn import GCNLayer
from gnnviz.models.parts.filters import SpectralSpec
from gnnviz.models.parts.layers import Layer, Stack, dropout
from gnnviz.models.parts.spec import Encoding, Model, Preset

_MOST_LOG_SPREAD = 10


def _on_citations(epochs: int) -> tuple[Preset, ...]:
    """Their features are scaled to add up to 1, which takes longer steps than the paper's."""
    settings = {"learning_rate": 0.03, "epochs": epochs}
    names = ("cora", "citeseer", "pubmed")
    return tuple(Preset("For citations", data, settings, default=True) for data in names)


@dataclass(frozen=True)
class GAE(SpectralSpec):
    name = "gae"
    title = "GAE (links)"
    paper = "Kipf and Welling (2016)"
    equation = r"Y = \mathrm{GCN}(X, A),\quad p_{nu} = \mathrm{sigmoid}(y_n \cdot y_u)"
    symbols = MappingProxyType(
        {
            "GCN": ("weights", "The encoder: a graph convolutional network."),
            "Y": ("values", "The embeddings of all nodes, with a row for each."),
            "y": ("values", "A node's embedding."),
            "p": ("values", "The score of a link between n and u, from 0 to 1."),
            "u": ("index", "Any other node."),
            "μ": ("values", "The mean of a node's embedding."),
            "s": ("values", "How widely the embedding is blurred around its mean."),
            "ε": ("values", "Random numbers from a normal distribution, new in each epoch."),
            "log": ("operator", "The natural logarithm."),
        }
    )
    summary = (
        "A graph autoencoder: a GCN gives each node a vector, and learns to make those of "
        "neighbours point the same way."
    )
    position = 700
    tasks = ("links",)
    training = MappingProxyType({"patience": 0})
    presets = _on_citations(epochs=200)

    @property
    def laplacian(self) -> Laplacian:
        return RENORMALISED

    @property
    def hops(self) -> int:
        return self.layers

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return self.stack(graph, outputs, lambda c, f: GCNLayer(c, f, generator))


class VariationalStack(Stack):
    """The last layer gives the means, and its twin `spread` the logarithms of the deviations."""

    def __init__(self, means: Stack, spread: Layer) -> None:
        super().__init__(means.layers, means.dropout, means.skips)
        self.spread = spread

    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        """Training draws each vector around its mean. Without `noise`, it is the mean."""
        encoding = super().forward(graph, noise)
        if noise is None:
            return encoding
        mean, h = encoding.scores, [features(graph, self.dtype), *encoding.hidden.values()][-1]
        log_spread = self.spread(dropout(h, self.dropout, noise), graph).clamp(max=_MOST_LOG_SPREAD)
        spread = log_spread.exp()
        drawn = mean + spread * torch.randn(mean.shape, generator=noise, dtype=mean.dtype)
        return replace(encoding, scores=drawn, penalty=_divergence(mean, spread, log_spread))


def _divergence(mean: Tensor, spread: Tensor, log_spread: Tensor) -> Tensor:
    """The nodes' mean KL divergence from N(0, I), divided by their number."""
    return ((mean.square() + spread.square() - 1) / 2 - log_spread).sum() / len(mean) ** 2


@dataclass(frozen=True)
class VGAE(GAE):
    name = "vgae"
    title = "VGAE (links)"
    equation = (
        r"\mu, \log s = \mathrm{GCN}(X, A),\quad y = \mu + s \odot \varepsilon,\quad "
        r"p_{nu} = \mathrm{sigmoid}(y_n \cdot y_u)"
    )
    summary = (
        "A variational graph autoencoder: in training each node's vector is blurred by noise, so "
        "only what survives the blur is learned."
    )
    position = 710
    presets = _on_citations(epochs=400)

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        means = self.stack(graph, outputs, lambda c, f: GCNLayer(c, f, generator))
        return VariationalStack(means, GCNLayer(*self.widths(graph, outputs)[-1], generator))
