"""The filter that comes closest to a linear map J between signals on a graph, and what is left.

For an eigenvector v, the filter is the matrix H = vᵀJv between the channels. The squared gain is
‖H‖², and the squared leak is the rest of ‖Jv‖². Both are sums over all pairs of channels.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.operators import NORMALISED, RENORMALISED, Laplacian, symmetric_adjacency
from gnnviz.graphs.products import Operator
from gnnviz.spectral.filtering import chebyshev_series, step_series

Pull = Callable[[Tensor], Tensor]  # Jᵀ, from [nodes, outputs] to [nodes, inputs]

BINS = 40
EXACT_NODES = 80
_ORDER = 96
_WINDOWS = 24
_WIDTH = 0.065  # of a window, as an angle: λ = 1 − cos θ. It is narrowest where filters are steep.
_SAMPLES = 10_000  # nodes × probes
_FEWEST_SAMPLES = 48  # in a window
_OVERLAP = 0.5**0.5  # Σw² / Σw of a Gaussian window


@dataclass(frozen=True)
class Frequencies:
    """A Laplacian whose eigenvalues can serve as a graph's frequencies."""

    name: str
    symbol: str
    symmetric: Laplacian
    walk: bool = False  # D^-½ L D^½ in place of L: the same eigenvalues, for means over neighbours
    unweighted: bool = False

    def on(self, graph: Graph) -> "Axis":
        return _axis(graph, self)


_KINDS = (
    Frequencies("normalised", NORMALISED.symbol, NORMALISED),
    Frequencies("renormalised", RENORMALISED.symbol, RENORMALISED),
    Frequencies("random-walk", "I − D⁻¹A", NORMALISED, walk=True),
    Frequencies("renormalised random-walk", "I − (D + I)⁻¹(A + I)", RENORMALISED, walk=True),
)
# Saved measurements refer to these by place, so new ones go last.
LAPLACIANS = (*_KINDS, *(replace(k, name=f"unweighted {k.name}", unweighted=True) for k in _KINDS))


def laplacians_of(graph: Graph) -> list[int]:
    """Places in LAPLACIANS. Many networks ignore weights, and no Laplacian takes negative ones."""
    weighted, negative = bool((graph.weights != 1).any()), bool((graph.weights < 0).any())
    return [
        place
        for place, each in enumerate(LAPLACIANS)
        if (weighted if each.unweighted else not negative)
    ]


class Energies(NamedTuple):
    """Squares, for each of an axis' eigenvalues."""

    gain: np.ndarray
    leak: np.ndarray


class ExactAxis:
    """Every distinct eigenvalue of a small graph."""

    def __init__(self, matrix: sparse.csr_array, scale: np.ndarray) -> None:
        values, vectors = np.linalg.eigh(matrix.toarray())
        firsts = np.flatnonzero(np.diff(values, prepend=-1) > 1e-6)
        self.eigenvalues = abs(values[firsts].round(12)).clip(max=2)
        self.shares = np.diff(firsts, append=len(values)) / len(values)
        self.density = np.histogram(values.round(9).clip(0, 2), BINS, (0, 2))[0] / len(values)
        self._firsts, self._vectors, self._scale = firsts, vectors, scale[:, None]

    def energies(self, jacobian: np.ndarray) -> Energies:
        """`jacobian` is [nodes out, nodes in, pairs of channels]."""
        images = (self._vectors / self._scale).T @ jacobian * self._scale[:, None]
        counts = self.shares * len(self._vectors)
        # Within a repeated eigenvalue the basis is arbitrary, and a filter treats all of it alike.
        own = np.add.reduceat(np.einsum("ne,nep->ep", self._vectors, images), self._firsts)
        gain = np.square(own).sum(axis=1) / counts**2
        whole = np.add.reduceat(np.square(images).sum(axis=(0, 2)), self._firsts) / counts
        return Energies(gain, (whole - gain).clip(0))


class WindowedAxis:
    """Gaussian windows over the spectrum, which need no eigenvectors.

    Noise U is pulled back to W = JᵀU. In each window, least squares fit W by a filter of U that is
    linear in λ. One Chebyshev recurrence gives the sums for all windows.
    """

    def __init__(self, matrix: sparse.csr_array, scale: np.ndarray) -> None:
        nodes = len(scale)
        self._doubled = Operator.of(2 * (matrix - sparse.eye_array(nodes)), torch.float32)
        self._scale = torch.tensor(scale[:, None], dtype=torch.float32)
        self._probes = -(-_SAMPLES // nodes)
        signs = _signs(torch.Generator().manual_seed(0), nodes, 8 * self._probes)
        moments = _moments([(a * b).mean().item() for a, b in self._pairs(signs)])
        steps = step_series(np.linspace(0, 2, BINS + 1), _ORDER, 2)
        self.density = np.diff(steps @ moments).clip(0)

        angles = ((np.arange(_WINDOWS) + 0.5) * np.pi / _WINDOWS)[:, None]
        masses = _series(lambda x: _window(angles, x)) @ moments
        kept = masses * nodes * self._probes >= _FEWEST_SAMPLES
        angles, masses = angles[kept], masses[kept]
        # A window stands for the mean of the eigenvalues under it, which may be far off its centre.
        means = (_series(lambda x: _window(angles, x) * x) @ moments / masses).clip(0, 2)
        # Neighbours that both see little but one repeated eigenvalue count as one.
        firsts = np.flatnonzero(np.diff(np.maximum.accumulate(means), prepend=-1) > 1e-3)
        groups = np.split(np.arange(len(means)), firsts[1:])
        fullest = [group[masses[group].argmax()] for group in groups]
        self.eigenvalues = means[fullest]
        self.shares = np.add.reduceat(masses, firsts) / masses.sum()
        angles, centres = angles[fullest], self.eigenvalues[:, None]
        widths = _WIDTH * (np.sin(angles) + _WIDTH)
        powers = np.arange(3)[:, None, None]
        self._series = _series(lambda x: _window(angles, x) * ((x - centres) / widths) ** powers)

    def energies(self, pull: Pull, outputs: int) -> Energies:
        generator = torch.Generator().manual_seed(1)
        noise = _signs(generator, len(self._scale), self._probes, outputs)
        pulled = torch.stack([pull(u * self._scale) / self._scale for u in noise.unbind(1)], dim=1)
        own, crossed, whole = [], [], []
        for (u, next_u), (w, next_w) in zip(self._pairs(noise), self._pairs(pulled), strict=True):
            rows = u.flatten(0, 1).T
            own.append((rows @ next_u.flatten(0, 1)).numpy())
            crossed.append((rows @ next_w.flatten(0, 1)).numpy())
            whole.append((w * next_w).sum().item())
        sums = (np.tensordot(self._series, _moments(each), 1) for each in (own, crossed, whole))
        fits = map(_fitted, *(each.swapaxes(0, 1) for each in sums))
        return Energies(*np.array(list(fits)).T)

    def _pairs(self, signals: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
        """(T_j x, T_k x) for j + k = 0..order, where k is j or j + 1."""
        yield signals, signals
        for behind, ahead in pairwise(self._terms(signals)):
            yield behind, ahead
            yield ahead, ahead

    def _terms(self, signals: Tensor) -> Iterator[Tensor]:
        behind = ahead = signals
        yield ahead
        for k in range(_ORDER // 2):
            product = (self._doubled @ ahead.flatten(1)).view_as(signals)
            behind, ahead = ahead, product.sub_(behind) if k else product.div_(2)
            yield ahead


Axis = ExactAxis | WindowedAxis


@per_graph
def _axis(graph: Graph, chosen: Frequencies) -> Axis:
    if chosen.unweighted:
        graph = replace(graph, weights=np.ones_like(graph.weights))
    degrees = symmetric_adjacency(graph).sum(axis=1) + (chosen.symmetric is RENORMALISED)
    scale = np.sqrt(np.where(degrees > 0, degrees, 1)) if chosen.walk else np.ones(len(degrees))
    kind = ExactAxis if graph.node_count <= EXACT_NODES else WindowedAxis
    return kind(chosen.symmetric.matrix(graph), scale / scale.mean())


def _signs(generator: torch.Generator, *shape: int) -> Tensor:
    return torch.randint(2, shape, generator=generator) * 2.0 - 1


def _window(angles: np.ndarray, eigenvalues: np.ndarray) -> np.ndarray:
    """Mirrored at both ends, which makes it smooth in λ."""
    at = np.arccos(1 - eigenvalues)
    gaps = np.array([at - angles, at + angles, 2 * np.pi - at - angles])
    return np.exp(-((gaps / _WIDTH) ** 2) / 2).sum(axis=0)


def _series(response: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    return chebyshev_series(response, _ORDER, 2)


def _moments(products: list[float] | list[np.ndarray]) -> np.ndarray:
    """xᵀT_k y from the products of `_pairs`, by 2 T_j T_k = T_j+k + T_k−j."""
    found = np.array(products, dtype=float)
    return 2 * found - found[np.arange(len(found)) % 2]


def _fitted(own: np.ndarray, crossed: np.ndarray, whole: np.ndarray) -> tuple[float, float]:
    """From one window's UᵀU, UᵀW and ‖W‖², each weighted by 1, λ − centre and its square."""
    outputs = own.shape[1]
    normal = np.block([[own[0], own[1]], [own[1], own[2]]])
    # Under a single eigenvalue there is no slope to find.
    inverse = np.linalg.pinv(normal, 1e-3, hermitian=True)
    targets = np.vstack([crossed[0], crossed[1]])
    fit = inverse @ targets
    # A fit explains some of any noise, and is the larger for it.
    freedom = np.trace(own[0]) / outputs - _OVERLAP * np.trace(inverse @ normal)
    leak = max(0, whole[0] - (fit * targets).sum()) / max(1, freedom)
    chance = leak * _OVERLAP * np.trace(inverse[:outputs, :outputs])
    return max(0, np.square(fit[:outputs]).sum() - chance), leak
