"""What a solver's stop means: a small step alone does not show that a fixed point is near."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from gnnviz.convergence.solver import Solution, Solver, Status, Step

FURTHER_STEPS = 2000
NEAR = 0.1  # of the fixed point's size
ROUNDING = 1e-13  # a step this small beside the state, in float64
_STAGE = 100
_ESCAPED = 1e6


class Outcome(Enum):
    SETTLED = auto()
    CUT_SHORT = auto()  # by the tolerance, far from a fixed point or with none
    CAPPED = auto()
    OVERFLOWED = auto()


@dataclass(frozen=True, eq=False)
class Sequel:
    """Where a run would go if nothing stopped it."""

    state: np.ndarray  # the last finite one
    arrives: bool  # at a fixed point, far closer than any tolerance asks
    approaches: bool  # one, whether it arrives or not

    @property
    def limit(self) -> np.ndarray | None:
        return self.state if self.arrives else None

    def is_near(self, state: np.ndarray) -> bool:
        return self.approaches and abs(state - self.state).sum() <= NEAR * abs(self.state).sum()

    def outcome(self, run: Solution) -> Outcome:
        if run.status is Status.CONVERGED:
            return Outcome.SETTLED if self.is_near(run.value) else Outcome.CUT_SHORT
        return Outcome.CAPPED if run.status is Status.CAPPED else Outcome.OVERFLOWED


def sequel(step: Step, state: np.ndarray, damping: float, contracts: bool) -> Sequel:
    """`contracts` says that the step is proven to be a contraction."""
    ceiling, peak = _ESCAPED * float(abs(state).sum()), np.inf
    # In stages, so that a run that circles or escapes does not cost thousands of steps.
    for _ in range(FURTHER_STEPS // _STAGE):
        run = Solver(ROUNDING, _STAGE, damping).solve(step, state)
        size = abs(run.value).sum()
        if run.status is Status.OVERFLOWED or (size > ceiling > 0 and not contracts):
            return Sequel(run.value, arrives=False, approaches=False)
        shrinks = run.residuals.max() < 0.999 * peak
        circles = abs(run.value - state).sum() < 0.5 * run.residuals.sum()
        state, peak = run.value, run.residuals.max()
        if run.status is Status.CONVERGED or (circles and not shrinks):
            break
    arrives = bool(run.residuals[-1] <= 1e-10 * size)
    return Sequel(state, arrives, approaches=arrives or contracts or bool(shrinks))
