"""The Jacobian from a network's features to a layer, by back-propagation alone."""

from contextlib import suppress

import numpy as np
import torch
from torch import Tensor

from gnnviz.analysis.network import Network
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph, presetting
from gnnviz.graphs.products import Operator, dense_features, features
from gnnviz.models.parts.spec import Encoding

_CALIBRATION = 2000  # nodes × probes
_FEW_VALUES = 100_000


def differentiable(network: Network, graph: Graph) -> tuple[Encoding, Tensor]:
    """A pass, and what to differentiate it by: the features, or all of them that matters."""

    def given(value: object) -> Encoding:
        return network.model(presetting(graph, features, (network.dtype,), value))

    stored = features(graph, network.dtype)
    if isinstance(stored, Operator) and graph.node_count * graph.feature_count > _FEW_VALUES:
        with suppress(AttributeError):  # the network does more with them than multiply
            given(nudged := _Nudged(stored))
            if nudged.weights:
                x = nudged.along_weights(graph.node_count)
                return given(nudged), x
    x = dense_features(graph, network.dtype).clone().requires_grad_()
    return given(x), x


class _Nudged:
    """X + ZQᵀ at Z = 0, for sparse features X that are only multiplied by weights.

    Q is an orthonormal basis of those weights, so the gradient by Z has the length of that by X.
    With a one-hot feature for each of 20,000 nodes, the gradient by X would take 1.6 GB.
    """

    def __init__(self, stored: Operator) -> None:
        self._stored = stored
        self._factors: tuple[Tensor, Tensor] | None = None
        self.weights: list[Tensor] = []

    def __matmul__(self, weights: Tensor) -> Tensor:
        if self._factors is None:
            self.weights.append(weights)
            return self._stored @ weights
        z, q = self._factors
        return self._stored @ weights + z @ (q.T @ weights)

    def along_weights(self, nodes: int) -> Tensor:
        q = torch.linalg.qr(torch.cat(self.weights, dim=1)).Q
        self._factors = q.new_zeros(nodes, q.shape[1]).requires_grad_(), q
        return self._factors[0]


class Sketch:
    """A layer's Jacobian between a few directions of each side's channels, divided by its `size`.

    The inputs' directions are those that the layer hears. There are seldom more of them than its
    first layer is wide, however many features there are.
    """

    def __init__(self, h: Tensor, x: Tensor, outputs: int, inputs: int) -> None:
        self._h, self._x, self._generator = h, x, torch.Generator().manual_seed(0)
        self.outputs = min(outputs, h.shape[1])
        self._onto = self._basis(self._noise(h.shape[1], outputs)) if h.shape[1] > outputs else None
        self._from: Tensor | None = None
        # Without this, the squares of a dying network's gradients would round to zero.
        self.size = 1.0
        first = self._gradient(self._widened(self._noise(len(h), self.outputs))).double()
        self.size = first.square().sum(dim=1).mean().sqrt().item()
        if not np.isfinite(self.size):
            raise GnnvizError(
                "This network's gradients are not finite, so it has no response to measure. "
                "Choose an earlier epoch, or train with a lower learning rate."
            )
        if self.size < 1e-36:
            self.size = 0.0
        elif x.shape[1] > inputs:
            probes = -(-4 * inputs // len(x))
            heard = [first.float() / self.size, *(self._heard() for _ in range(probes - 1))]
            rows = torch.cat(heard)
            self._from = self._basis(rows.T @ self._noise(len(rows), inputs))

    def pull(self, signal: Tensor) -> Tensor:
        return self._narrowed(self._gradient(self._widened(signal)))

    def whole(self) -> np.ndarray:
        """[nodes out, nodes in, pairs of channels]."""
        nodes = len(self._x)
        units = torch.eye(nodes * self.outputs).view(nodes, self.outputs, nodes, self.outputs)
        rows = [torch.stack(list(map(self.pull, own)), dim=1).flatten(1) for own in units]
        return torch.stack(rows).double().numpy()

    def captured(self) -> float:
        """The share of the Jacobian's energy that lies between the chosen directions."""
        if self._onto is None and self._from is None:
            return 1.0
        kept = whole = 0.0
        for _ in range(-(-_CALIBRATION // len(self._x))):
            noise = self._noise(*self._h.shape)
            full = self._gradient(noise)
            part = self._narrowed(full) if self._onto is None else self.pull(noise @ self._onto)
            kept, whole = kept + part.square().sum().item(), whole + full.square().sum().item()
        return kept / whole

    def _heard(self) -> Tensor:
        return self._gradient(self._widened(self._noise(len(self._x), self.outputs)))

    def _gradient(self, signal: Tensor) -> Tensor:
        if not self._h.requires_grad:
            return torch.zeros(self._x.shape)
        given = (signal / self.size).to(self._h)
        found = torch.autograd.grad(self._h, self._x, given, True, materialize_grads=True)
        return found[0].float()

    def _widened(self, signal: Tensor) -> Tensor:
        return signal if self._onto is None else signal @ self._onto.T

    def _narrowed(self, gradient: Tensor) -> Tensor:
        return gradient if self._from is None else gradient @ self._from

    def _noise(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self._generator)

    @staticmethod
    def _basis(columns: Tensor) -> Tensor:
        return torch.linalg.qr(columns).Q
