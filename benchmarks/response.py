"""The measured frequency response of linear filters, beside their formulas, and its time."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import networkx as nx
import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import APPNP, ChebConv, GCNConv, SGConv

from benchmarks.timing import measure as timed
from gnnviz import datasets
from gnnviz.analysis.network import Network
from gnnviz.analysis.response import measure, response
from gnnviz.datasets.task import Task
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.operators import NORMALISED
from gnnviz.graphs.products import dense_features
from gnnviz.loading.sources import task_of
from gnnviz.models.parts.spec import Encoding, Model
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run

Curve = Callable[[np.ndarray], np.ndarray]  # [eigenvalues, inputs, outputs]

OUTPUTS = 7
TOLERANCE = 0.05  # of the peak, at every eigenvalue
GROWTH = 7.3  # Pubmed's nodes over Cora's: time may grow as the graph does


class Filter(Model):
    def __init__(self, layer: nn.Module, before: nn.Module | None = None) -> None:
        super().__init__()
        self.layer, self.before = layer, before or nn.Identity()

    def forward(self, graph: Graph, noise: torch.Generator | None = None) -> Encoding:
        edges = torch.from_numpy(np.stack([graph.senders, graph.receivers]))
        return Encoding({}, self.layer(self.before(dense_features(graph, self.dtype)), edges))


def filters(inputs: int) -> dict[str, tuple[Filter, str, Curve]]:
    def scaled(g: Curve, weight: Tensor) -> Curve:
        return lambda at: g(at)[:, None, None] * weight.detach().numpy().T

    def pagerank(at: np.ndarray) -> np.ndarray:
        return 0.1 * sum((0.9 * (1 - at)) ** k for k in range(10)) + (0.9 * (1 - at)) ** 10

    def chebyshev(at: np.ndarray) -> np.ndarray:
        thetas = np.array([each.weight.detach().numpy().T for each in cheb.lins])
        return np.tensordot(np.polynomial.chebyshev.chebvander(at - 1, len(thetas) - 1), thetas, 1)

    torch.manual_seed(0)
    gcn, sgc = GCNConv(inputs, OUTPUTS), SGConv(inputs, OUTPUTS, K=2)
    cheb, linear = ChebConv(inputs, OUTPUTS, K=4), nn.Linear(inputs, OUTPUTS)
    return {
        "GCN": (Filter(gcn), "renormalised", scaled(lambda at: 1 - at, gcn.lin.weight)),
        "SGC": (Filter(sgc), "renormalised", scaled(lambda at: (1 - at) ** 2, sgc.lin.weight)),
        "APPNP": (Filter(APPNP(10, 0.1), linear), "renormalised", scaled(pagerank, linear.weight)),
        "ChebConv": (Filter(cheb), "normalised", chebyshev),
    }


def untrained(task: Task, model: str) -> Network:
    """On a copy of the graph, so that nothing is cached from an earlier measurement."""
    task = replace(task, graph=replace(task.graph))
    return Network.at(Run(Experiment.of("karate", model), task), 0)


def accuracy(data: str) -> bool:
    task, met = datasets.load(data), True
    for name, (model, laplacian, curve) in filters(task.graph.feature_count).items():
        network = untrained(task, "mlp")
        network.model = model.requires_grad_(False)
        seconds, measured = timed(partial(measure, network))
        found = response(measured)
        exact = np.sqrt(np.square(curve(found.eigenvalues)).sum(axis=2).mean(axis=1))
        error = abs(found.gain[-1] - exact).max() / exact.max()
        right = error <= TOLERANCE and found.laplacian.name == laplacian
        print(
            f"{name:<9} on {data:<7} {seconds:5.2f} s  {found.laplacian.name:<13}"
            f"error {error:6.2%} of the peak, leaked {found.leaked[-1]:.3%}  "
            + ("met" if right else "NOT MET")
        )
        met &= right
    return met


def main() -> int:
    met = all([accuracy(data) for data in ("karate", "digits", "cora", "pubmed")])  # noqa: C419
    tasks = {name: datasets.load(name) for name in ("karate", "cora", "pubmed")}
    featureless = nx.barabasi_albert_graph(20_000, 3, seed=0)
    nx.set_node_attributes(featureless, {node: node % 2 == 0 for node in featureless}, "label")
    tasks["20,000 one-hot nodes"] = task_of(featureless)[1]
    for model in ("gcn", "gat", "graphsage"):
        seconds = {
            data: timed(partial(measure, untrained(task, model)))[0] for data, task in tasks.items()
        }
        growth = seconds["pubmed"] / seconds["cora"]
        times = ", ".join(f"{data} {each:.2f} s" for data, each in seconds.items())
        print(f"{model:<10}{times}; {growth:.1f}x from Cora to Pubmed, allowed {GROWTH}x")
        met &= growth <= GROWTH
    dense = NORMALISED.matrix(tasks["cora"].graph).toarray()
    print(f"One of Cora's eigenbases takes {timed(partial(np.linalg.eigh, dense))[0]:.2f} s.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
