"""Finds out whether a step works in a narrower type than it returns."""

import numpy as np

from gnnviz.convergence.diagnosis.step import Step, largest

# Significant bits of the formats that a step may use inside.
NARROW_FORMATS = {"bfloat16": 8, "float16": 11, "float32": 24}
HIDDEN = "the narrower type that the step uses inside"
# A larger jump, as a share of the state's size, is the function's own.
COARSEST_ROUNDING = 2.0**-5


def notice_narrow_output(step: Step, state: np.ndarray) -> None:
    bits = step.output_bits(state)
    for name, width in NARROW_FORMATS.items():
        if width - 2 <= bits <= width:
            step.allow_for(2.0 ** (1 - width), name)


def notice_staircase(step: Step, state: np.ndarray) -> None:
    """Under autocast a float32 term fills the output's bits, but the output still moves in jumps.

    Rounding makes them everywhere, so one must turn up on each of two arbitrary lines.
    """
    if step.eps > 1e-4:
        return
    rng, jumps = np.random.default_rng(0), []
    for _ in range(2):
        jumps.append(_jump(step.under(), state, rng))
        if not 32 * step.eps < jumps[-1] < COARSEST_ROUNDING:
            return
    step.allow_for(max(jumps), HIDDEN)


def _jump(step: Step, state: np.ndarray, rng: np.random.Generator) -> float:
    """Halve a line towards the output's steepest change. Only a jump does not shrink with it."""
    size = largest(state) or 1.0
    low, high = (state + 0.05 * size * rng.random(state.size) for _ in range(2))
    below, above = step.attempt(low), step.attempt(high)
    changes = []
    for _ in range(15 if step.eps > 1e-12 else 28):
        middle = (low + high) / 2
        image = step.attempt(middle)
        left, right = largest(image - below), largest(above - image)
        if left >= right:
            high, above = middle, image
        else:
            low, below = middle, image
        changes.append(max(left, right))
    return changes[-1] / max(size, largest(below)) if changes[-1] > 0.4 * changes[-4] else 0.0
