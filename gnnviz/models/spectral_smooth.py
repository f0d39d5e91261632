"""A spectral filter that is a smooth curve, and so needs few weights and is roughly local."""

from dataclasses import dataclass
from functools import partial
from types import MappingProxyType

import numpy as np
import torch
from torch import Generator, Tensor

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.products import Features
from gnnviz.models.parts import fourier
from gnnviz.models.parts.filters import (
    Basis,
    Coefficients,
    ShapedLayer,
    ShapedSpec,
    nearest_low_pass,
)
from gnnviz.models.parts.spec import Groundwork, Model
from gnnviz.params import param


@dataclass(frozen=True)
class SmoothSpectral(ShapedSpec):
    name = "spectral-smooth"
    title = "Smooth spectral CNN"
    paper = "Henaff, Bruna and LeCun (2015)"
    equation = r"H'_j = \sigma\left(\sum_i U\,\mathrm{diag}(B\,\theta_{ij})\,U^\top H_i\right)"
    symbols = MappingProxyType(
        {
            "i": ("index", "A channel of the layer's input."),
            "j": ("index", "A channel of the layer's output."),
            "θ": ("weights", "The learned heights of the spline's control points.", "filter"),
            "B": (
                "function",
                "The cubic spline, which turns a few heights into a gain for each frequency.",
                "filter",
            ),
        }
    )
    summary = "The gains lie on a cubic spline. Smooth over frequencies means compact on the graph."
    position = 130
    bound_to = "eigenvectors"

    splines: int = param(8, "Size of the cubic spline basis B.", low=4, high=32)

    def groundwork(self, graph: Graph) -> Groundwork:
        return fourier.groundwork(graph, self.title)

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        band = fourier.band(graph)
        top = 2.0 if band.complete else float(band.frequencies[-1]) + 1e-9
        basis = partial(splines, count=self.splines, top=top)
        shape = nearest_low_pass(basis, top)

        def layer(inputs: int, outputs: int) -> SplineLayer:
            return SplineLayer(band, basis, self.coefficients(inputs, outputs, generator, shape))

        return self.stack(graph, outputs, layer)


class SplineLayer(ShapedLayer):
    def __init__(self, band: fourier.Band, basis: Basis, coefficients: Coefficients) -> None:
        super().__init__(coefficients)
        self._basis = basis
        self.points = None if band.complete else band.frequencies
        self.gains = basis(band.frequencies)[band.space_of]

    def filtered(self, h: Features, theta: Tensor, graph: Graph) -> Tensor:
        return fourier.in_eigenbasis(h, theta, torch.tensor(self.gains, dtype=theta.dtype), graph)

    def basis(self, eigenvalues: np.ndarray) -> np.ndarray:
        return self._basis(eigenvalues)


def splines(eigenvalues: np.ndarray, count: int, top: float) -> np.ndarray:
    """Over the eigenvalue and not its index, so that equal eigenvalues get equal gains."""
    from scipy.interpolate import BSpline  # slow to import, and most runs never need it

    knots = np.pad(np.linspace(0, top, count - 2), 3, mode="edge")
    return BSpline.design_matrix(eigenvalues.clip(0, top), knots, 3).toarray()
