"""GraphSAGE's ways to sum up a node's neighbours as m. Each returns mW."""

import numpy as np
import torch
from torch import Generator, Tensor, nn

from gnnviz.graphs.neighbours import Neighbours
from gnnviz.graphs.products import Features
from gnnviz.models.parts.layers import Dense, glorot
from gnnviz.models.parts.workings import Step, from_senders

LONGEST_SEQUENCE = 200


class Mean(nn.Module):
    ordered = False

    def __init__(self, inputs: int, outputs: int, generator: Generator) -> None:
        super().__init__()
        self.theta = glorot(generator, inputs, outputs)

    def forward(self, h: Features, edges: Neighbours) -> Tensor:
        return edges.sum(h @ self.theta) * edges.inboxes.shares(self.theta.dtype)

    def step(self, h: Features, edges: Neighbours) -> Step:
        shares = edges.inboxes.spread(edges.inboxes.shares(self.theta.dtype))[:, 0]
        return Step("mW₂ = meanᵤ hᵤW₂", self(h, edges), from_senders(edges, h @ self.theta, shares))


class MaxPool(nn.Module):
    ordered = False

    def __init__(self, inputs: int, outputs: int, generator: Generator) -> None:
        super().__init__()
        self.pool = Dense(inputs, outputs, generator)
        self.theta = glorot(generator, outputs, outputs)

    def forward(self, h: Features, edges: Neighbours) -> Tensor:
        return edges.max(self.pool(h).relu()) @ self.theta

    def step(self, h: Features, edges: Neighbours) -> Step:
        offered = self.pool(h).relu()
        arriving = from_senders(edges, offered)
        return Step("m = maxᵤ ReLU(hᵤW + b)", edges.max(offered), arriving, combine="max")


class Recurrent(nn.Module):
    """An LSTM's last state. Its gates come in torch's order: input, forget, update, output."""

    ordered = True

    def __init__(self, inputs: int, outputs: int, generator: Generator) -> None:
        super().__init__()
        self.from_input = Dense(inputs, 4 * outputs, generator)
        self.from_state = glorot(generator, outputs, 4 * outputs)
        self.theta = glorot(generator, outputs, outputs)

    def last_states(self, h: Features, edges: Neighbours) -> Tensor:
        """Nodes with most neighbours go first, so that those still reading are the first rows."""
        order = np.argsort(-edges.degrees, kind="stable")
        longest = min(LONGEST_SEQUENCE, edges.degrees.max())
        reading = [int((edges.degrees > place).sum()) for place in range(longest)]
        places = [edges.offsets[order[:count]] + place for place, count in enumerate(reading)]
        senders = torch.from_numpy(edges.senders[np.concatenate([order[:0], *places])])
        offered = self.from_input(h)
        state = cell = offered.new_zeros(len(order), len(self.theta))
        finished = []
        for gates in offered.index_select(0, senders).split(reading) if reading else ():
            finished.append(state[len(gates) :])
            i, f, u, o = torch.addmm(gates, state[: len(gates)], self.from_state).chunk(4, dim=1)
            cell = f.sigmoid() * cell[: len(gates)] + i.sigmoid() * u.tanh()
            state = o.sigmoid() * cell.tanh()
        return torch.cat([state, *reversed(finished)])[order.argsort()]

    def forward(self, h: Features, edges: Neighbours) -> Tensor:
        return self.last_states(h, edges) @ self.theta

    def step(self, h: Features, edges: Neighbours) -> Step:
        updates = self.from_input(h).chunk(4, dim=1)[2]
        equation = "m = LSTM(the neighbours, in turn); each offers hᵤW + b"
        arriving = from_senders(edges, updates)
        return Step(equation, self.last_states(h, edges), arriving, combine="sequence")


AGGREGATORS = {"mean": Mean, "max-pool": MaxPool, "lstm": Recurrent}
