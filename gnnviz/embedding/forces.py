"""The gradient of t-SNE's loss for many points, with their repulsion worked out on a grid.

A point is a complex number here, so that one operation serves both of its coordinates.
"""

import math
from typing import Any

import numpy as np
from scipy import fft, sparse

_SPACING = 0.7  # of the grid, where the similarity of two points halves at a distance of 1
_FEWEST_CELLS = 32  # along a side. A small picture gets a finer grid.


class Gradient:
    """A quarter of it, as openTSNE's descent expects. Set `exaggeration` as the descent does."""

    def __init__(self, affinities: sparse.sparray) -> None:
        pairs = sparse.triu(affinities, k=1, format="csr")
        self.exaggeration = 1.0
        self._affinities = pairs.data.astype(np.float32)
        self._partners, self._counts = pairs.indices.astype(np.intp), np.diff(pairs.indptr)
        # Adds each pair's pull to its first point, and takes it from its second.
        self._first = np.flatnonzero(self._counts)
        self._starts = pairs.indptr[self._first]
        self._most_cells = _FEWEST_CELLS + 4 * math.isqrt(len(self._counts))
        self._grid: _Grid | None = None

    def __call__(self, embedding: np.ndarray, *_: Any, **__: Any) -> tuple[float, np.ndarray]:
        """The loss itself is not needed, and is given as 0."""
        points = np.array(embedding, np.float32, order="C").view(np.complex64)[:, 0]
        gradient = self.exaggeration * self._attraction(points) - self._repulsion(points)
        return 0.0, gradient.astype(complex)[:, None].view(float)

    def _attraction(self, points: np.ndarray) -> np.ndarray:
        """Σⱼ pᵢⱼ (yᵢ − yⱼ) / (1 + |yᵢ − yⱼ|²), visiting each pair once."""
        gaps = points.repeat(self._counts)
        gaps -= points.take(self._partners)
        gaps *= self._affinities / (1 + gaps.real**2 + gaps.imag**2)
        pulls = np.zeros_like(points)
        pulls[self._first] = np.add.reduceat(gaps, self._starts)
        np.subtract.at(pulls, self._partners, gaps)
        return pulls

    def _repulsion(self, points: np.ndarray) -> np.ndarray:
        places = points - (points.real.min() + 1j * points.imag.min())
        span = max(float(places.view(np.float32).max()), 1e-6)
        if not (self._grid and self._grid.span / 2 < span <= self._grid.span):
            span *= 1.1  # room to grow
            cells = min(max(math.ceil(span / _SPACING), _FEWEST_CELLS), self._most_cells)
            self._grid = _Grid(span, fft.next_fast_len(cells, real=True))
        return self._grid.repulsion(places)


class _Grid:
    """Each point is shared among its cell's corners, and the sums over pairs become convolutions
    (the particle-mesh method of Hockney and Eastwood)."""

    def __init__(self, span: float, side: int) -> None:
        self.span, self.side, self.spacing = span, side, span / (side - 2)
        # Twice as wide, so that the convolution does not wrap round.
        frequencies = fft.fftfreq(2 * side)
        steps = frequencies * 2 * side * self.spacing
        gaps = steps[:, None] + 1j * steps
        similarity = 1 / (1 + gaps.real**2 + gaps.imag**2)
        # Sharing a point out and reading it back both blur. This undoes that.
        blur = np.sinc(frequencies) ** 2
        sharpening = 1 / np.outer(blur, blur) ** 2
        self.push = (fft.fft2(gaps * similarity**2) * sharpening).astype(np.complex64)
        spectrum = fft.fft2(similarity).real * sharpening
        self.similarity = (spectrum / spectrum.size).astype(np.float32)
        corners = np.array([[0, 0, 1, 1], [0, 1, 0, 1]])
        self.among_corners = fft.ifft2(spectrum).real[tuple(corners[:, :, None] - corners[:, None])]

    def repulsion(self, places: np.ndarray) -> np.ndarray:
        """Σⱼ wᵢⱼ² (yᵢ − yⱼ) / Σₖₗ wₖₗ, for w = 1 / (1 + distance²) and points in [0, span]²."""
        side = self.side
        (x, row), (y, column) = (
            np.modf(places.real / self.spacing),
            np.modf(places.imag / self.spacing),
        )
        corners = row.astype(int) * side + column.astype(int) + [[0], [1], [side], [side + 1]]
        shares = np.array([(1 - x) * (1 - y), (1 - x) * y, x * (1 - y), x * y])
        density = np.bincount(corners.ravel(), shares.ravel(), side**2).astype(np.float32)
        spectrum = fft.fft2(density.reshape(side, side), self.push.shape)
        total = np.vdot(spectrum, self.similarity * spectrum).real
        total -= np.vdot(shares, self.among_corners @ shares)  # each point with itself
        spectrum *= self.push
        field = fft.ifft(fft.ifft(spectrum, axis=0, overwrite_x=True)[:side])[:, :side]
        return (field.ravel().take(corners) * shares).sum(axis=0) / total
