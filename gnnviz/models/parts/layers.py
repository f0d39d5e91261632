"""Weights and dropout that draw from the run's own generator, so that threads repeat exactly."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from types import MappingProxyType
from typing import Any, TypeVar, overload

import numpy as np
import torch
from torch import Generator, Tensor, nn

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.products import Features, features
from gnnviz.models.parts.residual import NO_RESIDUAL, Residual, residual_setting
from gnnviz.models.parts.spec import OUTPUT_LAYER, Encoding, Model, ModelSpec, hidden_layer
from gnnviz.models.parts.workings import Step, Workings
from gnnviz.params import param

M = TypeVar("M", bound=nn.Module)

MOST_WEIGHTS = 50_000_000  # in one layer. Training holds a dozen copies.


def glorot(generator: Generator, *shape: int, gain: float = 1) -> nn.Parameter:
    """Uniform weights [inputs, …, outputs]."""
    if (count := math.prod(shape)) > MOST_WEIGHTS:
        raise GnnvizError(
            f"A layer would have {count:,} weights, past the limit of {MOST_WEIGHTS:,}. "
            "Choose fewer channels, a lower order or data with fewer features."
        )
    limit = gain * (6 / (shape[0] + shape[-1])) ** 0.5
    return nn.Parameter(torch.empty(shape).uniform_(-limit, limit, generator=generator))


@overload
def dropout(h: Tensor, rate: float, noise: Generator | None) -> Tensor: ...
@overload
def dropout(h: Features, rate: float, noise: Generator | None) -> Features: ...
def dropout(h: Features, rate: float, noise: Generator | None) -> Features:
    if noise is None or rate == 0:
        return h
    if isinstance(h, Tensor):
        return h * torch.rand(h.shape, generator=noise, dtype=h.dtype).ge_(rate).div_(1 - rate)
    # A zero stays zero either way, so only the stored entries need a draw.
    kept = torch.rand(len(h.values), generator=noise).ge_(rate).div_(1 - rate).numpy()
    return replace(h, values=h.values * kept)


class Dense(nn.Module):
    def __init__(self, inputs: int, outputs: int, generator: Generator, gain: float = 1) -> None:
        super().__init__()
        self.weight = glorot(generator, inputs, outputs, gain=gain)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, h: Features) -> Tensor:
        return h @ self.weight + self.bias


def recurrent_cell(kind: type[M], inputs: int, width: int, generator: Generator) -> M:
    """One of torch's cells, with its usual initial weights, but not from the global generator."""
    module = kind(inputs, width, device="meta")  # `skip_init` would import SymPy
    for name, shaped in list(module.named_parameters()):
        drawn = torch.empty(shaped.shape).uniform_(-(width**-0.5), width**-0.5, generator=generator)
        setattr(module, name, nn.Parameter(drawn))
    return module


def random_from(noise: Generator) -> np.random.Generator:
    return np.random.default_rng(int(torch.randint(2**62, (), generator=noise)))


@dataclass(frozen=True)
class StackSpec(ModelSpec):
    """A model made of like layers, with a ReLU between each two."""

    on_collections = MappingProxyType({"model.layers": 3, "model.hidden": 32})

    layers: int = param(2, "How many layers, the output layer included.", low=1, high=64)
    hidden: int = param(16, "Channels in each hidden layer.", low=1, high=256)
    dropout: float = param(0.5, "Share of a layer's inputs zeroed in training.", low=0, high=0.95)
    residual: str = residual_setting()

    @property
    def skips(self) -> Residual:
        return Residual.of(self.residual, self.layers - 1)

    @property
    def formula(self) -> str:
        return self.skips.written(self.equation)

    def widths(self, graph: Graph, outputs: int) -> list[tuple[int, int]]:
        """Each layer's inputs and outputs."""
        return list(pairwise([graph.feature_count, *[self.hidden] * (self.layers - 1), outputs]))

    def stack(self, graph: Graph, outputs: int, layer: Callable[[int, int], "Layer"]) -> "Stack":
        layers = [layer(*pair) for pair in self.widths(graph, outputs)]
        return Stack(layers, self.dropout, self.skips)


class Layer(nn.Module):
    def forward(self, h: Features, graph: Graph, noise: Generator | None = None) -> Tensor:
        """The output before the activation function."""
        raise NotImplementedError

    def steps(self, h: Features, graph: Graph) -> list[Step]:
        """How `forward` comes to its output, which the last step calls a."""
        raise NotImplementedError


class Stack(Model):
    activation_name = "ReLU"

    def __init__(
        self, layers: Sequence[Layer], dropout: float, skips: Residual = NO_RESIDUAL
    ) -> None:
        super().__init__()
        self.layers: Any = nn.ModuleList(layers)
        self.dropout, self.skips = dropout, skips

    def activation(self, a: Tensor) -> Tensor:
        return a.relu()

    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        *inner, last = self.layers
        h = features(graph, self.dtype)
        hidden = {}
        for depth, layer in enumerate(inner, start=1):
            update = self.activation(layer(dropout(h, self.dropout, noise), graph, noise))
            h = hidden[hidden_layer(depth)] = self.skips.joined(depth, h, update)
        return Encoding(hidden, last(dropout(h, self.dropout, noise), graph, noise))

    def inputs(self, graph: Graph) -> list[Features]:
        """What each layer is given."""
        return [features(graph, self.dtype), *self(graph).hidden.values()]

    def workings(self, graph: Graph) -> Workings:
        inputs, found = self.inputs(graph), {}
        for depth, layer in enumerate(self.layers[:-1], start=1):
            steps = layer.steps(h := inputs[depth - 1], graph)
            active = Step(f"h′ = {self.activation_name}(a)", self.activation(steps[-1].value))
            found[hidden_layer(depth)] = self.skips.steps(depth, h, [*steps, active])
        return found | {OUTPUT_LAYER: self.layers[-1].steps(inputs[-1], graph)}

    def decayed(self) -> Iterable[nn.Parameter]:
        """Kipf and Welling's recipe decays the first layer alone."""
        return [weights for weights in self.layers[0].parameters() if weights.dim() > 1]
