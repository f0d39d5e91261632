"""A fixed-point network with its weights frozen, examined in float64."""

from dataclasses import replace
from typing import Any, cast

import numpy as np
import torch
from propcache.api import cached_property
from scipy import sparse
from torch import Tensor

from gnnviz.convergence import arnoldi
from gnnviz.convergence.adjoint import solve_adjoint
from gnnviz.convergence.bounds import damped_constant, norm_1
from gnnviz.convergence.diagnosis.diagnose import diagnose
from gnnviz.convergence.diagnosis.report import Report
from gnnviz.convergence.solver import Solution, Solver, Status, Step
from gnnviz.models.parts.recurrent import FixedPointModel
from gnnviz.training.setup import Setup
from gnnviz.training.snapshots import Weights

_FURTHER_STEPS = 2000


class Probe:
    def __init__(self, setup: Setup, weights: Weights) -> None:
        self.setup, self.weights = setup, weights
        self.model = cast(FixedPointModel, setup.model_with(weights).double())
        self.solver = self.model.solver
        self.labels = self.model.labels(setup.graph)
        self.transition = self.model.transition(setup.graph, self.labels)

    def __reduce__(self) -> tuple[Any, ...]:
        return Probe, (self.setup, self.weights)

    @cached_property
    def forward(self) -> Solution:
        return self.solver.solve(self.transition.step, self.transition.start, record=True)

    @cached_property
    def fixed_point(self) -> np.ndarray | None:
        """Where the run would end if it went on, far closer than its tolerance asks."""
        return _limit(self.solver, self.forward, self.transition.step)

    @cached_property
    def jacobian(self) -> sparse.csr_array:
        """At the run's last state."""
        return sparse.csr_array(self.transition.jacobian(self.forward.value))

    @cached_property
    def norm(self) -> float:
        return norm_1(self.jacobian)

    @property
    def constant(self) -> float:
        """The most that a damped step can stretch a small change."""
        return damped_constant(self.norm, self.solver.damping)

    def eigenvalues(self, count: int) -> np.ndarray:
        return arnoldi.leading_eigenvalues(self.jacobian.dot, self.jacobian.shape[0], count)

    @cached_property
    def source(self) -> np.ndarray:
        """b = ∂e/∂x at the last state, for the training loss without the penalty."""
        state = torch.tensor(self.forward.value, requires_grad=True)
        with torch.enable_grad():
            return torch.autograd.grad(self.loss(state, self.labels), state)[0].numpy()

    @cached_property
    def adjoint(self) -> Solution:
        return solve_adjoint(self.jacobian, self.source, self.solver, record=True)

    @cached_property
    def adjoint_limit(self) -> np.ndarray | None:
        pull = self.transition.pull(self.forward.value)
        return _limit(self.solver, self.adjoint, lambda z: pull(z) + self.source)

    def outputs(self, state: Tensor, labels: dict[str, Tensor]) -> Tensor:
        return self.setup.of_items(self.model.read_out(state, labels))

    def loss(self, state: Tensor, labels: dict[str, Tensor]) -> Tensor:
        return self.setup.objective.loss(self.outputs(state, labels), self.setup.task.split.train)

    def predictions(self, state: np.ndarray) -> np.ndarray:
        return self.setup.objective.predict(self.outputs(torch.from_numpy(state), self.labels))

    def diagnosis(self) -> Report:
        """By the debugger that anyone's model gets, with this one's damping and tolerance."""
        damping, edges = self.solver.damping, self.model.wires(self.setup.graph).edges
        return diagnose(
            lambda x: damping * x + (1 - damping) * self.transition.step(x),
            self.transition.start,
            edges=np.stack([edges.senders, edges.receivers]),
            tolerance=max(self.solver.tolerance, 1e-12),
        )

    def from_other_starts(self, count: int, iterations: int) -> list[Solution]:
        """Runs of one length: from zero, and then from random states of the run's own size."""
        early = self.forward.states[: min(5, len(self.forward.states))]
        size = 2 * float(np.sqrt(np.mean(early[-1] ** 2))) or 1.0
        random, shape = np.random.default_rng(0), self.transition.start.shape
        # All nodes lean one way, as noise alone would average out in a step or two.
        starts = [
            random.normal(size=shape[1]) + random.normal(size=shape) / 2 for _ in range(count)
        ]
        solver = replace(self.solver, tolerance=-1, max_iterations=iterations)
        starts = [self.transition.start, *(size * start for start in starts)]
        return [solver.solve(self.transition.step, start, record=True) for start in starts]


def _limit(solver: Solver, run: Solution, step: Step) -> np.ndarray | None:
    # In stages, so that a run that circles does not cost thousands of steps to find out.
    value, last = run.value, np.inf
    for _ in range(_FURTHER_STEPS // 100):
        further = Solver(1e-13, 100, solver.damping).solve(step, value)
        if further.status is Status.OVERFLOWED:
            return None
        value, last, before = further.value, further.residuals[-1], last
        if further.status is Status.CONVERGED or last > 0.9 * before:
            break
    return value if last <= 1e-8 * np.abs(value).sum() else None
