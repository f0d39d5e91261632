"""What is measured of J = ∂F/∂x at one state: from its entries, or from its factors."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from propcache.api import cached_property
from scipy import sparse

from gnnviz.convergence import arnoldi
from gnnviz.convergence.adjoint import Transition
from gnnviz.convergence.bounds import norm_1
from gnnviz.models.parts.implicit import Propagation

EIGENVALUES = 12
_SAME = 1e-4  # of the radius: eigenvalues so close are one


class Norm(NamedTuple):
    symbol: str
    of: Callable[[np.ndarray], Any]  # a state [nodes, s]


def _lengths(state: np.ndarray) -> np.ndarray:
    """Of the channels, with no square to overflow or vanish."""
    scale = abs(state).max() or 1
    return scale * np.linalg.norm(state / scale, axis=0)


# Each norm of the states, and its dual, in which z → zJ contracts by as much.
_ENTRYWISE = Norm("‖·‖₁", lambda x: abs(x).sum()), Norm("‖·‖∞", lambda z: abs(z).max())
_FROBENIUS = Norm("‖·‖₂", lambda x: math.hypot(*_lengths(x)))
_BY_CHANNEL = {
    2: (_FROBENIUS, _FROBENIUS),
    math.inf: (
        Norm("‖·‖₂,∞", lambda x: _lengths(x).max()),
        Norm("‖·‖₂,₁", lambda z: _lengths(z).sum()),
    ),
}


class Jacobian(ABC):
    norm_1: float
    norms: tuple[Norm, Norm]  # of the states and of the adjoint
    constant: float  # the most that J stretches a change, in those norms
    everywhere: bool  # whether that holds at every state
    condition: float  # the value of the model's own

    @property
    def fades(self) -> bool:
        """Whether it is proven that any change dies out."""
        return self.condition < 1

    @abstractmethod
    def eigenvalues(self, damping: float) -> np.ndarray:
        """Of dI + (1 − d)J, the largest first."""


def jacobian_of(transition: Transition, state: np.ndarray) -> Jacobian:
    if isinstance(transition, Propagation):
        return Factored(transition, state)
    return Assembled(transition, state)


class Assembled(Jacobian):
    def __init__(self, transition: Transition, state: np.ndarray) -> None:
        self.matrix = sparse.csr_array(transition.jacobian(state))
        self.norm_1 = self.constant = self.condition = norm_1(self.matrix)
        self.norms, self.everywhere = _ENTRYWISE, transition.linear

    def eigenvalues(self, damping: float) -> np.ndarray:
        size = self.matrix.shape[0]
        step = damping * sparse.eye_array(size) + (1 - damping) * self.matrix
        return arnoldi.leading_eigenvalues(step.dot, size, EIGENVALUES)


class Factored(Jacobian):
    """S ⊗ Wᵀ has s² entries for every edge, so it is left unassembled."""

    def __init__(self, transition: Propagation, state: np.ndarray) -> None:
        self.transition, self.state, self.w = transition, state, transition.w.numpy()
        self.constant, self.condition = transition.constant, transition.condition
        self.norms, self.everywhere = _BY_CHANNEL[transition.order], True

    @cached_property
    def norm_1(self) -> float:  # type: ignore[override]
        reached = self.transition.s.matrix.T @ self.transition.slopes(self.state)
        return float((reached @ abs(self.w).T).max())

    @property
    def fades(self) -> bool:
        return self.transition.s.root * self.constant < 1

    def eigenvalues(self, damping: float) -> np.ndarray:
        s = self.transition.s
        if not s.root:  # without a cycle, every change runs out at the graph's ends
            return np.array([complex(damping)])
        if self.transition.linear:
            products = np.outer(s.eigenvalues, _distinct(np.linalg.eigvals(self.w)))
            return _distinct(damping + (1 - damping) * products.ravel())
        push, shape = self.transition.push(self.state), self.state.shape
        return arnoldi.leading_eigenvalues(
            lambda x: damping * x + (1 - damping) * push(x.reshape(shape)).ravel(),
            self.state.size,
            EIGENVALUES,
        )


def _distinct(values: np.ndarray) -> np.ndarray:
    """The largest, each once."""
    values, kept = values[np.argsort(-abs(values), kind="stable")], list[complex]()
    for value in values:
        if all(abs(value - other) > _SAME * abs(values[0]) for other in kept):
            kept.append(value)
        if len(kept) == EIGENVALUES:
            break
    return np.array(kept, dtype=complex)
