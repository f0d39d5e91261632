"""The rules that turn gradients into steps."""

from typing import Any

import torch
from torch.sparse import check_sparse_tensor_invariants as sparse_checks

from gnnviz.models.parts.spec import Model
from gnnviz.training.experiment import Training


def optimisers_for(model: Model, training: Training) -> list[torch.optim.Optimizer]:
    tables = [torch.optim.Adagrad([table], lr=step) for table, step in model.tables()]
    # Adagrad's sparse step warns if the checks are off only by default. Saying so changes no value,
    # whereas switching them for a step would affect every thread.
    if tables and not sparse_checks.is_enabled():
        sparse_checks.disable()
    return [_for_dense_weights(model, training), *tables]


def _for_dense_weights(model: Model, training: Training) -> torch.optim.Optimizer:
    tables = {table for table, _ in model.tables()}
    decayed = [p for p in model.decayed() if p not in tables]
    others = [p for p in model.parameters() if p not in tables.union(decayed)]
    groups: list[dict[str, Any]] = [
        {"params": decayed, "weight_decay": training.weight_decay},
        {"params": others, "weight_decay": 0},
    ]
    if training.optimiser == "adam":
        return torch.optim.Adam(groups, lr=training.learning_rate, fused=True)
    if training.optimiser == "adagrad":
        return torch.optim.Adagrad(groups, lr=training.learning_rate, fused=True)
    # Steps past 1 saturate every tanh at once; the usual cap of 50 is for the largest gradients.
    rprop = torch.optim.Rprop(groups, lr=training.learning_rate, step_sizes=(1e-6, 1))
    rprop.register_step_pre_hook(_decay)
    return rprop


@torch.no_grad()
def _decay(optimiser: torch.optim.Optimizer, *_: Any) -> None:
    for group in optimiser.param_groups:
        for weights in group["params"]:
            if weights.grad is not None:
                weights.grad.add_(weights, alpha=group["weight_decay"])
