"""One epoch's check: plain iteration from the start, the radius, and the backward iteration."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from gnnviz.convergence import accelerators
from gnnviz.convergence.monitor.flat import FlatStep
from gnnviz.convergence.monitor.krylov import Krylov, leading

MAX_STEPS = 500
TOLERANCE = 1e-4  # for the distance that is left, beside the state's size
_ESCAPED = 1e12  # times the first state's size
_ROUNDING = 2**-7  # of bfloat16, which a step may use inside whatever type it returns
# Those at which each node's step is kept.
_FRAMES = {*range(1, 7), *np.geomspace(9, MAX_STEPS, 11).round().astype(int).tolist()}
_LOWEST, _CODES_A_DECADE = -8, 16


@dataclass(frozen=True, eq=False)
class Pass:
    """A forward or a backward iteration."""

    settled: bool
    residuals: np.ndarray  # by iteration from 1, over the first
    iterations: np.ndarray  # [frames]
    codes: np.ndarray  # [frames, nodes] in a byte each; without columns if it was not kept

    @property
    def logarithms(self) -> np.ndarray:
        """Of each node's step, over the largest first one."""
        return self.codes / _CODES_A_DECADE + _LOWEST


@dataclass(frozen=True, eq=False)
class Check:
    converged: bool
    steps_needed: float  # by the forward iteration; infinite if it will never settle
    eigenvalues: np.ndarray  # of the Jacobian at the equilibrium; none if they cannot be measured
    forward: Pass
    backward: Pass | None  # None if autograd cannot follow the step

    @property
    def radius(self) -> float:
        return float(abs(self.eigenvalues[0])) if self.eigenvalues.size else math.nan


class Checker:
    """It sets out from what the last epoch found."""

    def __init__(self) -> None:
        self._generator = torch.Generator().manual_seed(0)
        self._noise, self._radius = torch.zeros(0), 0.0
        self._vector: Tensor | None = None
        self._equilibrium: Tensor | None = None

    def __call__(self, step: FlatStep) -> Check:
        start = step.start
        if (self._noise.shape, self._noise.dtype, self._noise.device) != (
            start.shape,
            start.dtype,
            start.device,
        ):
            noise = torch.randn(len(start), generator=self._generator).to(start)
            self._noise, self._vector, self._equilibrium = noise / noise.norm(), None, None
        self._noise = self._noise.roll(
            int(torch.randint(len(start), (), generator=self._generator))
        )
        forward, state, last, slowest = _iterated(step, step, start)
        if not forward.settled:
            state = _equilibrium(step, state, self._equilibrium)
        self._equilibrium = state
        steps = len(forward.residuals)
        # A product may cost three steps. The nearer the radius is to 1, the more there are.
        budget, tail = min(max(4, steps // 4), 48), forward.residuals[-8:]
        # A few nodes that have become slower than the rest show in the forward iteration first.
        overtaken = steps > 8 and tail[4:].max() > (1.02 * self._radius) ** 4 * tail[:4].max()
        given = self._noise, self._vector, slowest if overtaken else None, budget * (1 + overtaken)
        pull = step.transposed_jacobian(state)
        with torch.autocast(start.device.type, enabled=False):  # which is for the step alone
            try:
                found = leading(pull or step.jacobian(state), *given)
            except RuntimeError:  # an operation in the step has no gradient
                pull, found = None, leading(step.jacobian(state), *given)
            backward = _foreseen(step, found) if pull and found else None
        self._vector, radius = (found.vector, found.radius) if found else (None, math.nan)
        self._radius = radius
        if pull and not (backward and backward.settled) and (forward.settled or not backward):
            # A long one-way chain misleads the eigenvalues, so a failure is made sure of.
            source = self._noise
            backward = _iterated(step, lambda g: pull(g) + source, torch.zeros_like(source))[0]
        needed = math.inf
        rounded = radius < 1 and last <= _ROUNDING and _stalled(forward.residuals)
        if forward.settled:
            needed = steps
        elif rounded:
            needed = 1 + int(np.argmax(forward.residuals <= forward.residuals[-100:].max()))
        elif 0 < radius < 1 and not _stalled(forward.residuals) and steps == MAX_STEPS:
            needed = steps + max(1, math.ceil(math.log(TOLERANCE * (1 - radius) / last, radius)))
        back = backward.settled if backward else not radius > 1
        eigenvalues = found.eigenvalues if found else np.zeros(0, complex)
        return Check((forward.settled or rounded) and back, needed, eigenvalues, forward, backward)


def _iterated(
    step: FlatStep, update: Callable[[Tensor], Tensor], state: Tensor
) -> tuple[Pass, Tensor, float, Tensor]:
    """With the last state of a moderate size, and the last step: beside the state, and itself."""
    residuals: list[float] = []
    frames, moderate, settled, share = {}, state, False, math.inf
    move = torch.zeros_like(state)
    least = first = size = _largest(state)
    for iteration in range(1, MAX_STEPS + 1):
        following = update(state)
        residual = _largest(change := following - state)
        if iteration in _FRAMES or not residual < 0.01 * size:  # or else it has hardly changed
            size = _largest(following)
        if not math.isfinite(residual) or size > _ESCAPED * first > 0:
            break
        state, first, share = following, first or size, residual / (max(size, least) or 1)
        move, moderate = change, state if size <= 1e3 * first else moderate
        residuals.append(residual)
        settled = share <= 4 * step.eps or share * _steps_left(residuals) <= TOLERANCE
        if iteration in _FRAMES or settled:
            frames[iteration] = step.largest_by_node(move.abs())
        if settled:
            break
    sizes = (
        torch.stack([*frames.values()]) if frames else state.new_zeros(0, step.layout.node_count)
    )
    return _pass(settled, np.array(residuals), [*frames], sizes), moderate, share, move


def _steps_left(residuals: list[float]) -> float:
    """The distance to the fixed point, in steps of the last one's size."""
    if len(residuals) < 4:
        return math.inf
    before, now = max(residuals[-4:-2]), max(residuals[-2:])
    rate = math.sqrt(now / before)
    return max(1, rate / (1 - rate)) if rate < 1 else math.inf


def _stalled(residuals: np.ndarray) -> bool:
    return (
        len(residuals) == MAX_STEPS and residuals[-100:].max() >= 0.999 * residuals[-200:-100].max()
    )


def _foreseen(step: FlatStep, found: Krylov) -> Pass:
    """g ← Jᵀg + b, for the b that the basis began with."""
    move = np.eye(len(found.matrix))[0]
    matrix = found.matrix * (found.radius / (abs(np.linalg.eigvals(found.matrix)).max() or 1))
    total, residuals, moves, settled = np.zeros_like(move), [], {}, False
    for iteration in range(1, MAX_STEPS + 1):
        total = total + move
        residuals.append(math.sqrt(move @ move))
        left = residuals[-1] * _steps_left(residuals) if residuals[-1] else 0
        settled = left <= TOLERANCE * math.sqrt(total @ total)
        if iteration in _FRAMES or settled:
            moves[iteration] = move
        if settled or residuals[-1] > _ESCAPED:
            break
        move = matrix @ move
    spread = (torch.from_numpy(np.array([*moves.values()])).to(found.basis) @ found.basis).abs_()
    sizes = torch.stack([*map(step.largest_by_node, spread)])
    return _pass(settled, np.array(residuals), [*moves], sizes)


def _pass(settled: bool, residuals: np.ndarray, iterations: list[int], sizes: Tensor) -> Pass:
    first = (float(sizes[0].max()) if len(sizes) else 0) or 1
    codes = ((sizes / first).log10() - _LOWEST).mul(_CODES_A_DECADE).round().clamp(0, 255)
    relative = (residuals / (residuals[:1].sum() or 1)).astype(np.float32)
    return Pass(settled, relative, np.array(iterations, dtype=int), codes.byte().cpu().numpy())


def _largest(values: Tensor) -> float:
    low, high = values.aminmax()
    return max(-float(low), float(high))


def _equilibrium(step: FlatStep, state: Tensor, last: Tensor | None) -> Tensor:
    """One that plain iteration cannot reach, or else `state`. On a cycle, the radius misleads."""

    def update(x: np.ndarray) -> np.ndarray:
        return step(torch.from_numpy(x).to(state)).cpu().numpy()

    middle = (state + step(state)) / 2
    for start in ([] if last is None else [last]) + [middle, step.start]:
        for solver in (accelerators.anderson, accelerators.broyden):
            for x, image in islice(solver(update, start.cpu().numpy()), 80):
                if abs(image - x).max() <= max(TOLERANCE, 2 * step.eps) * abs(image).max():
                    return torch.from_numpy(x).to(state)
    return state
