"""Ways to solve x = F(x), and a race between them.

Each solver yields (x, F(x)) once for every evaluation of F, and ends when it meets NaN or is
about to overflow.
"""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

Update = Callable[[np.ndarray], np.ndarray]
# From x and F(x), as flat vectors, to the next x. It remembers, so each run needs its own.
Advance = Callable[[np.ndarray, np.ndarray], np.ndarray]
Evaluations = Iterator[tuple[np.ndarray, np.ndarray]]

# Past this size squares overflow, so a run ends.
HUGE = 1e150


def plain(step: Update, start: np.ndarray) -> Evaluations:
    """x ← F(x)."""
    return _iterate(step, start, lambda _, image: image)


def damped(step: Update, start: np.ndarray, damping: float = 0.5) -> Evaluations:
    """x ← damping·x + (1 − damping)·F(x), so a damping of 0 is plain iteration."""
    return _iterate(step, start, lambda x, image: damping * x + (1 - damping) * image)


def anderson(step: Update, start: np.ndarray, memory: int = 5) -> Evaluations:
    return _iterate(step, start, anderson_rule(memory))


def broyden(step: Update, start: np.ndarray, memory: int = 20) -> Evaluations:
    return _iterate(step, start, broyden_rule(memory))


def anderson_rule(memory: int = 5) -> Advance:
    """Mix the last images with the weights that make the mixed residual smallest."""
    # Rings of the changes from call to call, with the residuals' inner products kept up to date.
    images = residuals = np.zeros((memory, 0))
    gram, calls = np.zeros((memory, memory)), 0
    last: tuple[np.ndarray, np.ndarray] | None = None

    def advance(x: np.ndarray, image: np.ndarray) -> np.ndarray:
        nonlocal images, residuals, calls, last
        before, last = last, (image, residual := image - x)
        if before is None:
            images, residuals = np.zeros((2, memory, x.size))
            return image
        slot, calls = calls % memory, calls + 1
        np.subtract(image, before[0], out=images[slot])
        np.subtract(residual, before[1], out=residuals[slot])
        gram[slot] = gram[:, slot] = residuals @ residuals[slot]
        lengths = np.sqrt(gram.diagonal())
        # A residual that has changed by rounding alone would send x off to infinity.
        useful = np.isfinite(lengths) & (lengths > 1e-10 * np.linalg.norm(residual))
        lengths, weights = lengths[useful], np.zeros(memory)
        scaled = gram[useful][:, useful] / lengths / lengths[:, None]
        overlaps = np.nan_to_num((residuals @ residual)[useful] / lengths)
        weights[useful] = np.linalg.lstsq(scaled, overlaps, rcond=1e-14)[0] / lengths
        return image - weights @ images

    return advance


def broyden_rule(memory: int = 20) -> Advance:
    """Broyden's good method. It holds (I − J)⁻¹ as I + Σ u vᵀ, and restarts when memory is full."""
    pairs: list[tuple[np.ndarray, np.ndarray]] = []
    last: tuple[np.ndarray, np.ndarray] | None = None

    def inverse(vector: np.ndarray) -> np.ndarray:
        return vector + sum(u * (v @ vector) for u, v in pairs)

    def advance(x: np.ndarray, image: np.ndarray) -> np.ndarray:
        nonlocal last
        residual = image - x
        if last is not None:
            if len(pairs) >= memory:
                pairs.clear()
            move, predicted = x - last[0], inverse(last[1] - residual)
            overlap = move @ predicted
            if abs(overlap) > 1e-10 * (move @ move):
                row = move + sum(v * (u @ move) for u, v in pairs)
                pairs.append(((move - predicted) / overlap, row))
        last = x, residual
        return x + inverse(residual)

    return advance


def race(
    step: Update, start: np.ndarray, steps: int, damping: float = 0.5
) -> dict[str, np.ndarray]:
    """‖F(x) − x‖₁ at each evaluation of F. All are finite: a solver that blows up has fewer."""
    solvers = {
        "plain": plain(step, start),
        "damped": damped(step, start, damping),
        "anderson": anderson(step, start),
        "broyden": broyden(step, start),
    }
    traces = {}
    for name, evaluations in solvers.items():
        with np.errstate(all="ignore"):
            trace = np.array([abs(image - x).sum() for x, image in islice(evaluations, steps)])
        traces[name] = trace[np.logical_and.accumulate(np.isfinite(trace))]
    return traces


def _iterate(step: Update, start: np.ndarray, advance: Advance) -> Evaluations:
    """Evaluate, yield, and ask `advance` for the next x, given x and F(x) as flat vectors."""
    x = np.array(start, dtype=np.float64)
    while True:
        with np.errstate(all="ignore"):
            image = np.array(step(x.copy()), dtype=np.float64)
        yield x, image
        if not abs(image).max(initial=0) < HUGE:
            return
        with np.errstate(all="ignore"):
            x = advance(x.ravel(), image.ravel()).reshape(x.shape)
        if not abs(x).max(initial=0) < HUGE:
            return
