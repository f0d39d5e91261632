"""GWNN: wavelets in place of the Fourier basis, with a learned weight on each node's wavelet."""

from dataclasses import dataclass
from types import MappingProxyType

import torch
from torch import Generator, Tensor, nn

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.operators import symmetric_adjacency
from gnnviz.graphs.products import Features, Operator
from gnnviz.models.parts.filters import WaveletSpec
from gnnviz.models.parts.layers import Layer, glorot
from gnnviz.models.parts.spec import Groundwork, Model, Preset
from gnnviz.models.parts.workings import Step, impulse, weighted
from gnnviz.params import param
from gnnviz.spectral.wavelets import wavelet_pair

MOST_WORK = 3e9  # nodes × (nodes + edges)


@dataclass(frozen=True)
class GWNN(WaveletSpec):
    name = "gwnn"
    title = "GWNN"
    paper = "Xu, Shen, Cao, Qiu and Cheng (2019)"
    equation = r"H' = \sigma\left(\psi_s\,\mathrm{diag}(f)\,\psi_s^{-1}\,H\,W\right)"
    symbols = MappingProxyType(
        {
            "ψ": (
                "graph",
                "The wavelets, as columns: heat that has spread from each node. The inverse "
                "undoes the spreading.",
            ),
            "s": ("setting", "The scale: how long the heat spreads."),
            "f": ("weights", "One learned gain for each node's wavelet."),
        }
    )
    summary = "Signals pass through sparse heat wavelets, and each node's wavelet has a weight."
    caveat = "The weights f belong to nodes and not to frequencies, so there is no curve to draw."
    position = 160
    bound_to = "nodes"
    training = MappingProxyType({"epochs": 1000, "patience": 100})
    presets = (
        Preset(
            "The paper's", "citeseer", {"model.scale": 0.7, "model.threshold": 1e-5}, default=True
        ),
        Preset("The paper's", "pubmed", {"model.scale": 0.5}, default=True),
    )

    threshold: float = param(1e-4, "Entries of the wavelets below this are dropped.", low=0, high=1)
    wavelets: str = param(
        "authors",
        "authors: as their code, where ψ smooths too. signed: the paper's ψ without its negative "
        "entries. textbook: a true inverse pair, which starts out blind to the graph.",
        choices=("authors", "signed", "textbook"),
    )

    def groundwork(self, graph: Graph) -> Groundwork:
        work = graph.node_count * (graph.node_count + symmetric_adjacency(graph).nnz)
        if work > MOST_WORK:
            raise GnnvizError(
                f"GWNN needs a wavelet for every node, which here takes {work:.1e} steps, past the "
                f"limit of {MOST_WORK:.0e}. ChebNet fits, as it stores no wavelets."
            )
        settings = (self.scale, self.threshold, self.wavelets)
        return Groundwork("Finding the wavelets", wavelet_pair, settings, work * 5e-9)

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        count = graph.node_count
        return self.stack(graph, outputs, lambda c, f: WaveletLayer(self, count, c, f, generator))


class WaveletLayer(Layer):
    def __init__(
        self, spec: GWNN, nodes: int, inputs: int, outputs: int, generator: Generator
    ) -> None:
        super().__init__()
        self.settings = (spec.scale, spec.threshold, spec.wavelets)
        self.weight = glorot(generator, inputs, outputs)
        self.node_offsets = nn.Parameter(torch.zeros(nodes))

    @property
    def node_weights(self) -> Tensor:
        """f. With a weight for every node it soon learns the labels by heart, unless slowed."""
        return 1 + 0.1 * self.node_offsets

    def forward(self, h: Features, graph: Graph, noise: Generator | None = None) -> Tensor:
        psi, inverse = _transforms(graph, self.settings, self.weight.dtype)
        return psi @ (self.node_weights[:, None] * (inverse @ (h @ self.weight)))

    def steps(self, h: Features, graph: Graph) -> list[Step]:
        a = self(h, graph)
        psi, inverse = (each.T for each in _transforms(graph, self.settings, a.dtype))
        arriving = weighted(
            lambda node: inverse @ (self.node_weights[:, None] * (psi @ impulse(a, node))),
            (h @ self.weight)[:, None],
        )
        return [Step("a = Σᵤ (ψ diag(f) ψ⁻¹)[n, u] · hᵤW", a, arriving)]


@per_graph
def _transforms(
    graph: Graph, settings: tuple[float, float, str], dtype: torch.dtype
) -> list[Operator]:
    return [Operator.of(matrix, dtype) for matrix in wavelet_pair(graph, *settings)]
