"""The same models as other libraries build them, for `benchmarks.epochs` to time."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout
from torchdeq import get_deq

from gnnviz.datasets.task import Task
from gnnviz.models.gnn_linear import LinearGNN


class TwoLayers(nn.Module):
    """PyTorch Geometric's example for Cora."""

    def __init__(
        self,
        first: nn.Module,
        second: nn.Module,
        input_dropout: float = 0.5,
        hidden_dropout: float = 0.5,
    ) -> None:
        super().__init__()
        self.first, self.second = first, second
        self.input_dropout, self.hidden_dropout = input_dropout, hidden_dropout

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        h = self.first(dropout(x, self.input_dropout, self.training), edges).relu()
        return self.second(dropout(h, self.hidden_dropout, self.training), edges)


class LinearDEQ(nn.Module):
    """The linear GNN by gather and scatter, solved by torchdeq. Labels are projected per node."""

    def __init__(self, spec: LinearGNN, inputs: int, outputs: int) -> None:
        super().__init__()
        self.spec = spec
        self.first = nn.Linear(inputs, 4 * spec.hidden)
        self.phi = nn.Linear(spec.hidden, spec.state**2)
        self.rho = nn.Linear(spec.hidden, spec.state)
        self.g_state = nn.Linear(spec.state, spec.hidden)
        self.g_output = nn.Linear(spec.hidden, outputs)
        self.deq = get_deq(
            ift=True,
            f_solver="fixed_point_iter",
            b_solver="fixed_point_iter",
            f_max_iter=spec.max_iterations,
            b_max_iter=spec.max_iterations,
            f_tol=0,
            b_tol=0,
        )

    def forward(self, x: Tensor, edges: Tensor) -> Tensor:
        (senders, receivers), s = edges, self.spec.state
        receiving, sending, rho, own = self.first(x).chunk(4, dim=1)
        joined = receiving.index_select(0, receivers) + sending.index_select(0, senders)
        scale = self.spec.mu / (s * senders.bincount()[senders])
        blocks = (scale[:, None] * self.phi(joined.tanh()).tanh()).view(-1, s, s)
        bias = self.rho(rho.tanh())

        def transition(state: Tensor) -> Tensor:
            messages = blocks @ state[0].index_select(0, senders)[:, :, None]
            return bias.index_add(0, receivers, messages[:, :, 0])[None]

        states, _ = self.deq(transition, torch.zeros_like(bias)[None])
        return self.g_output((self.g_state(states[-1][0]) + own).tanh())


def epoch_of(model: nn.Module, task: Task) -> Callable[[], list[Tensor]]:
    """One update, then one pass that scores every part of the split, as in `Run.step`."""
    (x, edges), targets = _inputs(task), torch.tensor(task.targets)
    parts = [torch.tensor(items) for items in task.split.parts().values()]
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)

    def epoch() -> list[Tensor]:
        optimiser.zero_grad()
        cross_entropy(model.train()(x, edges)[parts[0]], targets[parts[0]]).backward()
        optimiser.step()
        with torch.no_grad():
            right = model.eval()(x, edges).argmax(dim=1) == targets
        return [right[items].float().mean() for items in parts]

    return epoch


def link_epoch_of(model: Any, task: Task) -> Callable[[], tuple[float, float]]:
    """PyTorch Geometric's example of a GAE. It scores one part, where `Run.step` scores three."""
    (x, edges), links = _inputs(task), task.links
    assert links is not None
    pairs, joined = links.pairs[links.split.test], links.joined[links.split.test]
    tested = torch.tensor(pairs[joined].T), torch.tensor(pairs[~joined].T)
    trained = torch.tensor(links.edges(links.split.train).T)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)

    def epoch() -> tuple[float, float]:
        optimiser.zero_grad()
        model.recon_loss(model.train().encode(x, edges), trained).backward()
        optimiser.step()
        with torch.no_grad():
            return model.test(model.eval().encode(x, edges), *tested)

    return epoch


def _inputs(task: Task) -> tuple[Tensor, Tensor]:
    graph = task.graph
    x = torch.tensor(sparse.csr_array(graph.features).toarray(), dtype=torch.float32)
    return x, torch.tensor(np.array([graph.senders, graph.receivers]))
