"""The first spectral network: a free gain for every frequency and pair of channels."""

from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import torch
from torch import Generator, Tensor

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.products import Features
from gnnviz.models.parts import fourier
from gnnviz.models.parts.filters import Coefficients, ShapedLayer, ShapedSpec, low_pass
from gnnviz.models.parts.spec import Groundwork, Model
from gnnviz.params import param

MOST_WEIGHTS = 10_000_000


@dataclass(frozen=True)
class SpectralCNN(ShapedSpec):
    name = "spectral-cnn"
    title = "Spectral CNN"
    paper = "Bruna, Zaremba, Szlam and LeCun (2014)"
    equation = r"H'_j = \sigma\left(\sum_i U\,\mathrm{diag}(\theta_{ij})\,U^\top H_i\right)"
    symbols = MappingProxyType(
        {
            "i": ("index", "A channel of the layer's input."),
            "j": ("index", "A channel of the layer's output."),
            "θ": ("weights", "One learned gain for each frequency.", "filter"),
        }
    )
    summary = "Each low frequency gets its own gain, so filters are not local and fit one graph."
    caveat = "A free filter has a gain at each kept eigenvalue and nowhere else: points, no curve."
    position = 120
    bound_to = "eigenvectors"

    frequencies: int = param(
        64, "How many distinct eigenvalues, from the lowest.", low=1, high=3500
    )

    def groundwork(self, graph: Graph) -> Groundwork:
        widest = max(graph.feature_count, self.hidden * self.layers) * self.hidden
        if (weights := widest * min(self.frequencies, graph.node_count)) > MOST_WEIGHTS:
            raise GnnvizError(
                f"{self.title} would need {weights:,} weights here, past the limit of "
                f"{MOST_WEIGHTS:,}. Keep fewer frequencies or channels. {fourier.INSTEAD}"
            )
        return fourier.groundwork(graph, self.title)

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        band = fourier.band(graph, self.frequencies)
        shape = low_pass(band.frequencies)
        return self.stack(
            graph, outputs, lambda c, f: FreeLayer(band, self.coefficients(c, f, generator, shape))
        )


class FreeLayer(ShapedLayer):
    """The eigenvectors of a repeated eigenvalue share one gain, since their choice is arbitrary."""

    def __init__(self, band: fourier.Band, coefficients: Coefficients) -> None:
        super().__init__(coefficients)
        self.band, self.points = band, band.frequencies

    def filtered(self, h: Features, theta: Tensor, graph: Graph) -> Tensor:
        u = fourier.modes(graph, len(self.band.space_of), theta.dtype)
        spectra = h.T @ u  # [inputs, vectors]
        # The lowest eigenspace has a vector for every component, too many to copy its gains for.
        lowest = np.count_nonzero(self.band.space_of == 0)
        gains = theta.index_select(1, torch.from_numpy(self.band.space_of[lowest:]))
        higher = (spectra[:, lowest:, None] * gains).sum(dim=0)
        return u @ torch.cat([spectra[:, :lowest].T @ theta[:, 0], higher])

    def basis(self, eigenvalues: np.ndarray) -> np.ndarray:
        return 1.0 * (np.abs(eigenvalues[:, None] - self.band.frequencies) < 1e-9)
