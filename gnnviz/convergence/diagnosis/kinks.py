"""At a kink, such as ReLU's at 0, there is no Jacobian, but a nudge still grows at some rate."""

from collections.abc import Callable

import numpy as np

from gnnviz.convergence.diagnosis.step import largest

# From a direction to the change in the step's output, for each unit moved that way.
Slope = Callable[[np.ndarray], np.ndarray]
STEPS = 200


def is_kinked(slope: Slope, direction: np.ndarray, rounding: float) -> bool:
    """The slopes ahead and behind differ, and by as much at four times the distance."""
    ahead, behind = slope(direction), slope(-direction)
    gap = ahead + behind
    sharp = abs(gap) > 0.1 * max(largest(ahead), largest(behind)) + rounding
    if not sharp.any():
        return False
    further = (slope(4 * direction) + slope(-4 * direction)) / 4
    # Among many entries, a few lie near a kink by chance.
    return bool((abs(further - gap) < 0.01 * abs(gap))[sharp].mean() > 0.5)


def fastest_growth(slope: Slope, size: int) -> tuple[float, float]:
    """The factor a step, negative if it alternates, and its error. It tries both sides."""
    nudge = np.random.default_rng(0).uniform(0.5, 1, size)
    return max((_growth(slope, side * nudge) for side in (1, -1)), key=lambda found: abs(found[0]))


def _growth(slope: Slope, vector: np.ndarray) -> tuple[float, float]:
    """The power method, which needs no linearity."""
    logs: list[float] = []
    while len(logs) < STEPS:
        before = vector / largest(vector)
        vector = slope(before)
        if not vector.any():
            return 0.0, 0.0
        logs.append(np.log(np.linalg.norm(vector) / np.linalg.norm(before)))
        if len(logs) >= 16 and not np.ptp(logs[-8:]) > 1e-7:
            break
    quarter = len(logs) // 8 * 2
    earlier, later = np.exp(np.reshape(logs[-2 * quarter :], (2, -1)).mean(axis=1))
    return float(np.copysign(later, vector @ before)), 2 * float(abs(later - earlier))
