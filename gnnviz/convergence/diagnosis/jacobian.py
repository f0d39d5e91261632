"""The step's Jacobian at one state, and its eigenvalues."""

from dataclasses import dataclass, replace

import numpy as np

from gnnviz.convergence.arnoldi import Product, spectrum
from gnnviz.convergence.diagnosis import kinks
from gnnviz.convergence.diagnosis.step import Step, largest

EIGENVALUE_COUNT = 6
# Weights that were ever stored in float32 cannot place a rate nearer to 1 than this.
NEUTRAL = 2e-7


@dataclass(frozen=True)
class Linearisation:
    """With no eigenvalues the radius is NaN, and the step neither contracts nor expands."""

    eigenvalues: np.ndarray
    error: float = 0.0
    autograd_disagrees: bool = False
    kinked: bool = False
    """The one eigenvalue is then the rate at which a nudge grows."""
    doubtful: bool = False
    """The radius may be that of a growth that passes."""

    @property
    def radius(self) -> float:
        return float(abs(self.eigenvalues[0])) if self.eigenvalues.size else np.nan

    @property
    def contracts(self) -> bool:
        return self.radius + self.error < 1

    @property
    def expands(self) -> bool:
        return self.radius - self.error > 1

    @property
    def neutral(self) -> bool:
        return abs(self.radius - 1) <= self.error < 0.01


UNKNOWN = Linearisation(np.zeros(0, complex))


def linearise(
    step: Step, state: np.ndarray, noisy: bool = False, thorough: bool = False
) -> Linearisation:
    """By autograd where finite differences bear it out, and by finite differences otherwise.

    Differences mean nothing for a `noisy` step, so that gets autograd on one draw, or nothing.
    """
    automatic = step.transposed_jacobian(state)
    if automatic and (noisy or agrees(step, state, automatic)):
        return _eigenvalues(automatic, state.size, step.eps, thorough)
    if noisy:
        return UNKNOWN
    near = Differences.finest(step, state)
    # Across a jump, the slope grows without bound as the spacing shrinks.
    direction = np.random.default_rng(0).uniform(-1, 1, state.size)
    if largest(near.product(direction)) > 3 * largest(near.product(direction, 4)) + 1:
        return UNKNOWN
    accuracy = 2 * near.spacing**2
    if kinks.is_kinked(near.slope, direction, 8 * accuracy):
        rate, error = kinks.fastest_growth(near.slope, state.size)
        found = Linearisation(np.array([rate], complex), error + max(accuracy, NEUTRAL))
        return replace(found, kinked=True) if np.isfinite(rate + error) else UNKNOWN
    found = _eigenvalues(near.product, state.size, accuracy, thorough)
    return replace(found, autograd_disagrees=automatic is not None)


def _eigenvalues(product: Product, size: int, accuracy: float, thorough: bool) -> Linearisation:
    found = spectrum(product, size, EIGENVALUE_COUNT, thorough=thorough)
    if not np.isfinite(abs(found.values)).all():
        return UNKNOWN
    error = found.error + max(accuracy, NEUTRAL) * found.radius
    return Linearisation(found.values, error, doubtful=found.doubtful)


class Differences:
    """Finite differences about one state. The spacing is relative to its size."""

    def __init__(self, step: Step, state: np.ndarray, spacing: float, wide: bool = False) -> None:
        self._step, self._state, self.spacing, self._wide = step, state, spacing, wide
        self._here = step.attempt(state, wide)
        # A state that has shrunk to zero is still computed with the rounding of ordinary numbers.
        ordinary, size = min(largest(step.start), 1), largest(state)
        scale = ordinary if size < 1e-3 * ordinary else max(size, largest(self._here)) or 1
        self._reach = spacing * scale

    @classmethod
    def finest(cls, step: Step, state: np.ndarray) -> "Differences":
        wide = step.eps > 1e-12 and step.widens
        return cls(step, state, (float(np.finfo(float).eps) if wide else step.eps) ** (1 / 3), wide)

    def slope(self, direction: np.ndarray) -> np.ndarray:
        """On one side only."""
        return (self._at(self._reach * direction) - self._here) / self._reach

    def product(self, vector: np.ndarray, stretch: float = 1) -> np.ndarray:
        """v → Jv."""
        width = stretch * self._reach / (largest(vector) or 1)
        offset = width * vector
        ahead, behind = self._at(offset), self._at(-offset)
        slope = (ahead - behind) / 2
        if not np.isfinite(slope).all():  # at the border of the step's domain
            one_sided = np.where(np.isfinite(ahead), ahead - self._here, self._here - behind)
            slope = np.where(np.isfinite(slope), slope, one_sided)
        return slope / width

    def _at(self, offset: np.ndarray) -> np.ndarray:
        return self._step.attempt(self._state + offset, self._wide)


def agrees(step: Step, state: np.ndarray, transposed: Product) -> bool:
    """Compare u·Jv both ways, since detach and no_grad hide part of a step from autograd."""
    rng = np.random.default_rng(0)
    direction = rng.uniform(-1, 1, state.size)
    near = Differences(step, state, step.eps ** (1 / 3))
    coarse, fine = near.product(direction), near.product(direction, 1 / 4)
    probes = (rng.standard_normal(state.size) for _ in range(4))
    gap = np.sqrt(np.mean([(transposed(u) @ direction - u @ fine) ** 2 for u in probes]))
    if not np.isfinite(coarse + fine).all():
        return bool(np.isfinite(transposed(direction)).all())
    rounding = 8 * step.eps / near.spacing * np.sqrt(state.size)
    return bool(
        gap <= 3 * np.linalg.norm(coarse - fine) + min(rounding, 0.1 * np.linalg.norm(fine))
    )
