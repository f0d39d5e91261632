"""The linear GNN: a contraction whatever its weights, by construction.

    z_n  = Σᵤ J_nu z_u + b(x_n)     a node's state, from those of the nodes u that send to it
    J_nu = μ / (s d_u) · Ξ_nu       s is the state's size, and d_u the sender's out-degree
    Ξ_nu = tanh φ(x_n, e_nu, x_u)   an s×s matrix, from the features of the edge and its ends
    y_n  = g(z_n, x_n)              the output

φ, b and g are small networks. No entry of Ξ exceeds 1 in size, so ‖J‖₁ ≤ μ.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import torch
from scipy import sparse
from torch import Generator, Tensor, nn

from gnnviz.convergence.adjoint import Transition
from gnnviz.convergence.solver import Step
from gnnviz.graphs.graph import Graph
from gnnviz.models.parts import workings
from gnnviz.models.parts.linear_presets import PRESETS
from gnnviz.models.parts.quick_tanh import QuickTanh, quick_tanh
from gnnviz.models.parts.recurrent import Labels
from gnnviz.models.parts.scarselli import (
    SYMBOLS,
    EdgeInput,
    Reader,
    ScarselliModel,
    ScarselliSpec,
    carried,
)
from gnnviz.models.parts.spec import Model
from gnnviz.models.parts.wiring import Wiring, wiring
from gnnviz.params import param


@dataclass(frozen=True)
class LinearGNN(ScarselliSpec):
    name = "gnn-linear"
    title = "Linear GNN"
    equation = (
        r"z_n = \sum_{u \to n} \frac{\mu}{s\,d_u} \tanh\varphi(x_n, e_{nu}, x_u)\,z_u + b(x_n)"
    )
    symbols = MappingProxyType(
        SYMBOLS
        | {
            "s": ("setting", "How many numbers a node's state has."),
            "φ": (
                "weights",
                "A small network that makes a matrix for each edge, by which the sender's state "
                "is multiplied.",
            ),
            "b": (
                "weights",
                "The bias: a small network that makes a vector from the node's own features.",
            ),
            "Jₙᵤ": (
                "weights",
                "The matrix of the edge from u to n, which is μ tanh φ / (s dᵤ). Together these "
                "matrices are the Jacobian.",
                "edges",
            ),
            "d": ("graph", "How many edges leave the sender."),
        }
    )
    summary = (
        "States pass along the edges until they converge to a fixed point. For μ < 1 they always "
        "do."
    )
    position = 10
    presets = PRESETS

    bias_per: str = param("node", "Add b once a node, or once an edge.", choices=("node", "edge"))
    steering: str = param(
        "neighbours",
        "Start out passing states on, and weigh what neighbours send above a node's own features.",
        choices=("neighbours", "none"),
    )

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        kind = SteeredModel if self.steering == "neighbours" else LinearModel
        return kind(self, graph, outputs, generator)


class LinearTransition(Transition):
    """F, with J_nu = μ / (s d_u) · Ξ_nu. `xi` has each edge's Ξ_nu as a row, and `bias` is b(x)."""

    linear = True

    def __init__(self, wires: Wiring, xi: Tensor, mu: float, bias: Tensor) -> None:
        self.wires, self.xi, self.bias = wires, xi, bias
        # μ / (s d_u) belongs to the sender, so it is applied once a node, to the state.
        self.scale = mu / wires.sender_shares
        self.start = np.zeros_like(self.scale.numpy())
        self._times_xi = wires.times(xi)
        self._scale, self._bias = self.scale.numpy(), bias.detach().numpy()

    def __call__(self, state: Tensor) -> Tensor:
        """F(z)_n = Σᵤ J_nu z_u + b(x_n)."""
        received = self.wires.to_receivers @ self.products(state)  # Σᵤ J_nu[i, j] z_u[j]
        return received @ self.wires.by_row + self.bias  # Σⱼ, and b(x_n)

    def products(self, state: Tensor) -> Tensor:
        """J_nu[i, j] z_u[j] for every edge u → n: [edges, s²]."""
        wires = self.wires
        return self.xi * (wires.from_senders @ ((self.scale * state) @ wires.by_column.T))

    def step(self, state: np.ndarray) -> np.ndarray:
        return self._times_xi(self._scale * state) + self._bias

    def pull(self, state: np.ndarray) -> Step:
        times_xi = self.wires.transposed_times(self.xi)
        return lambda z: self._scale * times_xi(z)

    def jacobian(self, state: np.ndarray) -> sparse.sparray:
        return self.wires.matrix(self.xi * (self.wires.from_senders @ self.scale[:, :1]))


class LinearModel(ScarselliModel):
    tanh = QuickTanh
    # How the weights start. See `Reader` for the first two.
    label_gains: tuple[float, float, float] = (1, 1, 1)  # of φ, b and g
    label_spread: float = 1
    phi_gain: float = 1  # on φ's last layer

    def __init__(self, spec: LinearGNN, graph: Graph, outputs: int, generator: Generator) -> None:
        s = spec.state
        phi, rho, g = (
            Reader(spec.hidden or width, gain, self.label_spread)
            for width, gain in zip((s * s, s, outputs), self.label_gains, strict=True)
        )
        if spec.output == "product":
            # The labels are to set the factor. Were g slower than b, they would bend the states.
            g = Reader(g.width, gain=2, spread=1)
        readers = {"receiver": phi, "sender": phi, "rho": rho, "g": g}
        super().__init__(spec, graph, outputs, generator, readers)
        self.spec = spec
        self.phi_first = EdgeInput(spec.edges(graph), phi.width, generator)
        self.phi_rest = self.rest_of_network(spec.hidden, s * s, generator, self.phi_gain)
        self.rho_bias = nn.Parameter(torch.zeros(rho.width))
        self.rho_rest = self.rest_of_network(spec.hidden, s, generator)

    def wires(self, graph: Graph) -> Wiring:
        return wiring(graph, self.both_ways, self.size, self.dtype, True)

    def transition(self, graph: Graph, labels: Labels) -> Transition:
        wires = self.wires(graph)
        xi = quick_tanh(self.phi_rest(self.phi_first(labels, wires)))
        return LinearTransition(wires, xi, self.spec.mu, labels["rho"])

    def labels(self, graph: Graph, noise: Generator | None = None) -> Labels:
        """With b(x_n) worked out in full, since both F and g take it."""
        labels = super().labels(graph, noise)
        rho = self.rho_rest(labels["rho"] + self.rho_bias)
        if not self.spec.hidden:
            rho = rho.tanh()
        if self.spec.bias_per == "edge":
            rho = rho * self.wires(graph).in_degrees
        return labels | {"rho": rho}

    def steps(self, transition: LinearTransition, state: Tensor) -> list[workings.Step]:
        wires, own = transition.wires, {"b(x)": transition.bias}
        arriving = carried(wires, transition.products(state) @ wires.by_row)
        return [workings.Step("z′ = Σᵤ Jₙᵤ zᵤ + b(x)", transition(state), arriving, own)]

    def decayed(self) -> Iterable[nn.Parameter]:
        return self.parameters()


class SteeredModel(LinearModel):
    """Left alone, a network with few training nodes learns their own features by heart, since the
    bound on ‖J‖₁ keeps what neighbours send faint. Steering counters that, and leaves F as it is.
    """

    label_gains = (0.3, 1, 0.5)
    label_spread = 0.2
    phi_gain = 0.1

    def __init__(self, spec: LinearGNN, graph: Graph, outputs: int, generator: Generator) -> None:
        super().__init__(spec, graph, outputs, generator)
        self._start_passing_states_on()

    @torch.no_grad()
    def _start_passing_states_on(self) -> None:
        """Ξ with +1 on its diagonal and −1 off it doubles every state whose entries sum to 0.

        It flips the sign of the rest, so b starts out not writing that part, and g not reading it.
        """
        s, hidden = self.spec.state, self.spec.hidden
        last = self.phi_rest[-1] if hidden else self.phi_first
        last.bias = nn.Parameter(2 * (2 * torch.eye(s) - 1).flatten())
        centring = torch.eye(s) - (1 / s if s > 1 else 0)
        self.g_state.weight.copy_(centring @ self.g_state.weight)
        for weights in self.rho_rest.parameters():
            weights.copy_(weights @ centring)

    def read_out(self, state: Tensor, labels: Labels) -> Tensor:
        if not self.multiplied:
            # Still a function of z_n and x_n: the state less most of the node's own part.
            state = 3 * (state - 0.9 * labels["rho"])
        return super().read_out(state, labels)

    def decayed(self) -> Iterable[nn.Parameter]:
        """Not the biases, which hold the steered start."""
        return ScarselliModel.decayed(self)
