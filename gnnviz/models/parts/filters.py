"""What makes a model spectral: each layer is a filter with a response to draw."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, cast

import numpy as np
import torch
from torch import Generator, Tensor, nn

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.operators import NORMALISED, Laplacian
from gnnviz.graphs.products import Features
from gnnviz.models.parts.layers import Layer, Stack, StackSpec, glorot
from gnnviz.models.parts.spec import Encoding, Model
from gnnviz.models.parts.workings import Step, impulse, weighted
from gnnviz.params import param

Basis = Callable[[np.ndarray], np.ndarray]

_OWN_SHARE = 0.2


class SpectralLayer(Layer):
    """From channel i to channel j it applies g(λ) = Σ_k basis(λ)[k] theta[i, k, j]."""

    theta: Tensor  # [inputs, terms, outputs]
    # The eigenvalues at which g is defined, if it is no curve. It is zero at all others.
    points: np.ndarray | None = None

    def forward(self, h: Features, graph: Graph, noise: Generator | None = None) -> Tensor:
        return self.filtered(h, self.theta, graph)

    def steps(self, h: Features, graph: Graph) -> list[Step]:
        """Each term's matrix is symmetric, so a node's row of it is its response to an impulse."""
        theta, a = self.theta, self(h, graph)
        each = torch.eye(theta.shape[1], dtype=theta.dtype)[None]
        versions = torch.stack(project(h, theta), dim=1)
        arriving = weighted(lambda node: self.filtered(impulse(a, node), each, graph), versions)
        return [Step(f"a = Σᵤ {self.term}", a, arriving)]

    @property
    def term(self) -> str:
        """What one sender adds."""
        if self.theta.shape[1] == 1:
            return "g[n, u] · hᵤW"
        return "Σₖ gₖ[n, u] · hᵤWₖ"

    def filtered(self, h: Features, theta: Tensor, graph: Graph) -> Tensor:
        """The layer's output if its coefficients were `theta`."""
        raise NotImplementedError

    def basis(self, eigenvalues: np.ndarray) -> np.ndarray:
        """[eigenvalues, terms], by the same recurrence as `filtered`."""
        raise NotImplementedError

    def ideal_basis(self, eigenvalues: np.ndarray) -> np.ndarray | None:
        """What `basis` approximates, if it is an approximation."""
        return None

    def on_circle(self, eigenvalues: np.ndarray) -> np.ndarray | None:
        """Where the layer moves the eigenvalues to, if it maps them to the unit circle."""
        return None


@dataclass(frozen=True)
class SpectralSpec(StackSpec):
    """Builds a `Stack` of `SpectralLayer`s, unless it says where else its `filters` are."""

    # Why its picture is not the usual curve over the eigenvalues of L, if it is not.
    caveat: ClassVar[str] = ""

    @property
    def laplacian(self) -> Laplacian:
        """The operator whose eigenvalues the filters are functions of."""
        return NORMALISED

    def filters(self, model: Model, encode: Callable[[], Encoding]) -> dict[int, SpectralLayer]:
        """The layers that filter, by their depth from 0. `encode` runs the network."""
        return dict(enumerate(cast(Stack, model).layers))


@dataclass(frozen=True)
class ShapedSpec(SpectralSpec):
    """Its filters can take many shapes.

    From random ones, a network with few training nodes tends to learn each node's own features
    by heart before it learns to look at the neighbours.
    """

    # Adam moves all weights about equally far, which in most bases soon drowns the shape. Tied,
    # a filter's strength is learned faster than its form, and every W can still be reached.
    tied: ClassVar[bool] = True

    start: str = param(
        "low-pass", "The shape of the filters before training.", choices=("low-pass", "random")
    )

    def coefficients(
        self, inputs: int, outputs: int, generator: Generator, shape: np.ndarray
    ) -> "Coefficients":
        """`shape` [terms] is a low-pass filter. Each pair starts as a random multiple of it."""
        if self.start == "random":
            return Coefficients(glorot(generator, inputs, len(shape), outputs))
        strength, column = (
            glorot(generator, inputs, 1, outputs),
            torch.tensor(shape[:, None]).float(),
        )
        if not self.tied:
            return Coefficients(strength.detach() * column)
        return Coefficients(torch.zeros(inputs, len(shape), outputs), strength, column)


class Coefficients(nn.Module):
    """W = own or, with a shape, W = strength · shape + a small share of own."""

    def __init__(
        self, own: Tensor, strength: nn.Parameter | None = None, shape: Tensor | None = None
    ) -> None:
        super().__init__()
        self.own, self.strength = nn.Parameter(own), strength
        self.shape = None if shape is None else nn.Buffer(shape, persistent=False)

    def forward(self) -> Tensor:
        if self.strength is None or self.shape is None:
            return self.own
        return torch.add(self.strength * self.shape, self.own, alpha=_OWN_SHARE)


class ShapedLayer(SpectralLayer):
    def __init__(self, coefficients: Coefficients) -> None:
        super().__init__()
        self.coefficients = coefficients

    @property
    def theta(self) -> Tensor:  # type: ignore[override]
        return self.coefficients()


@dataclass(frozen=True)
class WaveletSpec(SpectralSpec):
    """Builds a `Stack` whose layers have `node_weights` between two transforms, and no response."""

    scale: float = param(1.0, "Scale s: how far a wavelet spreads.", low=0.05, high=5)


def project(h: Features, theta: Tensor) -> tuple[Tensor, ...]:
    """H W_k for each term. Narrowing the features first makes every later product cheap."""
    return (h @ theta.flatten(1)).split(theta.shape[-1], dim=1)


def low_pass(eigenvalues: np.ndarray) -> np.ndarray:
    """½ T₀ − T₁ + ¼ T₂ at λ − 1."""
    return 1.75 - 2 * eigenvalues + eigenvalues**2 / 2


def nearest_low_pass(basis: Basis, top: float = 2) -> np.ndarray:
    """Small coefficients in this basis whose curve is close to `low_pass` from 0 to top."""
    grid = np.linspace(0, top, 101)
    return np.linalg.lstsq(basis(grid), low_pass(grid), rcond=0.01)[0]
