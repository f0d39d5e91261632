"""Gradients through a fixed point without its trajectory (Almeida and Pineda)."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from gnnviz.convergence.solver import Solution, Solver, Step


class Transition(ABC):
    """The map F on states [nodes, s], for one graph and one set of weights."""

    # J is then the same at every state, so that ‖J‖₁ < 1 proves convergence.
    linear: ClassVar[bool] = False
    start: np.ndarray

    @abstractmethod
    def __call__(self, state: Tensor) -> Tensor:
        """F(state), differentiable in the state and the weights."""

    @abstractmethod
    def jacobian(self, state: np.ndarray) -> sparse.sparray:
        """J = ∂F/∂x on the flattened state."""

    def step(self, state: np.ndarray) -> np.ndarray:
        """F(state), without gradients."""
        with torch.no_grad():
            return self(torch.from_numpy(state)).numpy()

    def pull(self, state: np.ndarray) -> Step:
        """The map z → zJ, for J at this state."""
        transposed = self.jacobian(state).T
        return lambda z: (transposed @ z.ravel()).reshape(z.shape)

    def penalty(self, state: Tensor) -> Tensor | None:
        """What the loss gains to keep F a contraction."""
        return None


def fixed_point(transition: Transition, solver: Solver) -> tuple[Tensor, Solution]:
    """x* = F(x*), as a tensor whose gradient comes from the adjoint iteration."""
    solution = solver.solve(transition.step, transition.start)
    state = torch.from_numpy(solution.value)
    if not torch.is_grad_enabled():
        return state, solution

    def pull_back(gradient: np.ndarray) -> np.ndarray:
        return solve_adjoint(transition.pull(solution.value), gradient, solver).value

    return _Implicit.apply(transition(state), state, pull_back), solution


def solve_adjoint(
    pull: Step, gradient: np.ndarray, solver: Solver, record: bool = False
) -> Solution:
    """z = b (I − J)⁻¹ for b = ∂e/∂x, by repeating z ← zJ + b. `pull` is the map z → zJ."""
    return solver.solve(lambda z: pull(z) + gradient, np.zeros_like(gradient), record)


class _Implicit(torch.autograd.Function):
    """Has the value of x*, and hands z to the one recorded F(x*), which gives z ∂F/∂w."""

    @staticmethod
    def forward(
        ctx: Any, image: Tensor, state: Tensor, pull_back: Callable[[np.ndarray], np.ndarray]
    ) -> Tensor:
        ctx.pull_back = pull_back
        return state.clone()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return torch.from_numpy(ctx.pull_back(gradient.contiguous().numpy())), None, None
