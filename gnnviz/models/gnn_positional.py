"""The positional GNN: one network reads all of a node's neighbours, each in a slot of its own."""

from dataclasses import dataclass
from types import MappingProxyType

import numpy as np
import torch
from torch import Generator, Tensor, nn

from gnnviz.convergence.adjoint import Transition
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.models.parts.layers import glorot
from gnnviz.models.parts.penalised import PENALTY, PenalisedSpec, PenalisedTransition
from gnnviz.models.parts.recurrent import Labels
from gnnviz.models.parts.scarselli import (
    SYMBOLS,
    Reader,
    ScarselliModel,
    carried,
)
from gnnviz.models.parts.spec import Model
from gnnviz.models.parts.wiring import Wiring
from gnnviz.models.parts.workings import Step
from gnnviz.params import param, quoted

MOST_SLOTS = 200


@dataclass(frozen=True)
class PositionalGNN(PenalisedSpec):
    name = "gnn-positional"
    title = "Positional GNN"
    equation = rf"z_n = \varphi\left(x_n, [e_{{nu}}, z_u, x_u]_{{u = 1..P}}\right),\quad {PENALTY}"
    symbols = MappingProxyType(
        SYMBOLS
        | {
            "φ": (
                "weights",
                "A small network that reads all the neighbours at once, each in its own slot.",
            ),
            "P": ("setting", "The number of slots, which is the largest degree in the graph."),
        }
    )
    summary = "Each neighbour has its own slot, in the order of the nodes, so that order matters."
    position = 30
    equivariant = False

    slots: int = param(0, "Slots P; 0 takes the largest degree.", low=0, high=MOST_SLOTS)

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        degrees = self.edges(graph).in_degrees
        if (needed := int(degrees.max())) > (self.slots or MOST_SLOTS):
            remedy = "Set slots to 0" if needed <= MOST_SLOTS else "Use the Nonlinear GNN"
            raise GnnvizError(
                f"Node {quoted(graph.name(int(degrees.argmax())))} has {needed:,} neighbours, more "
                f"than the {self.slots or MOST_SLOTS} slots of the Positional GNN. {remedy}."
            )
        return PositionalModel(self, graph, outputs, generator, self.slots or max(1, needed))


class PositionalModel(ScarselliModel):
    """A slot's weights are a part that all slots share, plus its own, which starts small.

    That is no restriction, and lets slots that few nodes fill learn from the others.
    """

    def __init__(
        self, spec: PositionalGNN, graph: Graph, outputs: int, generator: Generator, slots: int
    ) -> None:
        width, edges = spec.hidden, spec.edges(graph)
        readers = {"own": Reader(width, 0.3), "sender": Reader(width), "g": Reader(width)}
        super().__init__(spec, graph, outputs, generator, readers)
        self.spec = spec
        frame = nn.init.orthogonal_(torch.empty(width, spec.state), generator=generator)
        edge_weights = glorot(generator, edges.labels.shape[1], width, gain=0.1).detach()
        # Rows for z_u, then for x_u as the reader named "sender" narrows it, then for e_nu.
        self.shared = nn.Parameter(torch.cat([frame.T, torch.eye(width), edge_weights]))
        noise = torch.randn(slots, *self.shared.shape, generator=generator)
        self.own = nn.Parameter(0.1 * noise)
        self.hidden_bias = nn.Parameter(torch.zeros(width))
        self.output = nn.Parameter(frame)
        self.output_bias = nn.Parameter(torch.zeros(spec.state))
        self.state_gain = spec.feedback / edges.radius_bound

    def transition(self, graph: Graph, labels: Labels) -> Transition:
        return PositionalTransition(self, self.wires(graph), labels)

    def steps(self, transition: "PositionalTransition", state: Tensor) -> list[Step]:
        arriving = carried(transition.wires, transition.slot_labels + transition.slot_states(state))
        total, own = transition.total(state), {"Its own features": transition.own_label}
        return [
            Step("a = Σᵤ [zᵤ, xᵤ, eₙᵤ] W(slot of u) + xₙW", total, arriving, own),
            Step("z′ = tanh(a) W₂ + b", transition(state)),
        ]


class PositionalTransition(PenalisedTransition):
    """An empty slot holds zeros, so only the edges that are there add to the hidden layer."""

    def __init__(self, model: PositionalModel, wires: Wiring, labels: Labels) -> None:
        super().__init__(model.spec, wires, model.dtype)
        edges, size = wires.edges, model.spec.state
        if edges.in_degrees.max() > len(model.own):
            raise GnnvizError(
                f"A node now has more neighbours than the network's {len(model.own)} slots. "
                "Train it with more slots."
            )
        slots = torch.from_numpy(np.arange(len(edges.senders)) - edges.offsets[edges.receivers])
        weights = model.shared + 0.1 * model.own
        self.w1 = (model.state_gain * weights[:, :size]).index_select(0, slots)
        self.w2, self.bias = model.output, model.output_bias
        edge_labels = torch.tensor(edges.labels, dtype=model.dtype)
        sent = torch.cat([wires.from_senders @ labels["sender"], edge_labels], dim=1)
        self.slot_labels = _rows_times(sent, weights[:, size:].index_select(0, slots))
        self.own_label = labels["own"] + model.hidden_bias
        self.from_labels = self.own_label + wires.to_receivers @ self.slot_labels

    def __call__(self, state: Tensor) -> Tensor:
        return torch.addmm(self.bias, self.hidden(state), self.w2)

    def blocks(self, state: Tensor) -> Tensor:
        slopes = (1 - self.hidden(state) ** 2)[self.wires.edges.receivers]
        return ((self.w1 * slopes[:, None]) @ self.w2).flatten(1)

    def hidden(self, state: Tensor) -> Tensor:
        return self.total(state).tanh()

    def total(self, state: Tensor) -> Tensor:
        return self.from_labels + self.wires.to_receivers @ self.slot_states(state)

    def slot_states(self, state: Tensor) -> Tensor:
        return _rows_times(self.wires.from_senders @ state, self.w1)


def _rows_times(rows: Tensor, matrices: Tensor) -> Tensor:
    return torch.bmm(rows[:, None], matrices)[:, 0]
