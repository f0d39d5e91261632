"""How far the state and the implicit gradient are from the truth when the solver is cut short."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import linalg

from gnnviz.convergence.arnoldi import LARGE_SIZE, Product
from gnnviz.convergence.diagnosis.jacobian import Differences, agrees
from gnnviz.convergence.diagnosis.step import Step

Update = Callable[[np.ndarray], np.ndarray]


def errors_after(step: Step, budget: int, equilibrium: np.ndarray) -> tuple[float | None, ...]:
    """Relative Euclidean errors of the state and of the gradient. None if unknown."""
    state = _solve(step, step.attempt, step.start, budget, step.rounded)
    if not np.isfinite(state).all():
        return None, None
    # A fixed point of zero has no size of its own.
    vanished = np.linalg.norm(equilibrium) <= 1e-6 * np.linalg.norm(step.start) and step.fixes_zero
    size = np.linalg.norm(step.start if vanished else equilibrium) or 1
    errors = np.linalg.norm(state - equilibrium) / size, _gradient(step, budget, state, equilibrium)
    return tuple(float(error) if np.isfinite(error) else None for error in errors)


def _gradient(step: Step, budget: int, state: np.ndarray, equilibrium: np.ndarray) -> float:
    """Of the loss g·z for a random g: u = Jᵀu + g, which gives every weight's gradient.

    Without autograd it solves u = Ju + g, whose error is the same on average.
    """
    plain, weights = step.under(), np.random.default_rng(0).standard_normal(state.size)
    exact, early = (plain.transposed_jacobian(point) for point in (equilibrium, state))
    if not (exact and early and agrees(plain, equilibrium, exact)):
        exact, early = (Differences.finest(plain, point).product for point in (equilibrium, state))

    def backward(u: np.ndarray) -> np.ndarray:
        return step.damping * u + (1 - step.damping) * (early(u) + weights)

    truth = _linear_solution(exact, weights, step.eps)
    found = _solve(step, backward, np.zeros_like(weights), budget, lambda u: u)
    return float(np.linalg.norm(found - truth) / np.linalg.norm(truth))


def _solve(step: Step, update: Update, x: np.ndarray, budget: int, rounded: Update) -> np.ndarray:
    advance = step.accelerator() if step.accelerator else None
    for _ in range(budget):
        image = update(x)
        if not abs(image).max() < 1e140:
            return np.full_like(x, np.nan)
        moving = abs(image - x).max() > step.eps * abs(image).max()
        x = rounded(advance(x, image)) if advance and moving else image
    return x


def _linear_solution(product: Product, right: np.ndarray, eps: float) -> np.ndarray:
    """u = product(u) + right, by GMRES. NaN if that fails."""
    size = right.size
    operator = linalg.LinearOperator((size, size), lambda u: u - product(u.copy()), dtype=float)
    aim = min(max(8 * eps, 1e-9), 0.02)
    restart = 20 if size > LARGE_SIZE else 100
    solution = linalg.gmres(operator, right, rtol=aim, restart=restart, maxiter=10)[0]
    miss = np.linalg.norm(operator @ solution - right) / np.linalg.norm(right)
    return solution if miss <= min(100 * aim, 0.05) else np.full(size, np.nan)
