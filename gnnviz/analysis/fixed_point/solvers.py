"""Other ways to the same fixed point, and three ways to the same gradient."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse.linalg import LinearOperator, gmres
from torch import Tensor

from gnnviz.analysis.fixed_point.equation import Equation
from gnnviz.analysis.network import Network
from gnnviz.convergence.accelerators import race
from gnnviz.convergence.adjoint import solve_adjoint
from gnnviz.convergence.solver import Solver
from gnnviz.training.threads import one_thread

_STEPS = np.array([1, 2, 3, 4, 6, 8, 11, 15, 20, 25, 30, 40])
_EVALUATIONS = 60


@dataclass(frozen=True, eq=False)
class GradientErrors:
    """‖g − g*‖₂ / ‖g*‖₂ over all weights, for the training loss without the penalty."""

    steps: np.ndarray
    adjoint: np.ndarray  # this many steps of z ← zJ + b, at the fixed point
    unrolled: np.ndarray  # autograd through this many steps from zero
    truncated: np.ndarray  # autograd through the last steps of the network's own run


@dataclass(frozen=True, eq=False)
class Solvers:
    residuals: dict[str, np.ndarray]  # by solver, after each evaluation of F
    damping: float  # of the damped one
    gradients: GradientErrors | None  # None without a fixed point, and so without a true gradient
    iterations: int  # of the network's own run


@one_thread()
def solvers(network: Network, steps: np.ndarray = _STEPS) -> Solvers:
    """Each gradient is measured after these numbers of `steps`."""
    equation = Equation(network)
    damping, transition = equation.solver.damping or 0.5, equation.transition
    residuals = race(transition.step, transition.start, _EVALUATIONS, damping)
    errors = _gradient_errors(equation, steps)
    return Solvers(residuals, damping, errors, len(equation.forward.residuals))


def _gradient_errors(equation: Equation, steps: np.ndarray) -> GradientErrors | None:
    if equation.fixed_point is None:
        return None
    model, graph = deepcopy(equation.model).requires_grad_(), equation.graph
    damping, own = equation.solver.damping, equation.forward.states
    with torch.enable_grad():
        labels = model.labels(graph)
        transition = model.transition(graph, labels)

        def gradient(value: Tensor) -> np.ndarray:
            weights = list(model.parameters())
            parts = torch.autograd.grad(value, weights, retain_graph=True, materialize_grads=True)
            return torch.cat([part.ravel() for part in parts]).numpy()

        def through(start: np.ndarray, count: int) -> np.ndarray:
            state = torch.from_numpy(start)
            for _ in range(count):
                state = damping * state + (1 - damping) * transition(state)
            return gradient(equation.loss(state, labels))

        settled = torch.tensor(equation.fixed_point, requires_grad=True)
        loss, image = equation.loss(settled, labels), transition(settled)
        source = torch.autograd.grad(loss, settled, retain_graph=True)[0].numpy()

        def with_adjoint(z: np.ndarray) -> np.ndarray:
            return gradient(loss + (image * torch.from_numpy(z).view(image.shape)).sum())

        pull = equation.transition.pull(equation.fixed_point)
        # Solved by another method, so that the adjoint iteration is not its own judge.
        system = LinearOperator(
            (source.size,) * 2, lambda z: z - pull(z.reshape(source.shape)).ravel(), dtype=float
        )
        exact = with_adjoint(gmres(system, source.ravel(), rtol=1e-13, restart=60, maxiter=20)[0])
        zs = solve_adjoint(pull, source, Solver(-1, int(steps.max()), damping), True).states
        last = len(own) - 1
        found = [
            [with_adjoint(zs[min(k, len(zs) - 1)]) for k in steps],
            [through(own[0], k) for k in steps],
            [through(own[max(0, last - k)], min(k, last)) for k in steps],
        ]
    size = np.linalg.norm(exact) or 1
    errors = (np.array([np.linalg.norm(g - exact) / size for g in way]) for way in found)
    return GradientErrors(steps, *errors)
