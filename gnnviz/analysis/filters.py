"""The filters that a spectral network has learned, over the epochs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch

from gnnviz.analysis.network import Network
from gnnviz.graphs.spectrum import Spectrum
from gnnviz.models.parts.filters import SpectralLayer, SpectralSpec
from gnnviz.training.threads import one_thread

GRID = np.linspace(0, 2, 81)
PAIRS = 6
MOST_LAYERS = 4
_ON_CIRCLE = 60


@dataclass(frozen=True, eq=False)
class Responses:
    """One layer's g(λ), for the pairs of channels that are strongest at the last epoch."""

    depth: int  # from 0
    eigenvalues: np.ndarray
    discrete: bool  # whether g is defined at these alone
    pairs: np.ndarray  # [pairs, 2]: an input and an output channel
    curves: np.ndarray  # [epochs, pairs, eigenvalues]
    ideal: np.ndarray | None  # what the curves approximate, if they are approximations
    gain: np.ndarray  # [epochs, eigenvalues]: the root mean square over all pairs


@dataclass(frozen=True, eq=False)
class Circle:
    """Where a layer moves the eigenvalues to, on the unit circle."""

    eigenvalues: np.ndarray  # at even ranks
    places: np.ndarray  # [epochs, eigenvalues], complex
    zooms: np.ndarray  # [epochs]


@one_thread()
def responses(networks: Sequence[Network]) -> list[Responses]:
    """Of a few layers at even depths. `networks` are one run's, by epoch."""
    depths = list(_layers(networks[0]))
    places = np.unique(np.linspace(0, len(depths) - 1, MOST_LAYERS).round().astype(int))
    return [_responses(depths[place], _by_epoch(networks, depths[place])) for place in places]


@one_thread()
def impulse_responses(
    networks: Sequence[Network], depth: int, pair: np.ndarray, sources: np.ndarray, at: np.ndarray
) -> np.ndarray:
    """[sources, epochs, at]: what one filter makes of a 1 on each of these nodes."""
    graph, apart = networks[0].graph, torch.eye(len(sources))[:, None]
    impulses = torch.from_numpy(np.arange(graph.node_count)[:, None] == sources).float()
    found = [
        layer.filtered(impulses, apart * layer.theta[pair[0], :, pair[1], None], graph)[at]
        for layer in _by_epoch(networks, depth)
    ]
    return torch.stack(found).permute(2, 0, 1).numpy()


@one_thread()
def on_circle(networks: Sequence[Network], depth: int, spectrum: Spectrum) -> Circle | None:
    ranks = (np.arange(_ON_CIRCLE) + 0.5) / _ON_CIRCLE
    edges = np.linspace(0, spectrum.top, len(spectrum.density) + 1)
    values = np.interp(ranks, np.concatenate([[0], spectrum.density.cumsum()]), edges)
    if spectrum.eigenvalues is not None:
        values = np.quantile(spectrum.eigenvalues, ranks, method="nearest")
    places = [layer.on_circle(np.append(values, 1)) for layer in _by_epoch(networks, depth)]
    if places[0] is None:
        return None
    turned = np.array(places)
    zooms = -1 / np.tan(np.angle(turned[:, -1]) / 2)  # λ = 1 turns by −2 atan(1/h)
    return Circle(values, turned[:, :-1], zooms)


@one_thread()
def node_weights(network: Network) -> list[np.ndarray]:
    """[nodes] for each layer of a wavelet network."""
    return [np.asarray(layer.node_weights) for layer in _layers(network).values()]


def _layers(network: Network) -> dict[int, SpectralLayer]:
    return cast(SpectralSpec, network.spec).filters(network.model, lambda: network.encoding)


def _by_epoch(networks: Sequence[Network], depth: int) -> list[SpectralLayer]:
    return [_layers(network)[depth] for network in networks]


def _responses(depth: int, by_epoch: list[SpectralLayer]) -> Responses:
    points = by_epoch[0].points
    x = GRID if points is None else points[:: len(points) // 400 + 1]
    bases = [layer.basis(x) for layer in by_epoch]
    thetas = [layer.theta.transpose(0, 1).flatten(1).numpy() for layer in by_epoch]
    energy = ((bases[-1].T @ bases[-1] @ thetas[-1]) * thetas[-1]).sum(axis=0)
    strongest = np.sort(np.argsort(-energy)[:PAIRS])

    def through(each: list[Any]) -> np.ndarray:
        return np.array(
            [(b @ theta[:, strongest]).T for b, theta in zip(each, thetas, strict=True)]
        )

    ideals = [layer.ideal_basis(x) for layer in by_epoch]
    squares = [((b @ (t @ t.T)) * b).sum(axis=1) for b, t in zip(bases, thetas, strict=True)]
    return Responses(
        depth=depth,
        eigenvalues=x,
        discrete=points is not None,
        pairs=np.column_stack(np.divmod(strongest, by_epoch[0].theta.shape[2])),
        curves=through(bases),
        ideal=None if ideals[0] is None else through(ideals),
        gain=np.sqrt(np.maximum(squares, 0) / len(energy)),
    )
