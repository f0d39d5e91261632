"""A network's x = F(x) and its adjoint z = zJ + b, which the analyses beside this one share."""

from typing import cast

import numpy as np
import torch
from propcache.api import cached_property
from scipy import sparse
from torch import Tensor

from gnnviz.analysis.network import Network
from gnnviz.convergence import arnoldi
from gnnviz.convergence.adjoint import solve_adjoint
from gnnviz.convergence.bounds import norm_1
from gnnviz.convergence.outcome import Outcome, Sequel, sequel
from gnnviz.convergence.solver import Solution
from gnnviz.models.parts.recurrent import FixedPointModel
from gnnviz.training.threads import one_thread

EIGENVALUES = 12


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
    def sequel(self) -> Sequel:
        proven = self.transition.linear and self.norm < 1
        return sequel(self.transition.step, self.forward.value, self.solver.damping, proven)

    @property
    def outcome(self) -> Outcome:
        return self.sequel.outcome(self.forward)

    @property
    def fixed_point(self) -> np.ndarray | None:
        """Where the run would end if it went on, far closer than its tolerance asks."""
        return self.sequel.limit

    @cached_property
    def jacobian(self) -> sparse.csr_array:
        """At the run's last state."""
        return sparse.csr_array(self.transition.jacobian(self.forward.value))

    @cached_property
    def norm(self) -> float:
        return norm_1(self.jacobian)

    @cached_property
    def eigenvalues(self) -> np.ndarray:
        """Of J, the largest first."""
        return self._eigenvalues(0)

    @cached_property
    def damped_eigenvalues(self) -> np.ndarray:
        """Of the step that the network takes. Damping changes which of them lead."""
        return self._eigenvalues(self.solver.damping) if self.solver.damping else self.eigenvalues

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
    def adjoint_sequel(self) -> Sequel:
        pull, z = self.transition.pull(self.forward.value), self.adjoint.value
        return sequel(lambda z: pull(z) + self.source, z, self.solver.damping, self.norm < 1)

    def outputs(self, state: Tensor, labels: dict[str, Tensor]) -> Tensor:
        return self.setup.of_items(self.model.read_out(state, labels))

    def loss(self, state: Tensor, labels: dict[str, Tensor]) -> Tensor:
        return self.setup.objective.loss(self.outputs(state, labels), self.setup.task.split.train)

    def predictions(self, state: np.ndarray) -> np.ndarray:
        return self.setup.objective.predict(self.outputs(torch.from_numpy(state), self.labels))

    def _eigenvalues(self, damping: float) -> np.ndarray:
        size = self.jacobian.shape[0]
        step = damping * sparse.eye_array(size) + (1 - damping) * self.jacobian
        return arnoldi.leading_eigenvalues(step.dot, size, EIGENVALUES)


@one_thread()
def settles(network: Network) -> bool:
    return Equation(network).outcome is Outcome.SETTLED
