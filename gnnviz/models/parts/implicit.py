"""What the later implicit networks share: F(Z) = φ(S Z W + B), for a fixed S with ‖S‖₂ ≤ 1.

Its Jacobian is S ⊗ Wᵀ with each row scaled by a slope of φ, and is never assembled in training.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from propcache.api import cached_property
from scipy import sparse
from torch import Generator, Tensor

from gnnviz.convergence import arnoldi
from gnnviz.convergence.adjoint import Transition
from gnnviz.convergence.solver import Step
from gnnviz.graphs.flow import directed_adjacency, on_cycles, perron_root
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.messages import MessageEdges, message_edges
from gnnviz.graphs.neighbours import Neighbours
from gnnviz.graphs.products import Operator, features
from gnnviz.models.parts.layers import dropout, glorot
from gnnviz.models.parts.recurrent import (
    FixedPointModel,
    FixedPointSpec,
    Labels,
    Remedy,
    damping_param,
    iterations_param,
    tolerance_param,
    typical_length,
)
from gnnviz.models.parts.spec import Preset
from gnnviz.models.parts.workings import Arriving, from_senders
from gnnviz.params import Value, param

# Its square is still a float32.
HUGE = 1e15
_EIGENVALUES = 12

# Nothing short of an exact stop lets the faint end of a signal arrive.
TO_THE_END: dict[str, Value] = {
    "model.tolerance": 0,
    "model.max_iterations": 150,
    "model.hidden": 4,
}
ON_CHAINS = tuple(
    Preset("To the end of each chain", data, TO_THE_END, default=True)
    for data in ("chains", "chains-100")
)

SYMBOLS: dict[str, tuple[str, ...]] = {
    "Ω": ("weights", "The learned weights through which the features enter the state."),
    "B": ("weights", "The learned weights that turn a state into scores."),
    "S": (
        "graph",
        "The adjacency matrix, scaled by the degrees. Multiplying by it gathers from the "
        "neighbours.",
    ),
}


@dataclass(frozen=True)
class ImplicitSpec(FixedPointSpec):
    tolerance: float = tolerance_param(1e-4)
    max_iterations: int = iterations_param(100)
    damping: float = damping_param()

    def edges(self, graph: Graph) -> MessageEdges:
        return message_edges(graph, False)

    def remedy(self, verdict: str) -> Remedy | None:
        """An eigenvalue of −1 comes with one of +1 here, which no damping moves."""
        return self.tightened() if verdict == "oscillating" else super().remedy(verdict)


@dataclass(frozen=True)
class ChannelSpec(ImplicitSpec):
    """Its states have channels of their own, which a matrix Ω fills from the features."""

    hidden: int = param(16, "Channels in each node's state.", low=1, high=64)
    dropout: float = param(0.5, "Share of the features zeroed in training.", low=0, high=0.95)


class Carrier:
    """S, in each form that is needed of it."""

    def __init__(self, matrix: sparse.csr_array, dtype: torch.dtype) -> None:
        self.matrix, self.dtype = matrix, dtype
        self.forward = Operator.of(matrix, dtype)
        self.backward = self.forward.T

    @cached_property
    def root(self) -> float:
        """λ(S): 1 on an undirected graph, and 0 on one without cycles."""
        return perron_root(self.matrix)

    @cached_property
    def eigenvalues(self) -> np.ndarray:
        """The largest and, since damping brings those forward, the ones furthest to the right."""
        cyclic, size = on_cycles(self.matrix), self.matrix.shape[0]
        found = np.concatenate(
            [
                arnoldi.leading_eigenvalues(cyclic.dot, size, _EIGENVALUES),
                arnoldi.leading_eigenvalues(lambda v: cyclic @ v + v, size, _EIGENVALUES) - 1,
            ]
        )
        inside = np.minimum(1, self.root / np.maximum(abs(found), 1e-300))
        return np.append(self.root, found * inside)

    def arriving(self, vectors: Tensor, factor: float = 1) -> Arriving:
        entries = self.matrix.tocoo()
        edges = Neighbours(entries.col, entries.row.astype(int), self.matrix.shape[0])
        return from_senders(edges, vectors, factor * torch.tensor(entries.data, dtype=self.dtype))


@per_graph
def carrier(
    graph: Graph, matrix_of: Callable[[Graph], sparse.csr_array], dtype: torch.dtype
) -> Carrier:
    return Carrier(matrix_of(graph), dtype)


class Propagation(Transition):
    """F(Z) = S Z W + B."""

    linear: ClassVar[bool] = True
    # F is measured in this norm of the channels' lengths: with 2, the Frobenius norm.
    order: ClassVar[float] = 2

    def __init__(self, s: Carrier, w: Tensor, b: Tensor) -> None:
        self.s, self.w, self.b = s, w, b
        self.start = np.zeros_like(b.detach().numpy())

    def __call__(self, state: Tensor) -> Tensor:
        return torch.addmm(self.b, self.s.forward @ state, self.w)

    @property
    def constant(self) -> float:
        """The most that F stretches any change, at any state."""
        return float(np.linalg.norm(self.w.detach().numpy().T, self.order))

    @property
    def condition(self) -> float:
        """The value of the model's `Condition`."""
        return self.constant

    def slopes(self, state: np.ndarray) -> np.ndarray:
        """Of φ, for each entry of F(state)."""
        return np.ones_like(state)

    def push(self, state: np.ndarray) -> Step:
        """The map x → Jx, for J at this state."""
        slopes, w = self.slopes(state), self.w.detach()
        return lambda x: slopes * ((self.s.forward @ torch.from_numpy(x)) @ w).numpy()

    def pull(self, state: np.ndarray) -> Step:
        slopes, w = self.slopes(state), self.w.detach()
        return lambda z: ((self.s.backward @ torch.from_numpy(slopes * z)) @ w.T).numpy()

    def jacobian(self, state: np.ndarray) -> sparse.sparray:
        whole = sparse.kron(self.s.matrix, self.w.detach().numpy().T, format="csr")
        return sparse.diags_array(self.slopes(state).ravel()) @ whole


class ImplicitModel(FixedPointModel):
    def backward(self, loss: Tensor) -> None:
        """Past its condition a gradient can overflow. Training goes on, to show the fault."""
        loss.backward()
        for weights in self.parameters():
            if weights.grad is not None:
                weights.grad.nan_to_num_(0, 0, 0).clamp_(-HUGE, HUGE)


class ChannelModel(ImplicitModel):
    def __init__(self, spec: ChannelSpec, graph: Graph, generator: Generator) -> None:
        super().__init__(spec)
        self.dropout = spec.dropout
        self.omega = glorot(generator, graph.feature_count, spec.hidden)
        # Features come in any unit. So scaled, one set of defaults suits them all.
        self.gain = 1 / typical_length(graph)

    def labels(self, graph: Graph, noise: Generator | None = None) -> Labels:
        x = dropout(features(graph, self.dtype), self.dropout, noise)
        return {"XΩ": (x @ self.omega) * self.gain}

    def s(self, graph: Graph) -> Carrier:
        return carrier(graph, directed_adjacency, self.dtype)
