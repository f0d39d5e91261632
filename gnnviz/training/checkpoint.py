"""A run between two epochs, as plain values from which it goes on exactly."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gnnviz.errors import GnnvizError
from gnnviz.models.parts.spec import Model
from gnnviz.training.objective import Scores
from gnnviz.training.optimisers import Optimiser
from gnnviz.training.snapshots import Weights


@dataclass(frozen=True, eq=False)
class Checkpoint:
    history: list[dict[str, Scores]]
    snapshots: dict[int, Weights]
    stride: int
    optimiser: dict[str, np.ndarray]  # by "parameter/memory"
    noise: np.ndarray  # the state of the run's generator
    seconds: float
    failure: str

    @property
    def epoch(self) -> int:
        return len(self.history) - 1

    @property
    def weights(self) -> Weights:
        return self.snapshots[self.epoch]


def misfit(part: str) -> GnnvizError:
    return GnnvizError(
        f"The run file is damaged: its {part} and its settings do not agree. Get a fresh copy."
    )


def memories(model: Model, optimisers: Sequence[Optimiser]) -> dict[str, np.ndarray]:
    return {
        f"{name}/{key}": value.numpy().copy()
        for name, weights, optimiser in _trained(model, optimisers)
        for key, value in optimiser.state.get(weights, {}).items()
    }


def remind(model: Model, optimisers: Sequence[Optimiser], stored: dict[str, np.ndarray]) -> None:
    """Shapes are checked, since the fused optimisers would write past a wrong one."""
    for name, weights, optimiser in _trained(model, optimisers):
        if f"{name}/step" not in stored:
            continue
        state = optimiser.new_memory(weights)
        for key, room in state.items():
            array = stored.get(f"{name}/{key}")
            if array is None or array.shape != room.shape or array.dtype.kind != "f":
                raise misfit("optimiser")
            room.copy_(torch.from_numpy(array))
        optimiser.state[weights] = state


def _trained(
    model: Model, optimisers: Sequence[Optimiser]
) -> Iterator[tuple[str, Tensor, Optimiser]]:
    names: dict[Tensor, str] = {weights: name for name, weights in model.named_parameters()}
    for optimiser in optimisers:
        yield from ((names[weights], weights, optimiser) for weights in optimiser.weights)
