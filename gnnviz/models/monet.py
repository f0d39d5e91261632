"""MoNet: Gaussian kernels over the edges' coordinates, as a convolution has over pixels'."""

from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import torch
from torch import Generator, Tensor, nn

from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.neighbours import neighbours_and_self
from gnnviz.graphs.products import Features
from gnnviz.models.parts.filters import project
from gnnviz.models.parts.layers import Layer, Stack, StackSpec, glorot
from gnnviz.models.parts.pictures import Picture, Plot
from gnnviz.models.parts.spec import Model
from gnnviz.models.parts.workings import Step, along
from gnnviz.params import param

_MOST_DOTS = 1500
_DRAWN_LAYERS = 4


@dataclass(frozen=True)
class MoNet(StackSpec):
    name = "monet"
    title = "MoNet"
    paper = "Monti, Boscaini, Masci, Rodolà, Svoboda and Bronstein (2017)"
    equation = (
        r"h'_n = \sigma\big(\sum_k \sum_{u} w_k(v_{nu})\,h_u W_k\big),\quad "
        r"w_k(v) = \exp\big(-\frac12 \|(v - \mu_k) / s_k\|^2\big)"
    )
    symbols = MappingProxyType(
        {
            "v": (
                "graph",
                "The edge's pseudo-coordinates: a point computed from the degrees at its two ends.",
            ),
            "w": (
                "function",
                "A Gaussian kernel: the weight that an edge gets for where its point lies.",
                "edges",
            ),
            "k": ("index", "Counts the kernels."),
            "μ": ("weights", "The learned centre of a kernel."),
            "s": ("weights", "The learned width of a kernel, in each direction."),
            "exp": ("function", "The exponential function."),
        }
    )
    summary = (
        "Each edge gets coordinates from the degrees at its ends. Learned Gaussian kernels turn "
        "those into its weight."
    )
    position = 250
    training = MappingProxyType({"epochs": 300, "patience": 100, "weight_decay": 5e-3})

    dropout: float = param(0.75, "Share of a layer's inputs zeroed in training.", low=0, high=0.95)
    kernels: int = param(3, "Gaussian kernels in each layer.", low=1, high=12)

    @property
    def hops(self) -> int:
        return self.layers

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        layers = [
            KernelLayer(c, self.kernels, f, generator) for c, f in self.widths(graph, outputs)
        ]
        return MixtureNetwork(layers, self.dropout, self.skips)


class KernelLayer(Layer):
    """Kernels start out over edges between small degrees, so that hubs do not drown the rest."""

    def __init__(self, inputs: int, kernels: int, outputs: int, generator: Generator) -> None:
        super().__init__()
        self.theta = glorot(generator, inputs, kernels, outputs, gain=kernels**-0.5)
        self.map_weight, self.map_bias = nn.Parameter(torch.eye(2)), nn.Parameter(torch.zeros(2))
        self.centres = nn.Parameter(0.7 + 0.1 * torch.randn(kernels, 2, generator=generator))
        self.log_widths = nn.Parameter(torch.full((kernels, 2), -1.0))

    def places(self, graph: Graph) -> Tensor:
        """v [edges, 2]."""
        return torch.addmm(
            self.map_bias, _coordinates(graph, self.theta.dtype), self.map_weight
        ).tanh()

    def weights(self, graph: Graph) -> Tensor:
        """w_k(v) [edges, kernels]. The square is multiplied out, which makes it one product."""
        v, precision = self.places(graph), (-2 * self.log_widths).exp()
        exponents = torch.addmm(
            -0.5 * (self.centres**2 * precision).sum(dim=1),
            torch.cat([v, v * v], dim=1),
            torch.cat([self.centres * precision, -0.5 * precision], dim=1).T,
        )
        return exponents.exp()

    def forward(self, h: Features, graph: Graph, noise: Generator | None = None) -> Tensor:
        versions = (h @ self.theta.flatten(1)).unflatten(1, self.theta.shape[1:])
        return neighbours_and_self(graph).blend(self.weights(graph), versions).sum(dim=1)

    def steps(self, h: Features, graph: Graph) -> list[Step]:
        edges, weights = neighbours_and_self(graph), self.weights(graph)
        versions = torch.stack(project(h, self.theta), dim=1)
        arriving = along(
            edges, lambda e: (weights[e, :, None] * versions[edges.senders[e]]).sum(dim=1)
        )
        return [Step("a = Σᵤ Σₖ wₖ(vₙᵤ) · hᵤWₖ", self(h, graph), arriving)]


class MixtureNetwork(Stack):
    def decayed(self) -> list[nn.Parameter]:
        return [self.layers[0].theta]

    def pictures(self, graph: Graph, node: int) -> list[Picture]:
        inbox, turn = neighbours_and_self(graph).into(node), np.linspace(0, 2 * np.pi, 61)
        circle, found = np.column_stack([np.cos(turn), np.sin(turn)]), list[Picture]()
        for depth, layer in enumerate(self.layers[:_DRAWN_LAYERS], start=1):
            places = layer.places(graph).numpy()
            distinct = np.unique(places, axis=0)
            dots = distinct[:: 1 + len(distinct) // _MOST_DOTS]
            series = [
                {"name": "All edges", "points": dots, "kind": "disc", "opacity": 0.2},
                {"name": "Into this node", "points": places[inbox], "kind": "disc", "width": 9},
            ]
            widths = layer.log_widths.exp().numpy()
            for k, centre in enumerate(layer.centres.numpy()):
                ellipse = centre + circle * widths[k]
                series.append({"name": f"Kernel {k + 1}", "points": ellipse, "hue": k})
            note = "A kernel weighs an edge at its centre by 1, and one on its ellipse by 0.61."
            found.append(Plot(f"Kernels of layer {depth}", note, series, "v₁", "v₂"))
        return found


@per_graph
def _coordinates(graph: Graph, dtype: torch.dtype) -> Tensor:
    """(deg(n)^-½, deg(u)^-½) for each edge u → n, self-loops counted."""
    edges = neighbours_and_self(graph)
    ends = np.column_stack([edges.receivers, edges.senders])
    return torch.tensor(edges.degrees[ends] ** -0.5, dtype=dtype)
