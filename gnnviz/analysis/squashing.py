"""How much of a far node gets through to another, and whether a network can learn from it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse.csgraph import dijkstra

from gnnviz.datasets.built_in import bottlenecks as examples
from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs import bottlenecks
from gnnviz.graphs.components import links
from gnnviz.graphs.graph import Graph, presetting
from gnnviz.graphs.products import features
from gnnviz.graphs.sample import neighbourhood, subgraph
from gnnviz.models.gcn import GCN
from gnnviz.models.graph_transformer import GraphTransformer
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.params import quoted
from gnnviz.training.experiment import Experiment, Training
from gnnviz.training.run import Run
from gnnviz.training.threads import one_thread

PLAIN = "none"
REMEDIES = {
    PLAIN: "None",
    "edges": "Added edges",
    "virtual-node": "Virtual node",
    "graph-transformer": "Transformer",
}
MOST_NODES = 150
MOST_HOPS = 12
SIZES = (2, 4, examples.SIZE)
SEEDS = 3
_NODES_FOR_AN_EDGE = 3
_MOST_ADDED = 12
_NETWORKS = 5
_WIDTH = 16
_CHANNELS = 4  # of the inputs and of the outputs
_TRAINING = Training(epochs=200, learning_rate=0.02, weight_decay=0, patience=0)


class Example(NamedTuple):
    title: str
    graph: Callable[[int], Graph]  # of a size. Its first node is the one that is asked.
    task: Callable[[int], Task]
    sized_by: str
    question: str


EXAMPLES = {
    "barbell": Example(
        "Barbell",
        examples.barbell,
        examples.barbell_relay,
        "Nodes in each group",
        "Node 1 must name a value that only the far group holds. All features have some noise.",
    ),
    "tree": Example(
        "Tree",
        examples.binary_tree,
        examples.tree_lookup,
        "Leaves",
        "Each leaf has a key and a value. The root is given a key, and must name its value.",
    ),
}


class Part(NamedTuple):
    """What is measured of a graph: connected, undirected, and with no weights or features."""

    graph: Graph
    nodes: np.ndarray  # their places in the whole graph
    node: int  # the receiver, in `graph`
    note: str = ""  # what is left out


@dataclass(frozen=True, eq=False)
class Squashing:
    """Its dictionaries have the plain case first, and then any remedy."""

    hops: np.ndarray  # [nodes] from the receiver, before any remedy
    shares: dict[str, np.ndarray]  # [nodes], of the receiver's sensitivity
    traffic: dict[str, np.ndarray]  # for each of the graph's own `pairs`
    added: np.ndarray  # [edges, 2]

    @property
    def farthest(self) -> int:
        return int(self.hops.max())

    def by_distance(self, remedy: str) -> np.ndarray:
        """The mean share of a node at 0, 1, … hops."""
        return np.bincount(self.hops, self.shares[remedy]) / np.bincount(self.hops)

    def fading(self, remedy: str) -> float:
        """How many times as much a neighbour counts as one of the farthest nodes."""
        shares = self.by_distance(remedy)
        return float(shares[1] / shares[-1]) if shares[-1] else np.inf


def part_around(graph: Graph, node: int) -> Part:
    """A node past the last stands for an edge, and gives way to that edge's sender."""
    if node >= graph.node_count:
        node = int(graph.senders[graph.listed[node - graph.node_count]])
    nodes = neighbourhood(graph, node, MOST_NODES)
    if len(nodes) == 1:
        raise GnnvizError(
            f"Node {quoted(graph.name(node))} has no neighbours, so no message can reach it. "
            "Choose another node, or add edges."
        )
    hops = dijkstra(links(graph)[nodes][:, nodes], indices=np.searchsorted(nodes, node))
    part = subgraph(graph, nodes := nodes[hops <= MOST_HOPS])
    bare = Graph.from_edges(len(nodes), part.pairs, names=part.names, positions=part.positions)
    note = f"The nearest {len(nodes)} of {graph.node_count:,} nodes" * (
        len(nodes) < graph.node_count
    )
    return Part(bare, nodes, int(np.searchsorted(nodes, node)), note)


@cache
def part_of_example(name: str) -> Part:
    return part_around(EXAMPLES[name].graph(examples.SIZE), 0)


@one_thread()
def squashing(part: Part, remedy: str) -> Squashing:
    """The GCN has just enough layers to reach every node, so that none is out of its sight."""
    graph, shares, traffic = part.graph, {}, {}
    hops = _hops(graph, part.node)
    added = _added(graph) if remedy == "edges" else np.zeros((0, 2), dtype=int)
    for name, seen in {PLAIN: graph, remedy: _widened(graph, remedy, added)}.items():
        sizes = sensitivity(_network(name, hops.max()), seen, part.node)[: graph.node_count]
        shares[name], keys = sizes / (sizes.sum() or 1), [seen.node_count, 1]
        own = np.searchsorted(seen.pairs @ keys, graph.pairs @ keys)
        traffic[name] = bottlenecks.traffic(seen)[own]
    return Squashing(hops, shares, traffic, added)


def sensitivity(spec: ModelSpec, graph: Graph, node: int) -> np.ndarray:
    """[nodes]: ‖∂y/∂xᵤ‖ for this node's output y, averaged over untrained networks.

    Their features are random, so the result belongs to the graph and not to a task.
    """
    graph = replace(graph, features=np.zeros((graph.node_count, _CHANNELS)))
    sizes = torch.zeros(graph.node_count, dtype=torch.float64)
    for seed in range(_NETWORKS):
        generator = torch.Generator().manual_seed(seed)
        model = spec.build(graph, _CHANNELS, generator).double().requires_grad_(False)
        x = torch.randn(graph.features.shape, generator=generator, dtype=sizes.dtype)
        scores = model(presetting(graph, features, (x.dtype,), x.requires_grad_())).scores[node]
        rows = [torch.autograd.grad(score, x, retain_graph=True)[0] for score in scores]
        sizes += torch.cat(rows, dim=1).norm(dim=1)
    return sizes.numpy() / _NETWORKS


def trials(remedy: str) -> list[tuple[str, int, int]]:
    """The remedy, size and seed of each network that an example trains."""
    remedies = dict.fromkeys([PLAIN, remedy])
    return [(each, size, seed) for seed in range(SEEDS) for each in remedies for size in SIZES]


def accuracy(example: str, remedy: str, size: int, seed: int) -> float:
    """On the test copies, at the epoch that validation chooses."""
    one, task = EXAMPLES[example].graph(size), EXAMPLES[example].task(size)
    added = _added(one) + task.graph.first_nodes[:, None, None]
    graph = _widened(task.graph, remedy, added.reshape(-1, 2))
    blank = np.full(graph.node_count - task.graph.node_count, UNLABELLED)
    task = replace(task, graph=graph, targets=np.append(task.targets, blank))
    # One layer more than the distance, as in Alon and Yahav's experiment.
    run = Run(Experiment(example, _network(remedy, _hops(one, 0).max() + 1), _TRAINING, seed), task)
    while not run.ending and not _solved(run):
        run.step()
    return run.scores(run.best_epoch)["test"]["accuracy"]


def _solved(run: Run) -> bool:
    return all(run.history[-1][part]["accuracy"] == 1 for part in ("train", "validation"))


def _hops(graph: Graph, node: int) -> np.ndarray:
    return dijkstra(links(graph), indices=node).astype(int)


def _added(graph: Graph) -> np.ndarray:
    return bottlenecks.shortcuts(graph, min(_MOST_ADDED, graph.node_count // _NODES_FOR_AN_EDGE))


def _widened(graph: Graph, remedy: str, added: np.ndarray) -> Graph:
    if remedy == "virtual-node":
        return bottlenecks.with_virtual_nodes(graph)
    return bottlenecks.with_edges(graph, added) if remedy == "edges" else graph


def _network(remedy: str, layers: int) -> ModelSpec:
    if remedy == GraphTransformer.name:
        return GraphTransformer(layers=1, hidden=_WIDTH, dropout=0)
    return GCN(layers=layers, hidden=_WIDTH, dropout=0)
