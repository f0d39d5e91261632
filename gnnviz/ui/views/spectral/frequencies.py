"""A graph's eigenvectors, a signal built from them, and where the labels' energy lies."""

from typing import Any

import numpy as np

from gnnviz.figures import fields
from gnnviz.graphs.operators import Laplacian
from gnnviz.graphs.spectrum import Eigenbasis, Spectrum
from gnnviz.spectral import fourier, signals
from gnnviz.ui.views.spectral.studio import Studio

_MOST_VALUES = 400_000
_MOST_CLASSES = 32
_MOST_ZEROS = 4


def frequencies(
    studio: Studio, laplacian: Laplacian, basis: Eigenbasis, spectrum: Spectrum, rebuild: bool
) -> dict[str, Any]:
    partial = (
        f"Only the lowest {len(basis.values)} of {studio.graph.node_count:,} eigenvectors were "
        "found. Energies and rebuilt signals are estimated with polynomials."
    )
    frames = _rebuilt(studio, laplacian, basis) if rebuild else _eigenvectors(studio, basis)
    return frames | {
        "scene": studio.scene,
        "rebuild": rebuild,
        "top": spectrum.top,
        "node": studio.picks.node if rebuild and studio.picks.kind == "Impulse" else None,
        "note": "" if basis.complete else partial,
        "labels": _label_energy(studio, laplacian, basis, spectrum),
    }


def _chosen(count: int, studio: Studio) -> np.ndarray:
    """All if there is room; else closely at the low end, where they look most different."""
    room = max(40, _MOST_VALUES // len(studio.drawn))
    if count <= room:
        return np.arange(count)
    return np.unique((np.linspace(0, 1, room) ** 2 * (count - 1)).round().astype(int))


def _eigenvectors(studio: Studio, basis: Eigenbasis) -> dict[str, Any]:
    count, wanted = len(basis.values), studio.picks.eigenvector
    focus = None if wanted is None else min(wanted, count - 1)
    # Each component has an eigenvalue 0. A sweep through many would be dull, so one stands for all.
    zeros = min(count - 1, int((fourier.eigenspaces(basis.values) == 0).sum()))
    skipped = zeros if zeros > _MOST_ZEROS else 0
    indices = np.union1d(skipped + _chosen(count - skipped, studio), [0, focus or 0])
    vectors = basis.vectors[np.ix_(studio.drawn, indices)].T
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


def _rebuilt(studio: Studio, laplacian: Laplacian, basis: Eigenbasis) -> dict[str, Any]:
    signal, graph = studio.signal, studio.graph
    energy = _energy(studio, laplacian, basis, signal)
    if basis.complete:
        lasts = _chosen(len(energy.frequencies), studio)
        sums = fourier.partial_sums(basis, signal, lasts)[:, studio.drawn]
    else:
        lasts, matrix = np.arange(fourier.BANDS), laplacian.matrix(graph)
        sums = fourier.estimated_partial_sums(matrix, laplacian.top(graph), signal, studio.drawn)
    return {
        "numbers": lasts + 1,
        "reached": energy.frequencies[lasts],
        "energy": {"frequencies": energy.frequencies, "shares": energy.shares},
        "held": energy.shares.cumsum()[lasts],
        "fields": [fields.signed("Rebuilt signal", sums)],
    }


def _label_energy(
    studio: Studio, laplacian: Laplacian, basis: Eigenbasis, spectrum: Spectrum
) -> dict[str, Any]:
    classes = len(studio.task.class_names)
    # Random codes keep the energies of many classes, on average, in few columns.
    codes = np.random.default_rng(0).normal(size=(classes, _MOST_CLASSES))
    indicators = signals.labels(
        studio.targets, np.eye(classes) if classes <= _MOST_CLASSES else codes
    )
    matrix = laplacian.matrix(studio.graph)
    return {
        "shares": _energy(studio, laplacian, basis, indicators).in_bands(spectrum.top),
        "chance": spectrum.density.reshape(fourier.BANDS, -1).sum(axis=1),
        "mean": fourier.mean_frequency(matrix, indicators) if indicators.any() else None,
        "meanByChance": matrix.diagonal().mean(),
    }


def _energy(
    studio: Studio, laplacian: Laplacian, basis: Eigenbasis, values: np.ndarray
) -> fourier.Energy:
    if basis.complete:
        return fourier.energy(basis, values)
    graph = studio.graph
    return fourier.estimated_energy(laplacian.matrix(graph), laplacian.top(graph), values)
