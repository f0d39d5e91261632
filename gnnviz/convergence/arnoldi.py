"""The largest eigenvalues of an operator that is known only by its products with vectors.

This is Arnoldi's method with Stewart's Krylov–Schur restart. ARPACK does not serve here: it gives
no estimate when its budget runs out, which clustered spectra cause, and it fails on nilpotent
operators, which are what directed acyclic graphs give.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from gnnviz.convergence.blocks import one_way_eigenvalues

Product = Callable[[np.ndarray], np.ndarray]

DENSE_SIZE = 100
DENSE_RESCUE_SIZE = 600
LARGE_SIZE = 200_000
# Relative residuals at which the first eigenvalue, and the others, count as found.
FIRST_RESIDUAL = 1e-5
OTHER_RESIDUAL = 3e-3
# In a large operator the search ends with the first, and others count only if found by then.
LARGE_RESIDUAL = 1e-3
ILL_CONDITIONED = 1e3


@dataclass(frozen=True)
class Spectrum:
    """Eigenvalues by falling modulus, and the residual of the first as a guide to its error."""

    values: np.ndarray
    error: float = 0.0
    doubtful: bool = False
    """The radius may be that of a growth that passes, and so far too high."""

    @property
    def radius(self) -> float:
        return float(abs(self.values[0]))


def leading_eigenvalues(matvec: Product, size: int, count: int = 6, seed: int = 0) -> np.ndarray:
    """Up to `count` complex eigenvalues of a real operator, largest modulus first.

    A repeated eigenvalue may be listed once. A product that is not finite gives one NaN.
    """
    return spectrum(matvec, size, count, seed).values


def spectrum(
    matvec: Product, size: int, count: int = 6, seed: int = 0, thorough: bool = False
) -> Spectrum:
    """`leading_eigenvalues` with an error estimate, in at most about 1,400 products.

    To be `thorough` about an operator that runs one way takes up to 10,000 more.
    """

    def product(vector: np.ndarray) -> np.ndarray:
        result = np.array(matvec(vector.copy()), dtype=np.float64).reshape(size)
        if not np.isfinite(result).all():
            raise FloatingPointError
        return result

    try:
        if size <= max(DENSE_SIZE, 3 * count):
            return _dense(product, size, count)
        budget = 100 if size > LARGE_SIZE else 400
        start = np.random.default_rng(seed).standard_normal(size)
        found, condition = _krylov_schur(product, start, count, budget)
        unfinished = found.error > OTHER_RESIDUAL * found.radius
        doubtful = found.error > FIRST_RESIDUAL * found.radius or condition >= ILL_CONDITIONED
        if thorough and doubtful and (values := one_way_eigenvalues(product, size)) is not None:
            return Spectrum(values[_by_modulus(values)[:count]])
        if not unfinished and condition < ILL_CONDITIONED:
            return Spectrum(found.values, found.error, doubtful)
        # Rounding scatters the eigenvalues of a Jordan block, but leaves its exact zeros alone.
        growth = _growth_rate(product, start, budget)
        if not growth:
            return Spectrum(np.zeros(1, complex))
        if size <= DENSE_RESCUE_SIZE:
            return _dense(product, size, count)
    except FloatingPointError:
        return Spectrum(np.full(1, np.nan, complex), np.inf)
    if unfinished and found.error > abs(growth - found.radius) > 0.01 * growth and found.radius:
        # Ritz values stay well inside a spectrum that fills a circle, as a directed ring's does.
        return Spectrum(found.values * growth / found.radius, abs(growth - found.radius), True)
    return Spectrum(found.values, found.error, True)


def _dense(product: Product, size: int, count: int) -> Spectrum:
    columns = np.array([product(unit) for unit in np.eye(size)]).reshape(size, size)
    values = np.linalg.eigvals(columns).astype(complex)
    return Spectrum(values[_by_modulus(values)[:count]])


def _by_modulus(values: np.ndarray) -> np.ndarray:
    return np.lexsort((-values.imag, -abs(values)))


def _growth_rate(product: Product, vector: np.ndarray, budget: int) -> float:
    """The power method's mean growth in its second half. Exactly 0 if the vector dies out."""
    lengths = [linalg.norm(vector)]
    while lengths[-1] and len(lengths) <= budget:
        vector = product(vector / lengths[-1])
        lengths.append(linalg.norm(vector, check_finite=False))
    return float(np.exp(np.log(lengths[budget // 2 :]).mean())) if lengths[-1] else 0.0


def _krylov_schur(
    product: Product, start: np.ndarray, count: int, budget: int
) -> tuple[Spectrum, float]:
    """The spectrum, and the condition number of its first eigenvalue."""
    width = max(2 * count + 8, 20 if start.size > LARGE_SIZE else 30)
    basis = np.empty((width + 1, start.size))
    projected = np.zeros((width + 1, width))
    basis[0] = start / linalg.norm(start)
    kept, goal = 0, width
    while True:
        filled = _extend(product, basis, projected[:, :goal], kept)
        budget -= filled - kept
        square, coupling = projected[:filled, :filled], projected[filled, :filled]
        # LAPACK's Schur reordering loses its way on entries near under- or overflow.
        scale = abs(square).max() or 1.0
        values, left, right = linalg.eig(square / scale, left=True)
        order = _by_modulus(values)
        first, moduli = order[0], abs(values[order])
        residuals = abs(coupling @ right[:, order[:count]])
        radius = moduli[0] * scale
        found = (
            residuals[0] <= FIRST_RESIDUAL * radius and residuals.max() <= OTHER_RESIDUAL * radius
        )
        if start.size > LARGE_SIZE and residuals[0] <= LARGE_RESIDUAL * radius:
            found = True
            count = int(np.logical_and.accumulate(residuals <= OTHER_RESIDUAL * radius).sum())
        if found or filled < goal or budget <= 0:
            overlap = abs(np.vdot(left[:, first], right[:, first]))
            result = Spectrum(values[order[:count]] * scale, float(residuals[0]))
            return result, 1 / max(overlap, 1e-300)
        kept = _restart(basis, projected, square / scale) if filled == width else filled
        # A product of a large operator costs far more than another look at the residuals.
        goal = kept + 1 if start.size > LARGE_SIZE else width


def _restart(basis: np.ndarray, projected: np.ndarray, scaled: np.ndarray) -> int:
    """Shrink a full basis to the vectors of its leading eigenvalues. Returns their number."""
    width = len(scaled)
    rotation = _leading_subspace(scaled, width // 2)
    kept = rotation.shape[1]
    restarted = np.vstack([rotation.T @ projected[:width] @ rotation, projected[width] @ rotation])
    for first in range(0, basis.shape[1], LARGE_SIZE):  # so that the basis is never copied whole
        columns = basis[:, first : first + LARGE_SIZE]
        columns[:kept] = rotation.T @ columns[:width]
    basis[kept] = basis[width]
    projected[:] = 0
    projected[: kept + 1, :kept] = restarted
    return kept


def _leading_subspace(square: np.ndarray, count: int) -> np.ndarray:
    """Schur vectors of the `count` largest eigenvalues, and one more if that completes a pair."""
    triangle, _, real, imaginary, vectors, *_ = linalg.lapack.dgees(lambda *_: 0, square)
    chosen = np.zeros(len(square), np.int32)
    chosen[_by_modulus(real + 1j * imaginary)[:count]] = 1
    triangle, vectors, *_ = linalg.lapack.dtrsen(chosen, triangle, vectors, job="N")
    return vectors[:, : count + bool(triangle[count, count - 1])]


def _extend(product: Product, basis: np.ndarray, projected: np.ndarray, filled: int) -> int:
    """Grow the orthonormal basis until it is full or spans an invariant subspace."""
    for column in range(filled, projected.shape[1]):
        vector, known = product(basis[column]), basis[: column + 1]
        length = remainder = linalg.norm(vector, check_finite=False)
        for _ in range(2):
            overlaps = known @ vector
            vector -= overlaps @ known
            projected[: column + 1, column] += overlaps
            remainder = linalg.norm(vector, check_finite=False)
            if remainder > 0.5 * length:
                break
        if remainder <= 1e-12 * length:
            return column + 1
        projected[column + 1, column] = remainder
        np.divide(vector, remainder, out=basis[column + 1])
    return projected.shape[1]
