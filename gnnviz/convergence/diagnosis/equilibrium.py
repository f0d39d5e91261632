"""Looks for the fixed point that a run did not reach, since its radius tells what went wrong."""

from functools import partial

import numpy as np

from gnnviz.convergence.accelerators import anderson_rule, broyden_rule
from gnnviz.convergence.arnoldi import LARGE_SIZE
from gnnviz.convergence.diagnosis.finding import Case
from gnnviz.convergence.diagnosis.solvers import at_rest, trial
from gnnviz.convergence.diagnosis.step import Step

STEPS = 400


def find_equilibrium(case: Case) -> np.ndarray | None:
    """From the start, the orbit's centre or its end, whichever is nearest to being one."""
    step, orbit = case.step.under(), case.orbit
    seeds = [step.start, orbit.centre, orbit.moderate]
    misses = [np.linalg.norm(step.attempt(seed) - seed) for seed in seeds]
    if not np.isfinite(misses).any():
        return None
    return polished(step, seeds[np.nanargmin(misses)], min(case.tolerance, 1e-6))


def polished(step: Step, seed: np.ndarray, tolerance: float) -> np.ndarray | None:
    """The fixed point that one of several solvers reaches from `seed`."""
    solvers = [
        step.under(0, partial(anderson_rule, 20)),
        step.under(0, partial(broyden_rule, 100)),
        step.under(0.8, partial(anderson_rule, 10)),
    ]
    if seed.size > LARGE_SIZE:
        solvers = [step.under(0, anderson_rule)]
    elif seed.size > LARGE_SIZE / 10:
        del solvers[1]
    for solver in solvers:
        if at_rest(run := trial(solver, seed, STEPS, tolerance)):
            return run.orbit.last
    return None
