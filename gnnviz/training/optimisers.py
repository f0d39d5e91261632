"""The rules that turn gradients into steps.

They call torch's functions for a step, and not its optimiser classes, whose first use imports
torch's compiler and SymPy. That takes about as long as importing torch itself.
"""

from abc import ABC, abstractmethod
from typing import ClassVar

import torch
from torch import Tensor
from torch.optim.adagrad import adagrad
from torch.optim.adam import adam
from torch.optim.rprop import rprop
from torch.sparse import check_sparse_tensor_invariants as sparse_checks

from gnnviz.errors import GnnvizError
from gnnviz.models.parts.spec import Model
from gnnviz.training.experiment import Training

Memory = dict[str, Tensor]


class Optimiser(ABC):
    """For weights that share a learning rate and a decay."""

    # What it remembers of each weight, in the order in which torch's function takes them.
    remembers: ClassVar[tuple[str, ...]]
    fused, takes_sparse = True, False

    def __init__(self, weights: list[Tensor], rate: float, decay: float = 0) -> None:
        self.weights, self.rate, self.decay = weights, rate, decay
        self.state: dict[Tensor, Memory] = {}

    def new_memory(self, weights: Tensor) -> Memory:
        return {"step": torch.zeros(())} | {k: torch.zeros_like(weights) for k in self.remembers}

    def forget_gradients(self) -> None:
        for weights in self.weights:
            weights.grad = None

    @torch.no_grad()
    def step(self) -> None:
        gradients = {each: each.grad for each in self.weights if each.grad is not None}
        if not gradients:
            return
        for weights, gradient in gradients.items():
            self._check(gradient)
            if weights not in self.state:
                self.state[weights] = self.new_memory(weights)
        memories = ([self.state[w][key] for w in gradients] for key in (*self.remembers, "step"))
        self._update(list(gradients), list(gradients.values()), list(memories))

    def _check(self, gradient: Tensor) -> None:
        """Only a user's own model can fail this."""
        if gradient.is_sparse and not self.takes_sparse:
            raise GnnvizError("A weight has a sparse gradient. Build its layer with sparse=False.")
        if gradient.is_complex() and self.fused:
            raise GnnvizError("A weight is complex. Make it real, or set the optimiser to rprop.")

    @abstractmethod
    def _update(
        self, weights: list[Tensor], gradients: list[Tensor], memories: list[list[Tensor]]
    ) -> None: ...


class Adam(Optimiser):
    remembers = ("exp_avg", "exp_avg_sq")

    def _update(
        self, weights: list[Tensor], gradients: list[Tensor], memories: list[list[Tensor]]
    ) -> None:
        means, squares, steps = memories
        adam(
            *(weights, gradients, means, squares, [], steps),
            fused=True,
            amsgrad=False,
            beta1=0.9,
            beta2=0.999,
            lr=self.rate,
            weight_decay=self.decay,
            eps=1e-8,
            maximize=False,
        )


class Adagrad(Optimiser):
    remembers = ("sum",)

    def _update(
        self, weights: list[Tensor], gradients: list[Tensor], memories: list[list[Tensor]]
    ) -> None:
        sums, steps = memories
        adagrad(
            *(weights, gradients, sums, steps),
            fused=self.fused,
            foreach=False,
            lr=self.rate,
            weight_decay=self.decay,
            lr_decay=0,
            eps=1e-10,
            maximize=False,
        )


class SparseAdagrad(Adagrad):
    fused, takes_sparse = False, True


class Rprop(Optimiser):
    remembers = ("prev", "step_size")
    fused = False

    def new_memory(self, weights: Tensor) -> Memory:
        return super().new_memory(weights) | {"step_size": torch.full_like(weights, self.rate)}

    def _update(
        self, weights: list[Tensor], gradients: list[Tensor], memories: list[list[Tensor]]
    ) -> None:
        for each, gradient in zip(weights, gradients, strict=True):
            gradient.add_(each, alpha=self.decay)
        previous, sizes, steps = memories
        rprop(
            *(weights, gradients, previous, sizes, steps),
            foreach=False,
            step_size_min=1e-6,
            # Steps past 1 saturate every tanh at once; the usual 50 is for the largest gradients.
            step_size_max=1,
            etaminus=0.5,
            etaplus=1.2,
        )


_BY_NAME: dict[str, type[Optimiser]] = {"adam": Adam, "adagrad": Adagrad, "rprop": Rprop}


def optimisers_for(model: Model, training: Training) -> list[Optimiser]:
    """Between them they have each of the model's weights once."""
    tables: dict[Tensor, float] = dict(model.tables())
    # Adagrad's sparse step warns if the checks are off only by default. Saying so changes no value,
    # whereas switching them for a step would affect every thread.
    if tables and not sparse_checks.is_enabled():
        sparse_checks.disable()
    decayed: list[Tensor] = [p for p in model.decayed() if p not in tables]
    placed = {*tables, *decayed}
    others: list[Tensor] = [p for p in model.parameters() if p not in placed]
    kind = _BY_NAME[training.optimiser]
    return [
        kind(decayed, training.learning_rate, training.weight_decay),
        kind(others, training.learning_rate),
        *(SparseAdagrad([table], step) for table, step in tables.items()),
    ]
