"""Fixed-point iteration. Failing to converge is a result to draw, not an exception."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

Step = Callable[[np.ndarray], np.ndarray]

_FAR_FROM_OVERFLOW = 1e30


class Status(StrEnum):
    CONVERGED = "converged"
    CAPPED = "capped"
    OVERFLOWED = "overflowed"


@dataclass(frozen=True, eq=False)
class Solution:
    value: np.ndarray  # the last finite state
    residuals: np.ndarray  # ‖x(t) − x(t−1)‖₁ for t = 1, 2, …
    status: Status
    states: tuple[np.ndarray, ...] = ()  # x(0), x(1), …, if they were recorded


@dataclass(frozen=True)
class Solver:
    """Repeat x ← F(x) until a step is at most `tolerance` times the state's size."""

    tolerance: float = 1e-3
    max_iterations: int = 50
    damping: float = 0  # the share of the old state that a step keeps

    def solve(self, step: Step, start: np.ndarray, record: bool = False) -> Solution:
        state, states, residuals, status = start, [start], [], Status.CAPPED
        size = math.inf
        with np.errstate(over="ignore", invalid="ignore"):
            for _ in range(self.max_iterations):
                following = step(state)
                if self.damping:
                    following = following + self.damping * (state - following)
                residual = _norm(following - state)
                # The size grows by at most the step, so it is measured only when it could matter.
                size += residual
                if not (size < _FAR_FROM_OVERFLOW and residual > 2 * self.tolerance * size):
                    size = _norm(following)
                if not math.isfinite(residual + size):
                    status = Status.OVERFLOWED
                    break
                state = following
                residuals.append(residual)
                if record:
                    states.append(state)
                if residual <= self.tolerance * size:
                    status = Status.CONVERGED
                    break
        return Solution(state, np.array(residuals), status, tuple(states) if record else ())


def _norm(state: np.ndarray) -> float:
    return float(np.add.reduce(np.abs(state), axis=None))
