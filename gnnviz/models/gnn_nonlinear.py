"""The nonlinear GNN: any messages at all, with a penalty that asks them to contract."""

from dataclasses import dataclass
from types import MappingProxyType

import torch
from torch import Generator, Tensor, nn

from gnnviz.convergence.adjoint import Transition
from gnnviz.graphs.graph import Graph
from gnnviz.models.parts.penalised import PENALTY, PenalisedSpec, PenalisedTransition
from gnnviz.models.parts.recurrent import Labels
from gnnviz.models.parts.scarselli import (
    SYMBOLS,
    EdgeInput,
    Reader,
    ScarselliModel,
    carried,
)
from gnnviz.models.parts.spec import Model, Preset
from gnnviz.models.parts.wiring import Wiring
from gnnviz.models.parts.workings import Step

MOLECULES = Preset(
    "A small network for few molecules",
    "mutagenesis",
    {
        "model.state": 4,
        "model.hidden": 20,
        "model.feedback": 0.1,
        "model.tolerance": 1e-3,
        "weight_decay": 2e-3,
    },
    default=True,
)
_UNRESTRAINED = {"model.penalty": 0, "model.dropout": 0, "learning_rate": 0.001, "epochs": 60}
OSCILLATE = Preset(
    "Oscillate",
    "karate",
    _UNRESTRAINED | {"model.feedback": -1.45},
    "Without the penalty, strong negative feedback makes every node overshoot its neighbours.",
    verdict="oscillating",
)
DEPEND = Preset(
    "Depend on the start",
    "karate",
    _UNRESTRAINED | {"model.feedback": 2.5},
    "Without the penalty, strong positive feedback locks the states into whatever they lean to.",
    verdict="start_dependent",
)


@dataclass(frozen=True)
class NonlinearGNN(PenalisedSpec):
    name = "gnn-nonlinear"
    title = "Nonlinear GNN"
    equation = rf"z_n = \sum_{{u \to n}} \varphi(x_n, e_{{nu}}, z_u, x_u),\quad {PENALTY}"
    symbols = MappingProxyType(
        SYMBOLS
        | {
            "φ": ("weights", "A small network that computes the message from u to n."),
        }
    )
    summary = (
        "A small network computes each message. Only a penalty in the loss keeps the iteration "
        "converging."
    )
    position = 20
    presets = (MOLECULES, OSCILLATE, DEPEND)

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return NonlinearModel(self, graph, outputs, generator)


class NonlinearModel(ScarselliModel):
    def __init__(
        self, spec: NonlinearGNN, graph: Graph, outputs: int, generator: Generator
    ) -> None:
        width = spec.hidden
        # The receiver's label arrives once for every edge, and would drown the senders'.
        readers = {"receiver": Reader(width, 0.1), "sender": Reader(width), "g": Reader(width)}
        super().__init__(spec, graph, outputs, generator, readers)
        self.spec, edges = spec, spec.edges(graph)
        self.h_labels = EdgeInput(edges, width, generator)
        # W₁ starts as the transpose of W₂, so that a message starts as a copy of the state.
        frame = nn.init.orthogonal_(torch.empty(width, spec.state), generator=generator)
        self.h_state = nn.Parameter(frame.T.contiguous().clone())
        self.h_output = nn.Parameter(frame)
        self.h_bias = nn.Parameter(torch.zeros(spec.state))
        # Fixed factors on W₂ and W₁, so that on any graph the states start with a like size,
        # and J with a spectral radius of at most the feedback.
        self.output_gain = 2 / max(1, float(edges.out_degrees.mean()))
        self.state_gain = spec.feedback / (edges.radius_bound * self.output_gain)

    def transition(self, graph: Graph, labels: Labels) -> Transition:
        return NonlinearTransition(self, self.wires(graph), labels)

    def steps(self, transition: "NonlinearTransition", state: Tensor) -> list[Step]:
        messages = transition.hidden(state) @ transition.w2 + self.h_bias * self.output_gain
        arriving = carried(transition.wires, messages)
        return [Step("z′ = Σᵤ φ(xₙ, eₙᵤ, zᵤ, xᵤ)", transition(state), arriving)]


class NonlinearTransition(PenalisedTransition):
    def __init__(self, model: NonlinearModel, wires: Wiring, labels: Labels) -> None:
        super().__init__(model.spec, wires, model.dtype)
        self.w1 = model.h_state * model.state_gain
        self.w2 = model.h_output * model.output_gain
        self.from_labels = model.h_labels(labels, wires)
        self.bias = wires.in_degrees * (model.h_bias * model.output_gain)

    def __call__(self, state: Tensor) -> Tensor:
        # W₂ is linear, so it can wait until the hidden units are summed: once a node.
        return torch.addmm(self.bias, self.wires.to_receivers @ self.hidden(state), self.w2)

    def blocks(self, state: Tensor) -> Tensor:
        """∂φ/∂z_u = W₂ diag(1 − tanh²) W₁ for every edge, as one matrix product."""
        paths = (self.w1.T[:, :, None] * self.w2[:, None, :]).flatten(1)
        hidden = self.hidden(state)
        return (1 - hidden * hidden) @ paths

    def hidden(self, state: Tensor) -> Tensor:
        return (self.from_labels + self.wires.from_senders @ (state @ self.w1)).tanh_()
