"""Signals on a task's graph: their frequencies, and what filters make of them. No torch here."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gnnviz.datasets.task import Task
from gnnviz.graphs.operators import NORMALISED, Laplacian, symmetric_adjacency
from gnnviz.graphs.sample import subgraph
from gnnviz.graphs.spectrum import Eigenbasis
from gnnviz.spectral import fourier, signals, smoothing
from gnnviz.spectral.families import TOP, Filter
from gnnviz.spectral.filtering import chebyshev_series, filtered_by_each
from gnnviz.spectral.fits import METHODS, Fit

MOST_NODES = 100_000
MOST_EDGES = 1_000_000
ORDERS = np.arange(21)
_MOST_CLASSES = 32
_RATIONAL_ORDER = 200  # of the polynomial by which a Cayley filter is applied


class Domain:
    """The graph that filters act on: the task's or, if that is too large, the drawn part."""

    sent_once = True  # to each worker

    def __init__(self, task: Task, drawn: np.ndarray) -> None:
        self.task = task.on_nodes
        graph = self.task.graph
        self.sampled = graph.node_count > MOST_NODES or len(graph.senders) > MOST_EDGES
        self.members = drawn if self.sampled else np.arange(graph.node_count)
        self.graph = subgraph(graph, drawn) if self.sampled else graph
        self.drawn = np.searchsorted(self.members, drawn)  # within `graph`
        self.targets = self.task.targets[self.members]
        symmetric_adjacency(self.graph)  # refuses negative weights
        self.hub = int(self.graph.degrees[self.drawn].argmax())  # among the drawn

    def first_signal(self) -> np.ndarray:
        """What was painted on the graph, or else a patch around the hub."""
        own = self.task.signal
        return signals.patch(self.graph, self.drawn[self.hub]) if own is None else own[self.members]

    def indicators(self) -> np.ndarray:
        """[nodes, channels]: the classes as a signal."""
        classes = len(self.task.class_names)
        # Random codes keep the energies of many classes, on average, in few columns.
        codes = np.random.default_rng(0).normal(size=(classes, _MOST_CLASSES))
        return signals.labels(self.targets, np.eye(classes) if classes <= _MOST_CLASSES else codes)


def label_frequency(domain: Domain, laplacian: Laplacian = NORMALISED) -> float | None:
    """The mean eigenvalue of the classes. None if there is only one."""
    indicators = domain.indicators()
    matrix = laplacian.matrix(domain.graph)
    return fourier.mean_frequency(matrix, indicators) if indicators.any() else None


def energy(
    domain: Domain, laplacian: Laplacian, basis: Eigenbasis, signal: np.ndarray
) -> fourier.Energy:
    if basis.complete:
        return fourier.energy(basis, signal)
    graph = domain.graph
    return fourier.estimated_energy(laplacian.matrix(graph), laplacian.top(graph), signal)


def partial_sums(
    domain: Domain, laplacian: Laplacian, basis: Eigenbasis, signal: np.ndarray, lasts: np.ndarray
) -> np.ndarray:
    """[lasts, drawn]: the signal's parts up to each of these of its `energy`'s frequencies."""
    if basis.complete:
        return fourier.partial_sums(basis, signal, lasts)[:, domain.drawn]
    matrix, top = laplacian.matrix(domain.graph), laplacian.top(domain.graph)
    return fourier.estimated_partial_sums(matrix, top, signal, domain.drawn)[lasts]


@dataclass(frozen=True, eq=False)
class Smoothing:
    """A signal after 0, 1, 2, … applications of one filter."""

    signals: np.ndarray  # [layers + 1, drawn]
    energies: list[float]  # Dirichlet's
    lengths: list[float]


def repeated(domain: Domain, rule: smoothing.Rule, signal: np.ndarray, layers: int) -> Smoothing:
    frames = np.array(list(smoothing.repeated(domain.graph, rule, signal, layers)))
    energies = list(map(smoothing.dirichlet_energy(domain.graph, rule.loops), frames))
    return Smoothing(frames[:, domain.drawn], energies, np.linalg.norm(frames, axis=1).tolist())


@dataclass(frozen=True, eq=False)
class Approximation:
    """One family's fits to a filter, at each of `ORDERS`."""

    fits: list[Fit]
    responses: np.ndarray  # [orders, nodes], to an impulse


def approximations(domain: Domain, response: Filter, node: int) -> dict[str, Approximation]:
    """By family. The impulse is on this one of the drawn nodes."""
    fits, graph = _fits(response), domain.graph
    bank = np.array([[fit.series(_RATIONAL_ORDER) for fit in each] for each in fits.values()])
    impulse, everywhere = signals.impulse(graph, domain.drawn[node]), np.arange(graph.node_count)
    spread = filtered_by_each(NORMALISED.matrix(graph), TOP, bank, impulse, everywhere)
    return {name: Approximation(fits[name], own) for name, own in zip(fits, spread, strict=True)}


def heat(domain: Domain, node: int, scales: np.ndarray) -> np.ndarray:
    """[scales, drawn]: exp(−sL) of an impulse on this one of the drawn nodes."""
    bank = chebyshev_series(lambda eigenvalues: np.exp(-scales[:, None] * eigenvalues), 40, TOP)
    impulse = signals.impulse(domain.graph, domain.drawn[node])
    return filtered_by_each(NORMALISED.matrix(domain.graph), TOP, bank, impulse, domain.drawn)


@lru_cache(maxsize=32)
def _fits(response: Filter) -> dict[str, list[Fit]]:
    return {
        name: [fit(response, order) for order in ORDERS.tolist()] for name, fit in METHODS.items()
    }
