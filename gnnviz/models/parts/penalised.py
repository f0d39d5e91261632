"""What the networks share whose transition is free, and is only asked to contract."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from gnnviz.convergence.adjoint import Transition
from gnnviz.convergence.solver import Step
from gnnviz.models.parts.recurrent import Remedy, tolerance_param
from gnnviz.models.parts.scarselli import (
    ScarselliSpec,
)
from gnnviz.models.parts.wiring import Wiring
from gnnviz.params import param

PENALTY = r"\mathcal L \;{+}{=}\; \beta \max(0, \|J\|_1 - \mu)^2"
_MILD_FEEDBACK = 0.4
_FIRM_PENALTY = 100


@dataclass(frozen=True)
class PenalisedSpec(ScarselliSpec):
    state: int = param(8, "Size s of each node's state.", low=1, high=16)
    hidden: int = param(16, "Hidden units in each small network.", low=1, high=128)
    tolerance: float = tolerance_param(1e-5)
    penalty: float = param(1.0, "Weight β of the penalty, times the nodes.", low=0, high=10_000)
    feedback: float = param(
        _MILD_FEEDBACK,
        "A factor on the weights that read states: about J's spectral radius before training.",
        low=-20,
        high=20,
    )

    def tightened(self) -> Remedy | None:
        if abs(self.feedback) > _MILD_FEEDBACK:
            return Remedy("Weaken the feedback", {"feedback": _MILD_FEEDBACK})
        if self.penalty < _FIRM_PENALTY or self.mu >= 1:
            firm = {"penalty": max(self.penalty, _FIRM_PENALTY), "mu": min(self.mu, 0.9)}
            return Remedy("Train with a firm penalty", firm)
        return super().tightened()


class PenalisedTransition(Transition):
    def __init__(self, spec: PenalisedSpec, wires: Wiring, dtype: torch.dtype) -> None:
        self.spec, self.wires = spec, wires
        self.start = torch.zeros(len(wires.in_degrees), spec.state, dtype=dtype).numpy()

    @abstractmethod
    def blocks(self, state: Tensor) -> Tensor:
        """∂z_n/∂z_u for every edge, as `Wiring` lays blocks out."""

    @torch.no_grad()
    def pull(self, state: np.ndarray) -> Step:
        return self.wires.transposed_times(self.blocks(torch.from_numpy(state)))

    @torch.no_grad()
    def jacobian(self, state: np.ndarray) -> sparse.sparray:
        return self.wires.matrix(self.blocks(torch.from_numpy(state)))

    def penalty(self, state: Tensor) -> Tensor:
        """Every column of J whose absolute sum passes μ pays: smoother than the worst alone."""
        columns = (self.wires.to_senders @ self.blocks(state).abs()) @ self.wires.by_column
        return self.spec.penalty / len(state) * (columns - self.spec.mu).relu().square().sum()
