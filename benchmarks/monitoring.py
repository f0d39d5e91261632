"""The check of a fixed point in `log`, beside the model's own forward solve, on Cora."""

import sys
import warnings
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import torch
from scipy.sparse.linalg import LinearOperator, eigs
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.nn import GCNConv
from torchdeq import get_deq

import gnnviz
from benchmarks import timing
from gnnviz import datasets
from gnnviz.graphs.operators import renormalised_adjacency
from gnnviz.graphs.products import dense_features

WIDTH, EPOCHS, TOLERANCE = 32, 20, 1e-4
Step = Callable[[Tensor], Tensor]


def by_hand(step: Step, z: Tensor) -> Tensor:
    for _ in range(300):
        z, before = step(z), z
        if (z - before).norm() < TOLERANCE * z.norm():
            break
    return z


class Implicit(nn.Module):
    """z = tanh(Â z W + x U), with Â as PyTorch Geometric's layer or as a sparse matrix."""

    def __init__(self, data: Data, matrix: Tensor | None, torchdeq: bool) -> None:
        super().__init__()
        self.start, self.end = nn.Linear(data.num_features, WIDTH), nn.Linear(WIDTH, 7)
        self.layer, self.matrix = GCNConv(WIDTH, WIDTH, cached=True, bias=False), matrix
        nn.init.orthogonal_(self.layer.lin.weight, 0.55)
        self.deq = get_deq(f_tol=TOLERANCE, f_stop_mode="rel", f_max_iter=300) if torchdeq else None

    def problem(self, data: Data) -> tuple[Step, Tensor]:
        u = self.start(data.x)

        def step(z: Tensor) -> Tensor:
            if self.matrix is None:
                return torch.tanh(self.layer(z, data.edge_index) + u)
            return torch.tanh(self.matrix @ self.layer.lin(z) + u)

        return step, torch.zeros_like(u[None] if self.deq else u)

    def solve(self, step: Step, start: Tensor) -> Tensor:
        with torch.no_grad():
            return self.deq(step, start)[0][-1] if self.deq else by_hand(step, start)

    def forward(self, data: Data) -> Tensor:
        step, start = self.problem(data)
        return self.end(step(step(self.solve(step, start)))).reshape(-1, 7)


def radius_by_arpack(step: Step, state: Tensor) -> float:
    image = step(leaf := state.detach().requires_grad_())

    def product(vector: np.ndarray) -> np.ndarray:
        given = torch.tensor(vector).to(image).view_as(image)
        return (
            torch.autograd.grad(image, leaf, given, retain_graph=True)[0].double().numpy().ravel()
        )

    operator = LinearOperator((state.numel(),) * 2, product)
    return float(abs(eigs(operator, 1, tol=1e-3, return_eigenvectors=False)[0]))


def compare(work: str, model: Implicit, data: Data, train: np.ndarray) -> bool:
    run, optimiser = gnnviz.watch(model, data), torch.optim.Adam(model.parameters(), 1e-3)
    ours, theirs, errors = [], [], []
    for epoch in range(EPOCHS):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(data)[train], data.y[train]).backward()
        optimiser.step()
        problem = model.problem(data)
        seconds, state = timing.measure(partial(model.solve, *problem))
        given: dict[str, Any] = {} if model.deq else {"fixed_point": problem}
        checking, said = timing.measure(partial(run.log, **given))
        assert said["converged"]
        ours.append(checking)
        theirs.append(seconds)
        if epoch % 5 == 4:
            errors.append(abs(said["radius"] / radius_by_arpack(problem[0], state) - 1))
    met = timing.row(work, median(ours), median(theirs), 1 / 3)
    print(
        f"  The radius rose to {said['radius']:.2f}, and was within {max(errors):.1%} of ARPACK's."
    )
    return met


def main() -> bool:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    graph = (task := datasets.load("cora")).graph
    ends = torch.tensor(np.stack([graph.senders, graph.receivers]))
    data = Data(dense_features(graph, torch.float32), ends, y=torch.tensor(task.targets))
    matrix = torch.tensor(renormalised_adjacency(graph).toarray()).float().to_sparse_csr()
    cases = {
        "Check, beside torchdeq's solve with GCNConv": (None, True),
        "Check, beside a plain loop with GCNConv": (None, False),
        "Check, beside a plain loop with a CSR matrix": (matrix, False),
    }
    timing.header()
    met = [
        compare(work, Implicit(data, *how), data, task.split.train) for work, how in cases.items()
    ]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
