"""A network's z = F(z) and its adjoint z̄ = z̄J + b, which the analyses beside this one share."""

from typing import cast

import numpy as np
import torch
from propcache.api import cached_property
from torch import Tensor

from gnnviz.analysis.fixed_point.jacobian import Jacobian, jacobian_of
from gnnviz.analysis.network import Network
from gnnviz.convergence.adjoint import solve_adjoint
from gnnviz.convergence.outcome import Outcome, Sequel, sequel
from gnnviz.convergence.solver import Solution
from gnnviz.errors import GnnvizError
from gnnviz.models.parts.recurrent import FixedPointModel, FixedPointSpec
from gnnviz.training.threads import one_thread

MOST_RECORDED = 150_000_000  # numbers in all the states of one run


class Equation:
    def __init__(self, network: Network) -> None:
        self.network, self.setup, self.graph = network, network.setup, network.graph
        self.spec = cast(FixedPointSpec, network.spec)
        self.model = cast(FixedPointModel, network.double().model)
        self.solver = self.model.solver
        self.labels = self.model.labels(self.graph)
        self.transition = self.model.transition(self.graph, self.labels)

    @cached_property
    def forward(self) -> Solution:
        self._check_size()
        return self.solver.solve(self.transition.step, self.transition.start, record=True)

    @cached_property
    def sequel(self) -> Sequel:
        proven = self.jacobian.everywhere and self.jacobian.fades
        return sequel(self.transition.step, self.forward.value, self.solver.damping, proven)

    @property
    def outcome(self) -> Outcome:
        return self.sequel.outcome(self.forward)

    @property
    def fixed_point(self) -> np.ndarray | None:
        """Where the run would end if it went on, far closer than its tolerance asks."""
        return self.sequel.limit

    @cached_property
    def jacobian(self) -> Jacobian:
        """At the run's last state."""
        return jacobian_of(self.transition, self.forward.value)

    @cached_property
    def eigenvalues(self) -> np.ndarray:
        """Of J, the largest first."""
        return self.jacobian.eigenvalues(0)

    @cached_property
    def damped_eigenvalues(self) -> np.ndarray:
        """Of the step that the network takes. Damping changes which of them lead."""
        damping = self.solver.damping
        return self.jacobian.eigenvalues(damping) if damping else self.eigenvalues

    @cached_property
    def source(self) -> np.ndarray:
        """b = ∂e/∂x at the last state, for the training loss without the penalty."""
        state = torch.tensor(self.forward.value, requires_grad=True)
        with torch.enable_grad():
            return torch.autograd.grad(self.loss(state, self.labels), state)[0].numpy()

    @cached_property
    def adjoint(self) -> Solution:
        pull = self.transition.pull(self.forward.value)
        return solve_adjoint(pull, self.source, self.solver, record=True)

    @cached_property
    def adjoint_sequel(self) -> Sequel:
        pull, z = self.transition.pull(self.forward.value), self.adjoint.value
        return sequel(lambda z: pull(z) + self.source, z, self.solver.damping, self.jacobian.fades)

    def outputs(self, state: Tensor, labels: dict[str, Tensor]) -> Tensor:
        return self.setup.of_items(self.model.read_out(state, labels))

    def loss(self, state: Tensor, labels: dict[str, Tensor]) -> Tensor:
        trained = self.setup.task.scored_split.train
        return self.setup.objective.loss(self.outputs(state, labels), trained)

    def predictions(self, state: np.ndarray) -> np.ndarray:
        return self.setup.objective.predict(self.outputs(torch.from_numpy(state), self.labels))

    def _check_size(self) -> None:
        size = self.transition.start.size
        if size * self.solver.max_iterations > MOST_RECORDED:
            steps = len(cast(Solution, self.network.encoding.solution).residuals)
            if size * steps > MOST_RECORDED:
                raise GnnvizError(
                    f"{steps} steps of {size:,} numbers each are too many to keep and draw. "
                    "Choose smaller data, fewer channels or a lower max_iterations."
                )


@one_thread()
def settles(network: Network) -> bool:
    return Equation(network).outcome is Outcome.SETTLED
