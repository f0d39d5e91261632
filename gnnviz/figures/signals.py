"""The views that need no model: eigenvectors, a designed filter, its approximations, and depth."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from gnnviz.analysis import signals as analysis
from gnnviz.analysis.signals import ORDERS, Domain
from gnnviz.datasets.task import Task
from gnnviz.figures import fields
from gnnviz.figures.payload import Payload
from gnnviz.figures.scene import Scene, scene_of
from gnnviz.graphs.operators import Laplacian, normalised_adjacency
from gnnviz.graphs.spectrum import Eigenbasis, eigenbasis
from gnnviz.graphs.spectrum import spectrum as spectrum_of
from gnnviz.spectral import families, fourier, signals, smoothing
from gnnviz.spectral.families import TOP, Filter

SIGNALS = ("Painted", "Impulse", "Noise", "Feature", "Labels")
EXACT_NODES = 400
LAYERS = 30
_GRID = np.linspace(0, TOP, 201)
_MOST_VALUES = 400_000
_MOST_ZEROS = 4


@dataclass(frozen=True, eq=False)
class Filtering:
    """The signal and the filter that are chosen on one graph."""

    domain: Domain
    scene: Scene
    node: int  # a place among the scene's nodes
    painted: np.ndarray
    kind: str = SIGNALS[0]
    feature: int = 0
    eigenvector: int | None = None
    pair: tuple[int, int] = (0, 0)  # a learned layer, and one of its curves
    filter: Filter = field(default_factory=Filter)

    @classmethod
    def on(cls, task: Task) -> "Filtering":
        scene = scene_of(task)
        domain = Domain(task, scene.nodes)
        return cls(domain, scene, domain.hub, domain.first_signal())

    @property
    def note(self) -> str:
        sampled = "The graph is so large that filters act on the drawn sample alone. "
        directed = "A Laplacian is symmetric, so every edge counts in both directions."
        return sampled * self.domain.sampled + directed * self.domain.graph.directed

    @property
    def signal(self) -> np.ndarray:
        domain = self.domain
        match self.kind:
            case "Impulse":
                return signals.impulse(domain.graph, domain.drawn[self.node])
            case "Noise":
                return signals.noise(domain.graph)
            case "Feature":
                return signals.feature(domain.graph, self.feature)
            case "Labels":
                codes = np.linspace(-1, 1, len(domain.task.class_names))
                return signals.labels(domain.targets, codes)
        return self.painted


def frequencies(chosen: Filtering, laplacian: Laplacian, rebuild: bool) -> Payload:
    """The eigenvectors or a signal built from them, and where the labels' energy lies."""
    domain = chosen.domain
    basis, spectrum = eigenbasis(domain.graph, laplacian), spectrum_of(domain.graph, laplacian)
    partial = (
        f"Only the lowest {len(basis.values)} of {domain.graph.node_count:,} eigenvectors were "
        "found. Energies and rebuilt signals are estimated with polynomials."
    )
    frames = _rebuilt(chosen, laplacian, basis) if rebuild else _eigenvectors(chosen, basis)
    labels = analysis.energy(domain, laplacian, basis, domain.indicators())
    values = frames | {
        "rebuild": rebuild,
        "top": spectrum.top,
        "node": chosen.node if rebuild and chosen.kind == "Impulse" else None,
        "note": "" if basis.complete else partial,
        "labels": {
            "shares": labels.in_bands(spectrum.top),
            "chance": spectrum.density.reshape(fourier.BANDS, -1).sum(axis=1),
            "mean": analysis.label_frequency(domain, laplacian),
            "meanByChance": laplacian.matrix(domain.graph).diagonal().mean(),
        },
    }
    return Payload("frequencies", values, (chosen.scene,))


def design(chosen: Filtering) -> Payload:
    """What a browser needs to filter a signal by itself, so that the picture follows the hand."""
    graph = chosen.domain.graph
    adjacency = normalised_adjacency(graph)
    basis = eigenbasis(graph) if graph.node_count <= EXACT_NODES else None
    values = {
        "drawn": chosen.domain.drawn,
        "adjacency": {
            "values": adjacency.data,
            "columns": adjacency.indices,
            "offsets": adjacency.indptr,
        },
        "basis": basis and {"values": basis.values, "vectors": basis.vectors.T},
        "signal": chosen.signal,
        "kind": chosen.kind,
        "signalName": f"{chosen.kind} {chosen.feature}",
        "filter": asdict(chosen.filter),
        "limits": {
            "families": families.FAMILIES,
            "widths": families.WIDTHS,
            "gains": families.GAINS,
        },
    }
    return Payload("design", values, (chosen.scene,))


def approximation(chosen: Filtering) -> Payload:
    """The designed filter as three families approximate it, order by order."""
    domain, response = chosen.domain, chosen.filter
    values = {
        "node": chosen.node,
        "nodeCount": domain.graph.node_count,
        "orders": ORDERS,
        "grid": _GRID,
        "target": response(_GRID),
        "family": response.family,
        "methods": [
            {
                "name": name,
                "curves": np.array([fit(_GRID) for fit in found.fits]).clip(-10, 10),
                "errors": [fit.error(response) for fit in found.fits],
                "zooms": [fit.zoom for fit in found.fits],
                "reach": np.count_nonzero(found.responses, axis=1),
                "field": fields.reach(
                    "Size of the impulse response", found.responses[:, domain.drawn]
                ),
            }
            for name, found in analysis.approximations(domain, response, chosen.node).items()
        ],
    }
    return Payload("approximation", values, (chosen.scene,))


def depth(chosen: Filtering) -> Payload:
    """One filter, applied again and again."""
    rules = {
        "Renormalised, Â": smoothing.RENORMALISED_RULE,
        "Not renormalised, I + S": smoothing.FIRST_ORDER_RULE,
        "Neighbours only, S": smoothing.NEIGHBOURS_RULE,
        "Your filter": smoothing.Rule(chosen.filter),
    }
    values = {
        "node": chosen.node if chosen.kind == "Impulse" else None,
        "layers": np.arange(LAYERS + 1),
        "rules": [{"name": name, **_applied(chosen, rule)} for name, rule in rules.items()],
    }
    return Payload("depth", values, (chosen.scene,))


def _applied(chosen: Filtering, rule: smoothing.Rule) -> dict[str, Any]:
    found = analysis.repeated(chosen.domain, rule, chosen.signal, LAYERS)
    drawn = found.signals
    peaks = abs(drawn).max(axis=1, keepdims=True)
    return {
        "energy": found.energies,
        "size": found.lengths,
        "fields": [
            fields.signed("Signal, scaled to its peak", drawn / np.where(peaks, peaks, 1), limit=1),
            fields.signed(
                "Signal", drawn.clip(-2 * peaks[0], 2 * peaks[0]), float(peaks[0, 0]) or 1
            ),
        ],
    }


def _rebuilt(chosen: Filtering, laplacian: Laplacian, basis: Eigenbasis) -> dict[str, Any]:
    energy = analysis.energy(chosen.domain, laplacian, basis, chosen.signal)
    lasts = _framed(len(energy.frequencies), chosen)
    sums = analysis.partial_sums(chosen.domain, laplacian, basis, chosen.signal, lasts)
    return {
        "numbers": lasts + 1,
        "reached": energy.frequencies[lasts],
        "energy": {"frequencies": energy.frequencies, "shares": energy.shares},
        "held": energy.shares.cumsum()[lasts],
        "fields": [fields.signed("Rebuilt signal", sums)],
    }


def _framed(count: int, chosen: Filtering) -> np.ndarray:
    """All if there is room; else closely at the low end, where they look most different."""
    room = max(40, _MOST_VALUES // len(chosen.domain.drawn))
    if count <= room:
        return np.arange(count)
    return np.unique((np.linspace(0, 1, room) ** 2 * (count - 1)).round().astype(int))


def _eigenvectors(chosen: Filtering, basis: Eigenbasis) -> dict[str, Any]:
    count, wanted = len(basis.values), chosen.eigenvector
    focus = None if wanted is None else min(wanted, count - 1)
    # Each component has an eigenvalue 0. A sweep through many would be dull, so one stands for all.
    zeros = min(count - 1, int((fourier.eigenspaces(basis.values) == 0).sum()))
    skipped = zeros if zeros > _MOST_ZEROS else 0
    indices = np.union1d(skipped + _framed(count - skipped, chosen), [0, focus or 0])
    vectors = basis.vectors[np.ix_(chosen.domain.drawn, indices)].T
    # Not over the largest entry: a few outliers would bleach the rest.
    sizes = [
        np.quantile(entries[entries > 1e-9], 0.9) if entries.max() > 1e-9 else 1
        for entries in abs(vectors)
    ]
    shown = (vectors / np.array(sizes)[:, None]).clip(-1, 1)
    return {
        "numbers": indices + 1,
        "reached": basis.values[indices],
        "focus": focus and focus + 1,
        "eigenvalues": basis.values,
        "fields": [fields.signed("Eigenvector, scaled", shown, limit=1)],
    }
