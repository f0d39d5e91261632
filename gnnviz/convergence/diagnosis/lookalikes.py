"""Two kinds of step whose usual verdict and advice would mislead."""

import numpy as np

from gnnviz.convergence.diagnosis.finding import Case
from gnnviz.convergence.diagnosis.step import Step, largest

SIGN = (
    "The step ignores the state's scale, as power iteration does, so scaling the weights will not "
    "help. If the sign matters, fix it in the step, as by making the largest entry positive."
)
SOLVER = (
    "Warning: this looks like a solver, not a step, since one call forgets nearly all of its "
    "input. If it iterates inside, give diagnose the function that it repeats; this report says "
    "nothing about that one."
)
FORGETS = 0.02


def looks_like_a_solver(step: Step, state: np.ndarray) -> bool:
    """Whether one call takes states that lie far apart to nearly the same place."""
    rng, here = np.random.default_rng(0), step.attempt(state)
    scale = max(largest(state), largest(here)) or 1.0
    # Near and far, or saturation would pass. Both signs, or a dead ReLU would.
    direction = rng.uniform(0.2, 1, state.size) * rng.choice([-1, 1], state.size)
    offsets = (reach * scale * direction for reach in (0.3, -0.3, 3, -3))
    return all(largest(step.attempt(state + d) - here) < FORGETS * largest(d) for d in offsets)


def up_to_sign(case: Case, other: np.ndarray, same: float) -> bool:
    """Whether another state is the last one, with whole channels turned over."""
    layout, last = case.step.layout, case.orbit.last
    if largest(abs(other) - abs(last)) > same:
        return False
    ours, theirs = (layout.by_node(layout.split(state)) for state in (last, other))
    return largest(theirs * np.sign((ours * theirs).sum(axis=0)) - ours) <= same


def ignores_scale(case: Case) -> bool:
    step, state = case.step.under(), case.orbit.last
    return largest(step.attempt(state / 8) - step.attempt(state)) <= 1e-3 * case.orbit.size


def only_flips_sign(case: Case) -> bool:
    """Power iteration does so when its eigenvalue is negative."""
    return up_to_sign(case, case.orbit.previous, 1e-3 * case.orbit.size) and ignores_scale(case)
