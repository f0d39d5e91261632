"""Runs the iteration, keeping traces and a few states, so memory does not grow with both."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from gnnviz.convergence.arnoldi import LARGE_SIZE
from gnnviz.convergence.diagnosis.step import Step, largest

SKETCH_WIDTH = 16
# Past this size squares overflow even in float64.
ESCAPED = 1e140
# A large state that repeats at this lag is not followed through the same cycle to the end.
CYCLE_LAG = 12

# Is shown the iteration, the state and the move into it. Returns True to end the run.
Observer = Callable[[int, np.ndarray, np.ndarray], bool]


@dataclass
class Orbit:
    """A run up to its last finite state. Traces have one entry a step."""

    first: np.ndarray
    """The sketch of the start."""
    start_size: float
    last: np.ndarray
    previous: np.ndarray
    middle: np.ndarray
    moderate: np.ndarray
    """The last state that is far from overflow."""
    centre: np.ndarray
    """A smooth average of the last quarter."""
    activity: np.ndarray
    """Each entry's largest move in the third quarter and in the fourth."""
    residuals: np.ndarray
    """The largest entry of each move. An accelerator's "move" here is step(z) − z."""
    lengths: np.ndarray
    """The moves' Euclidean lengths, which are smoother than `residuals`."""
    sizes: np.ndarray
    moves: np.ndarray
    """The sketches of the moves that the state made."""
    settled_at: int | None
    failure: np.ndarray | None
    """The output that ended the run by being too large or NaN."""

    @property
    def steps(self) -> int:
        return len(self.residuals)

    @property
    def size(self) -> float:
        return largest(self.last)

    @property
    def peak(self) -> float:
        return float(self.sizes.max(initial=self.start_size))

    @property
    def path(self) -> np.ndarray:
        return np.cumsum(np.vstack([self.first, self.moves]), axis=0)


def follow(
    step: Step,
    start: np.ndarray,
    max_steps: int,
    tolerance: float,
    *,
    observer: Observer | None = None,
    own: bool = False,
    watched: np.ndarray | None = None,
) -> Orbit:
    """Iterate until the state has settled or failed.

    Only in the user's `own` run is an exception an error. A `watched` mask limits the traces to
    some entries, and such a run goes on to the end.
    """
    sketch = _sketcher(start.size)
    settling = _Settling(step, start, tolerance)
    start_size = largest(start)
    state = previous = middle = moderate = start
    centre, weight, activity = np.zeros_like(start), 0.0, np.zeros((2, *start.shape))
    traces, moves = np.empty((3, max_steps)), np.empty((max_steps, min(start.size, SKETCH_WIDTH)))
    half, three_quarters = max_steps // 2, 3 * max_steps // 4
    advance = step.accelerator() if step.accelerator else None
    failure, steps = None, 0
    anchor: np.ndarray | float = np.inf
    while steps < max_steps:
        image = step(state, steps + 1) if own else step.attempt(state)
        size, move = largest(image), image - state
        residual, evaluated = largest(move), size
        # From rounding error alone, an accelerator would only guess wildly.
        if advance and size < ESCAPED and residual > step.eps * size:
            image = step.rounded(advance(state, image))
            size = largest(image)
        if not size <= min(max(ESCAPED, 1e6 * start_size), 1e307):
            failure = image
            break
        previous, state, steps = state, image, steps + 1
        if size <= step.ceiling**0.25 * max(start_size, 1):
            moderate = state
        if watched is not None:
            move = move * watched
            residual, size = largest(move), largest(state * watched)
        length = linalg.norm(move, check_finite=False)
        traces[:, steps - 1] = residual, length, size
        moves[steps - 1] = sketch(state - previous if advance else move)
        if own and start.size > LARGE_SIZE and steps < half and not (max_steps - steps) % CYCLE_LAG:
            if residual > 0.01 * size and largest(state - anchor) <= 4 * min(step.eps, 2e-7) * size:
                half, max_steps = steps, steps + 2 * CYCLE_LAG
                three_quarters = steps + CYCLE_LAG
            anchor = state
        if steps == half:
            middle = state
        if steps > half:
            quarter = activity[int(steps > three_quarters)]
            np.maximum(quarter, abs(move), out=quarter)
        if steps > three_quarters:
            share = np.sin(np.pi * (steps - three_quarters) / (max_steps - three_quarters + 1)) ** 2
            centre += share * state
            weight += share
        if observer and observer(steps, state, move):
            break
        # A leap to a huge state must not make the residual before it look small.
        size = min(size, evaluated)
        if watched is None and settling.confirmed(state, size, traces[0, :steps], max_steps):
            break
    return Orbit(
        first=sketch(start),
        start_size=start_size,
        last=state,
        previous=previous,
        middle=middle,
        moderate=moderate,
        centre=centre / weight if weight else state,
        activity=activity,
        residuals=traces[0, :steps].copy(),
        lengths=traces[1, :steps].copy(),
        sizes=traces[2, :steps].copy(),
        moves=moves[:steps].copy(),
        settled_at=settling.since if settling.holds and failure is None else None,
        failure=failure,
    )


def _sketcher(size: int) -> Callable[[np.ndarray], np.ndarray]:
    """A fixed random map to a few numbers, which roughly keeps distances between states."""
    if size <= SKETCH_WIDTH:
        return np.ravel
    weights = np.random.default_rng(0).standard_normal(size)
    cuts = np.arange(SKETCH_WIDTH) * size // SKETCH_WIDTH
    if size <= LARGE_SIZE:
        return lambda state: np.add.reduceat(state * weights, cuts)
    pieces = list(map(slice, cuts, [*cuts[1:], size]))
    return lambda state: np.array([state[piece] @ weights[piece] for piece in pieces])


class _Settling:
    """Decides when the distance to the fixed point, not just the step, is within tolerance.

    The run then goes on for as long again, because a fast mode can hide a slow one.
    """

    def __init__(self, step: Step, start: np.ndarray, tolerance: float) -> None:
        self._step, self._tolerance = step, tolerance
        self._marks = [(0, start), (0, start)]
        self._start_size = largest(start)
        self.since: int | None = None
        self.holds = False

    def confirmed(self, state: np.ndarray, size: float, residuals: np.ndarray, limit: int) -> bool:
        now = len(residuals)
        vanished = self._vanished(size, residuals, final=now == limit)
        small = residuals[-1] <= 2 * self._tolerance * size
        rests = residuals[-1] <= self._floor(residuals) * size
        self.holds = rests or vanished or (small and self._close(state, size, residuals))
        if now >= 1.15 * self._marks[1][0] + 1:
            self._marks = [self._marks[1], (now, state)]
        if not self.holds:
            self.since = self.since if small else None
            return False
        self.since = self.since or now
        if self._step.accelerator:  # which hides no slow mode, and gains nothing by going on
            return True
        if now < 2 * self.since + 8:
            return not residuals[-1]
        # A step that is tiny but no longer shrinks may be a drift.
        rounding = 8 * self._step.eps * size
        return bool(residuals[-1] <= max(0.999 * residuals[-5], rounding))

    def _floor(self, residuals: np.ndarray) -> float:
        """The relative residual below which the solver can do no better."""
        if not self._step.accelerator:
            return 0.0
        eps = self._step.eps
        stalled = len(residuals) > 4 and residuals[-1] > 0.5 * residuals[-5:-1].min()
        return min(8 * eps, max(self._tolerance, eps)) if stalled else eps

    def _vanished(self, size: float, residuals: np.ndarray, final: bool) -> bool:
        """A state that shrinks to zero is never close relative to itself, so the start counts."""
        # From a huge start, a millionth can still be far from the fixed point.
        reference = self._start_size if final else min(self._start_size, 1)
        if size > self._tolerance * reference or len(residuals) < 2:
            return False
        recent = residuals[len(residuals) // 2 :] if final else residuals[-64:]
        older, newer = np.array_split(recent, 2)
        return bool(newer.max(initial=0) < 0.9 * older.max()) and self._step.fixes_zero

    def _close(self, state: np.ndarray, size: float, residuals: np.ndarray) -> bool:
        then, earlier = self._marks[0]
        if not then:
            return False
        lag = len(residuals) - then
        span = min(lag, then, 16)
        recent, travelled = residuals[-span:].max(), largest(state - earlier)
        if recent <= 8 * self._step.eps * size and lag >= 6 and travelled <= 3 * recent:
            return True
        shrink = recent / residuals[then - span : then].max()
        return bool(shrink < 1 and travelled * shrink / (1 - shrink) <= self._tolerance * size)
