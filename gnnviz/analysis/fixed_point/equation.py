"""A network's x = F(x) and its adjoint z = zJ + b, which the analyses beside this one share."""

from typing import cast

import numpy as np
import torch
from propcache.api import cached_property
from scipy import sparse
from torch import Tensor

from gnnviz.analysis.network import Network
from gnnviz.convergence.adjoint import solve_adjoint
from gnnviz.convergence.bounds import norm_1
from gnnviz.convergence.solver import Solution, Solver, Status, Step
from gnnviz.models.parts.recurrent import FixedPointModel

_FURTHER_STEPS = 2000


class Equation:
    def __init__(self, network: Network) -> None:
        self.setup, self.graph = network.setup, network.graph
        self.model = cast(FixedPointModel, network.double().model)
        self.solver = self.model.solver
        self.labels = self.model.labels(self.graph)
        self.transition = self.model.transition(self.graph, self.labels)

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
