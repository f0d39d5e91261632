"""A signal by frequency: exactly from a complete eigenbasis, or estimated without one."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from gnnviz.graphs.spectrum import Eigenbasis
from gnnviz.spectral.filtering import chebyshev_terms, filtered_by_each, step_series

ORDER = 100  # of the polynomials that stand in for eigenvectors
BANDS = 40
_SAME = 1e-9  # eigenvalues this close, as a share of the largest, count as one


@dataclass(frozen=True, eq=False)
class Energy:
    """Squared Fourier coefficients, added over channels and within each eigenspace or band."""

    frequencies: np.ndarray  # ascending: distinct eigenvalues, or the middles of equal bands
    amounts: np.ndarray

    @property
    def shares(self) -> np.ndarray:
        return self.amounts / (self.amounts.sum() or 1)

    def in_bands(self, top: float) -> np.ndarray:
        """[BANDS]: the shares in equal bands from 0 to top."""
        bands = (self.frequencies / top * BANDS + _SAME).astype(int).clip(max=BANDS - 1)
        return np.bincount(bands, self.shares, BANDS)


def eigenspaces(values: np.ndarray) -> np.ndarray:
    """For each of these ascending eigenvalues, which distinct one it is."""
    return np.cumsum(np.diff(values, prepend=values[0]) > _SAME * values[-1] + 1e-13)


def energy(basis: Eigenbasis, signals: np.ndarray) -> Energy:
    """The same whichever basis was chosen within a repeated eigenvalue."""
    squares = ((basis.vectors.T @ signals.reshape(len(signals), -1)) ** 2).sum(axis=1)
    spaces = eigenspaces(basis.values)
    firsts = np.unique(spaces, return_index=True)[1]
    return Energy(basis.values[firsts], np.bincount(spaces, squares))


def estimated_energy(laplacian: sparse.csr_array, top: float, signals: np.ndarray) -> Energy:
    moments = [np.vdot(signals, term) for term in chebyshev_terms(laplacian, top, signals, ORDER)]
    edges = np.linspace(0, top, BANDS + 1)
    below = step_series(edges, ORDER, top) @ moments
    return Energy((edges[:-1] + edges[1:]) / 2, np.diff(below).clip(min=0))


def mean_frequency(laplacian: sparse.csr_array, signals: np.ndarray) -> float:
    """xᵀLx / xᵀx: the eigenvalues' mean, weighted by energy. It needs no eigenvectors."""
    return float(max(0, np.vdot(signals, laplacian @ signals)) / (np.vdot(signals, signals) or 1))


def partial_sums(basis: Eigenbasis, signal: np.ndarray, lasts: np.ndarray) -> np.ndarray:
    """[lasts, nodes]: the signal's parts in the eigenspaces up to each of these."""
    kept = eigenspaces(basis.values) <= lasts[:, None]
    return (kept * (signal @ basis.vectors)) @ basis.vectors.T


def estimated_partial_sums(
    laplacian: sparse.csr_array, top: float, signal: np.ndarray, at: np.ndarray
) -> np.ndarray:
    """[BANDS, at]: the signal's parts in the bands up to each."""
    steps = step_series(np.linspace(0, top, BANDS + 1)[1:], ORDER, top)
    return filtered_by_each(laplacian, top, steps, signal, at)
