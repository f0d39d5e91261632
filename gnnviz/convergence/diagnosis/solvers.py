"""The solvers that a diagnosis can be about, and a short run of one."""

from collections.abc import Callable

import numpy as np

from gnnviz.convergence.accelerators import Advance, anderson_rule, broyden_rule
from gnnviz.convergence.arnoldi import LARGE_SIZE
from gnnviz.convergence.diagnosis.faults import escaped
from gnnviz.convergence.diagnosis.finding import Case
from gnnviz.convergence.diagnosis.orbit import follow
from gnnviz.convergence.diagnosis.step import Step

# Each one's damping and accelerator.
SOLVERS: dict[str, tuple[float, Callable[[], Advance] | None]] = {
    "plain": (0, None),
    "damped": (0.5, None),
    "anderson": (0, anderson_rule),
    "broyden": (0, broyden_rule),
}


def trial(
    step: Step, start: np.ndarray, steps: int, tolerance: float, patience: int | None = None
) -> Case:
    """It gives up once the residual has made no headway for `patience` steps."""
    wait = patience or (10 if start.size > LARGE_SIZE else 100)
    # A large run must be on course to arrive.
    headway = tolerance ** (wait / steps) if start.size > LARGE_SIZE and not patience else 0.9
    best: list[float] = []

    def hopeless(_: int, __: np.ndarray, move: np.ndarray) -> bool:
        best.append(min([float(np.linalg.norm(move)), *best[-1:]]))
        return len(best) > wait and best[-1] > headway * best[-1 - wait]

    return Case(step, follow(step, start, steps, tolerance, observer=hopeless), tolerance)


def at_rest(run: Case) -> bool:
    """Whether it ended at a fixed point, to within the tolerance or rounding."""
    orbit, step = run.orbit, run.step
    if orbit.failure is not None or escaped(run):
        return False
    rounding = min(32 * step.eps, 0.05) * orbit.size
    if orbit.settled_at is not None:
        return True
    moves = orbit.moves[-16:]
    creeps = np.linalg.norm(moves.sum(axis=0)) > 0.5 * np.linalg.norm(moves, axis=1).sum()
    return bool(orbit.residuals[-4:].max() <= rounding and not creeps)
