"""Verdicts on networks whose state is known, and what one takes. Name data to run only that.

The rule's limits were chosen on GCN and GCNII on Cora, and on GCN on blocks, example18 and lesmis.
Its allowance for few labels was chosen on GCN on karate, which also showed that nodes whose
units are all off must be left out of the own share.
"""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import networkx as nx
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout
from torch_geometric import nn as geometric
from torch_geometric.data import Data

import gnnviz
from benchmarks.timing import measure
from gnnviz import datasets

WIDTH = 64


class Restarting(nn.Module):
    """GCNII, or else a GCN whose layers add to their input."""

    def __init__(self, features: int, outputs: int, layers: int, residual: bool = False) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(features, WIDTH), nn.Linear(WIDTH, outputs)
        self.residual = residual
        self.layers = nn.ModuleList(
            geometric.GCNConv(WIDTH, WIDTH) if residual else geometric.GCN2Conv(WIDTH, 0.1, 0.5, k)
            for k in range(1, layers + 1)
        )

    def forward(self, x: Tensor, edge_index: Tensor) -> Tensor:
        h = start = self.first(x).relu()
        for layer in self.layers:
            given = dropout(h, 0.5, self.training)
            if self.residual:
                h = h + 0.1 * layer(given, edge_index).relu()
            else:
                h = layer(given, start, edge_index).relu()
        return self.last(dropout(h, 0.5, self.training))


class Case(NamedTuple):
    expected: str
    data: str
    model: str  # one of ours, or in capitals one of `built`
    layers: int
    epochs: int = 200
    width: int = WIDTH
    decay: float = 5e-4
    seeds: int = 1


def cases() -> Iterator[Case]:
    for data, seeds in (("cora", 3), ("citeseer", 1)):
        yield Case("healthy", data, "GCN", 2, seeds=seeds)
        yield Case("over-smoothed", data, "GCN", 16, decay=0, seeds=seeds)
        yield Case("dead", data, "GCN", 16, seeds=seeds)
        yield Case("healthy", data, "GCNII", 16, seeds=seeds)
    yield Case("healthy", "citeseer", "RESIDUAL", 8, 60)
    for data in ("citeseer", "karate", "digits", "texas"):
        for model, layers in (("gcn", 3), ("gat", 2), ("graphsage", 3), ("mlp", 4)):
            yield Case("healthy", data, model, layers, 100, 8 if model == "gat" else 32)
        yield Case("healthy", data, "gcn", 3, 100, width=3)
        yield Case("healthy", data, "gcn", 2, 0)
        yield Case("over-smoothed", data, "gcn", 24, 0)
        if data != "texas":  # whose edges GAT follows one way, so that many nodes hear no other
            yield Case("over-smoothed", data, "GAT", 24, 0)
    yield Case("healthy", "karate", "gcn", 8, width=16, seeds=3)
    yield Case("healthy", "karate", "GCNII", 32, 100, seeds=3)
    yield Case("healthy", "karate", "RESIDUAL", 16, 100, seeds=3)
    yield Case("healthy", "mutag", "gin", 5, 30, 32, 0)
    yield Case("healthy", "pubmed", "gcn", 3, 60, 16)
    yield Case("over-smoothed", "pubmed", "gcn", 16, 0)


def built(case: Case, features: int, outputs: int) -> nn.Module:
    if case.model in ("GCNII", "RESIDUAL"):
        return Restarting(features, outputs, case.layers, case.model == "RESIDUAL")
    return getattr(geometric, case.model)(features, case.width, case.layers, outputs, dropout=0.5)


def watched(case: Case, seed: int) -> tuple[Any, bool]:
    """The run, and whether it is now deaf: shuffled features change few predictions."""
    task = datasets.load(case.data)
    graph, nodes = task.graph, torch.arange(task.graph.node_count)
    parts = zip(("train_mask", "val_mask", "test_mask"), task.split.parts().values(), strict=True)
    data = Data(
        x=torch.tensor(sparse.csr_array(graph.features).toarray()).float(),
        edge_index=torch.stack([torch.tensor(graph.senders), torch.tensor(graph.receivers)]),
        y=torch.tensor(task.targets),
        **{name: torch.isin(nodes, torch.tensor(part)) for name, part in parts},
    )
    torch.manual_seed(seed)
    model = built(case, graph.feature_count, len(task.class_names))
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=case.decay)
    run, train = gnnviz.watch(model, data), data.train_mask
    for _ in range(case.epochs):
        optimiser.zero_grad()
        cross_entropy(model(data.x, data.edge_index)[train], data.y[train]).backward()
        optimiser.step()
    run.log()
    model.eval()
    own, shuffled = (
        model(x, data.edge_index) for x in (data.x, data.x[torch.randperm(len(nodes))])
    )
    return run, bool(case.epochs and (own.argmax(1) != shuffled.argmax(1)).float().mean() < 0.05)


def holds(case: Case, seed: int) -> bool:
    if case.model.isupper():
        run, deaf = watched(case, seed)
        if deaf and case.expected == "over-smoothed":  # with some seeds, it dies without decay
            case = case._replace(expected="dead")
    else:
        params = {"layers": case.layers, "hidden": case.width}
        settings: dict[str, Any] = {"epochs": case.epochs, "weight_decay": case.decay, "seed": seed}
        run = gnnviz.train(case.data, case.model, params=params, **settings)
    seconds, found = measure(run.depth)
    name = f"{case.data} {case.model}-{case.layers}, {case.width} wide, {case.epochs} epochs"
    verdict = f"{found['verdict']} {found['layer'] or ''}"
    wrong = f"EXPECTED {case.expected}" * (found["verdict"] != case.expected)
    figures = f"test {run.test['accuracy']:4.0%}  rank {found['rank'][-2]:4.1f}  {seconds:4.1f} s"
    print(f"{name:<46}{verdict:<18}{figures}  {wrong}".rstrip(), flush=True)
    return not wrong


def main(wanted: list[str]) -> bool:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # a dead network is otherwise slow to train
    chosen = (case for case in cases() if case.data in wanted or not wanted)
    held = [holds(case, seed) for case in chosen for seed in range(case.seeds)]
    print(f"{sum(held)} of {len(held)} as expected.")
    for nodes in (5000, 20_000) * (not wanted):
        graph = nx.barabasi_albert_graph(nodes, 3, seed=0)
        nx.set_node_attributes(graph, {node: "ab"[node % 2] for node in graph}, "label")
        run = gnnviz.train(graph, "gcn", params={"layers": 16, "hidden": WIDTH}, epochs=0)
        print(f"GCN-16 on {nodes:,} nodes without features: {measure(run.depth)[0]:.1f} s")
    return all(held)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
