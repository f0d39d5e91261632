"""CayleyNet: a rational filter, whose learned zoom spreads out the frequencies that matter."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np
import torch
from torch import Generator, Tensor, nn

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.operators import normalised_adjacency
from gnnviz.graphs.products import Features, operator
from gnnviz.graphs.spectrum import EXACT_LIMIT
from gnnviz.models.parts import fourier
from gnnviz.models.parts.filters import ShapedLayer, ShapedSpec, nearest_low_pass, project
from gnnviz.models.parts.spec import Groundwork, Model
from gnnviz.params import param
from gnnviz.spectral.recurrences import horner


@dataclass(frozen=True)
class CayleyNet(ShapedSpec):
    name = "cayleynet"
    title = "CayleyNet"
    paper = "Levie, Monti, Bresson and Bronstein (2019)"
    equation = (
        r"g(\lambda) = c_0 + 2\,\mathrm{Re}\sum_{k=1}^{K} c_k"
        r"\left(\frac{h\lambda - i}{h\lambda + i}\right)^{k}"
    )
    symbols = MappingProxyType(
        {
            "c": (
                "weights",
                "A learned coefficient of the filter. All but the first are complex numbers.",
                "filter",
            ),
            "h": (
                "weights",
                "The learned zoom, which chooses the band of frequencies that the filter tells "
                "apart best.",
                "frequency",
            ),
            "i": ("setting", "The imaginary unit, whose square is −1."),
            "K": ("setting", "The order of the filter: how many terms it has."),
            "Re": ("operator", "The real part of a complex number."),
        }
    )
    summary = (
        "Each layer learns rational filters, and a zoom h that focuses them on one band of "
        "frequencies."
    )
    position = 150

    order: int = param(2, "Degree K in the Cayley transform.", low=1, high=8)
    zoom: float = param(1.0, "The zoom h before training.", low=0.05, high=20)
    solve: str = param(
        "jacobi", "Invert hL + i by Jacobi's iteration, or exactly.", choices=("jacobi", "exact")
    )
    iterations: int = param(10, "Jacobi iterations for each solve.", low=0, high=100)

    def groundwork(self, graph: Graph) -> Groundwork | None:
        if self.solve == "jacobi":
            return None
        return fourier.groundwork(graph, "CayleyNet with exact solves", EXACT_LIMIT)

    @property
    def hops(self) -> int | None:
        return self.layers * self.order * (self.iterations + 1) if self.solve == "jacobi" else None

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return self.stack(graph, outputs, lambda c, f: CayleyLayer(self, c, f, generator))


class CayleyLayer(ShapedLayer):
    """Its terms are c₀, the real parts of the c_j, and their imaginary parts."""

    def __init__(self, spec: CayleyNet, inputs: int, outputs: int, generator: Generator) -> None:
        def ideal(eigenvalues: np.ndarray) -> np.ndarray:
            return _terms(_ratio(spec.zoom, torch.tensor(eigenvalues)), spec.order).numpy()

        super().__init__(spec.coefficients(inputs, outputs, generator, nearest_low_pass(ideal)))
        self.spec = spec
        self.raw_zoom = nn.Parameter(torch.tensor(math.log(math.expm1(spec.zoom))))

    @property
    def zoom(self) -> Tensor:
        return nn.functional.softplus(self.raw_zoom)

    def filtered(self, h: Features, theta: Tensor, graph: Graph) -> Tensor:
        order = self.spec.order
        if self.spec.solve == "exact":
            band = fourier.band(graph)
            eigenvalues = torch.tensor(band.frequencies[band.space_of], dtype=theta.dtype)
            gains = _terms(_ratio(self.zoom, eigenvalues), order)
            return fourier.in_eigenbasis(h, theta, gains, graph)
        adjacency = operator(graph, normalised_adjacency, theta.dtype)

        def spread(y: Tensor) -> Tensor:
            pairs = adjacency @ torch.view_as_real(y).flatten(1)
            return torch.view_as_complex(pairs.view(len(y), -1, 2))

        constant, *parts = project(h, theta)
        terms = [0, *map(torch.complex, parts[:order], parts[order:])]
        return constant + 2 * horner(terms, lambda y: self._jacobi(y, spread)).real

    @torch.no_grad()
    def basis(self, eigenvalues: np.ndarray) -> np.ndarray:
        values = torch.tensor(eigenvalues)
        if self.spec.solve == "exact":
            ratio = _ratio(self.zoom, values)
        else:
            ratio = self._jacobi(torch.ones_like(values), lambda y: (1 - values) * y)
        return _terms(ratio, self.spec.order).numpy()

    def ideal_basis(self, eigenvalues: np.ndarray) -> np.ndarray | None:
        ideal = _terms(torch.tensor(self.on_circle(eigenvalues)), self.spec.order).numpy()
        return ideal if self.spec.solve == "jacobi" else None

    @torch.no_grad()
    def on_circle(self, eigenvalues: np.ndarray) -> np.ndarray:
        return _ratio(self.zoom, torch.tensor(eigenvalues)).numpy()

    def _jacobi(self, y: Tensor, spread: Callable[[Any], Tensor]) -> Tensor:
        """About (hL + i)⁻¹ (hL − i) y. L is I − S, so the diagonal is h + i and the rest −hS."""
        zoom = self.zoom
        rate = zoom / (zoom + 1j)
        found = start = (zoom - 1j) / (zoom + 1j) * y - rate * spread(y)
        for _ in range(self.spec.iterations):
            found = torch.addcmul(start, rate, spread(found))
        return found


def _ratio(zoom: Tensor | float, eigenvalues: Tensor) -> Tensor:
    return (zoom * eigenvalues - 1j) / (zoom * eigenvalues + 1j)


def _terms(ratio: Tensor, order: int) -> Tensor:
    powers = ratio[:, None].expand(-1, order).cumprod(dim=1)
    return torch.cat([torch.ones_like(powers.real[:, :1]), 2 * powers.real, -2 * powers.imag], 1)
