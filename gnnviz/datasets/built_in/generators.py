"""Families of graphs, each with parameters, classes that suit it, and its usual drawing."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import networkx as nx
import numpy as np

from gnnviz.datasets.features import communities
from gnnviz.datasets.task import UNLABELLED, Task, stratified_split
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.params import Param, Settings, param

MOST_NODES = 2_000
MOST_EDGES = 40_000
SEED = Param(0, "Fixes the random edges, the features and the split.", low=0, high=2**31 - 1)

_Classes = tuple[np.ndarray, tuple[str, ...]]


def _nodes(default: int, low: int) -> int:
    return param(default, "How many nodes.", low=low, high=MOST_NODES)


@dataclass(frozen=True)
class Generator(Settings):
    title: ClassVar[str]
    summary: ClassVar[str]

    def generate(self, seed: int = 0) -> Task:
        """The same task for the same seed, with each class split 30:20:50."""
        seed = int(SEED.parse("seed", seed))
        network = self.network(seed)
        graph = Graph.from_edges(
            len(network),
            list(network.edges),
            names=[str(node + 1) for node in range(len(network))],
            positions=self.positions(),
        )
        targets, class_names = self.classes(graph)
        if (features := self.features(targets, seed)) is not None:
            graph = replace(graph, features=features)
        return Task(graph, targets, class_names, stratified_split(targets, 0.3, 0.2, seed))

    def network(self, seed: int) -> Any:
        """A networkx graph whose nodes are 0, 1, 2 and so on."""
        raise NotImplementedError

    def classes(self, graph: Graph) -> _Classes:
        return communities(graph)

    def positions(self) -> np.ndarray | None:
        return None

    def features(self, targets: np.ndarray, seed: int) -> np.ndarray | None:
        """None stands for one-hot features."""
        return None


@dataclass(frozen=True)
class Path(Generator):
    title = "Path"
    summary = "Nodes in a row. The classes are its two halves."

    nodes: int = _nodes(16, low=2)

    def network(self, seed: int) -> Any:
        return nx.path_graph(self.nodes)

    def classes(self, graph: Graph) -> _Classes:
        return _runs(self.nodes, 2), ("Left", "Right")

    def positions(self) -> np.ndarray:
        return np.column_stack([np.arange(self.nodes), np.zeros(self.nodes)])


@dataclass(frozen=True)
class Ring(Generator):
    title = "Ring"
    summary = "A closed path, whose Fourier basis is the classical one. The classes are three arcs."

    nodes: int = _nodes(24, low=3)

    def network(self, seed: int) -> Any:
        return nx.cycle_graph(self.nodes)

    def classes(self, graph: Graph) -> _Classes:
        return _runs(self.nodes, 3), _numbered("Arc", 3)

    def positions(self) -> np.ndarray:
        return _circle(self.nodes)


@dataclass(frozen=True)
class Star(Generator):
    title = "Star"
    summary = "One hub joined to every leaf. The classes are hub and leaf."

    leaves: int = param(12, "How many nodes surround the hub.", low=2, high=MOST_NODES - 1)

    def network(self, seed: int) -> Any:
        return nx.star_graph(self.leaves)

    def classes(self, graph: Graph) -> _Classes:
        return np.minimum(np.arange(self.leaves + 1), 1), ("Hub", "Leaf")

    def positions(self) -> np.ndarray:
        return np.vstack([[0, 0], _circle(self.leaves)])


@dataclass(frozen=True)
class Grid(Generator):
    title = "Grid"
    summary = "A lattice, like the pixels of an image. The classes are its quarters."

    rows: int = param(6, "Nodes from top to bottom.", low=2, high=100)
    columns: int = param(10, "Nodes from left to right.", low=2, high=100)

    def network(self, seed: int) -> Any:
        _check_size(nodes=self.rows * self.columns)
        lattice = nx.grid_2d_graph(self.rows, self.columns)
        return nx.convert_node_labels_to_integers(lattice, ordering="sorted")

    def classes(self, graph: Graph) -> _Classes:
        quarters = 2 * _runs(self.rows, 2)[:, None] + _runs(self.columns, 2)
        return quarters.ravel(), ("Top left", "Top right", "Bottom left", "Bottom right")

    def positions(self) -> np.ndarray:
        row, column = np.divmod(np.arange(self.rows * self.columns), self.columns)
        return np.column_stack([column, -row]).astype(float)


@dataclass(frozen=True)
class Tree(Generator):
    title = "Tree"
    summary = "A balanced tree. The classes are the root's branches; the root has none."

    children: int = param(2, "Children of every node but the leaves.", low=2, high=10)
    depth: int = param(4, "Edges from the root to a leaf.", low=1, high=9)

    def network(self, seed: int) -> Any:
        _check_size(nodes=sum(self._widths))
        return nx.balanced_tree(self.children, self.depth)

    def classes(self, graph: Graph) -> _Classes:
        levels = [_runs(width, self.children) for width in self._widths[1:]]
        return np.concatenate([[UNLABELLED], *levels]), _numbered("Branch", self.children)

    def positions(self) -> np.ndarray:
        across = np.concatenate([(np.arange(width) + 0.5) / width for width in self._widths])
        level = np.repeat(np.arange(self.depth + 1), self._widths)
        return np.column_stack([2 * across, -level / self.depth])

    @property
    def _widths(self) -> list[int]:
        return [self.children**level for level in range(self.depth + 1)]


@dataclass(frozen=True)
class Barbell(Generator):
    title = "Barbell"
    summary = "Two cliques and a bridge that every message must cross. The classes are the sides."

    clique: int = param(8, "Nodes in each clique.", low=3, high=150)
    bridge: int = param(4, "Nodes between the cliques.", low=0, high=500)

    def network(self, seed: int) -> Any:
        return nx.barbell_graph(self.clique, self.bridge)

    def classes(self, graph: Graph) -> _Classes:
        return _runs(graph.node_count, 2), ("Left", "Right")

    def positions(self) -> np.ndarray:
        reach = min(2, 0.3 * (self.bridge + 1))
        right = _circle(self.clique) + np.array([1 + reach, 0])
        bridge = np.linspace([-reach, 0], [reach, 0], self.bridge + 2)[1:-1]
        return np.vstack([-right[::-1], bridge, right])


@dataclass(frozen=True)
class Bipartite(Generator):
    title = "Bipartite"
    summary = "Edges run only between two rows, which are the classes: neighbours always differ."

    top: int = param(12, "Nodes in the top row.", low=1, high=MOST_NODES // 2)
    bottom: int = param(12, "Nodes in the bottom row.", low=1, high=MOST_NODES // 2)
    probability: float = param(0.3, "The chance of each edge between the rows.", low=0, high=1)

    def network(self, seed: int) -> Any:
        _check_size(edges=self.probability * self.top * self.bottom)
        return nx.bipartite.random_graph(self.top, self.bottom, self.probability, seed)

    def classes(self, graph: Graph) -> _Classes:
        return np.repeat([0, 1], [self.top, self.bottom]), ("Top", "Bottom")

    def positions(self) -> np.ndarray:
        across = np.concatenate([(np.arange(n) + 0.5) / n for n in (self.top, self.bottom)])
        return np.column_stack([across, np.repeat([0.4, 0], [self.top, self.bottom])])


@dataclass(frozen=True)
class ErdosRenyi(Generator):
    title = "Erdős–Rényi"
    summary = "Every pair is joined with the same chance. The classes are detected communities."

    nodes: int = _nodes(60, low=2)
    probability: float = param(0.07, "The chance of each edge.", low=0, high=1)

    def network(self, seed: int) -> Any:
        _check_size(edges=self.probability * self.nodes * (self.nodes - 1) / 2)
        return nx.fast_gnp_random_graph(self.nodes, self.probability, seed)


@dataclass(frozen=True)
class BarabasiAlbert(Generator):
    title = "Barabási–Albert"
    summary = "New nodes prefer well-joined ones, so hubs grow. Classes are detected communities."

    nodes: int = _nodes(80, low=2)
    links: int = param(2, "Edges that each new node brings.", low=1, high=20)

    def network(self, seed: int) -> Any:
        if self.links >= self.nodes:
            raise GnnvizError(
                f"A new node cannot bring {self.links} links to a graph of {self.nodes} nodes. "
                "Choose fewer links than nodes."
            )
        return nx.barabasi_albert_graph(self.nodes, self.links, seed)


@dataclass(frozen=True)
class SmallWorld(Ring):
    title = "Small world"
    summary = "Watts and Strogatz's ring, with some edges rewired. The classes are three arcs."

    nodes: int = _nodes(48, low=3)
    reach: int = param(2, "Neighbours on each side, before rewiring.", low=1, high=20)
    rewiring: float = param(0.1, "The chance that an edge is moved.", low=0, high=1)

    def network(self, seed: int) -> Any:
        if 2 * self.reach >= self.nodes:
            raise GnnvizError(
                f"{self.reach} neighbours on each side need at least {2 * self.reach + 1} nodes. "
                "Add nodes, or lower the reach."
            )
        return nx.watts_strogatz_graph(self.nodes, 2 * self.reach, self.rewiring, seed)


@dataclass(frozen=True)
class BlockModel(Generator):
    title = "Stochastic block model"
    summary = "The classes are blocks, and a node's features are a noisy hint of its own."

    nodes: int = _nodes(150, low=4)
    blocks: int = param(3, "How many classes.", low=2, high=12)
    degree: float = param(6.0, "Expected neighbours, whatever the homophily.", low=1, high=38)
    noise: float = param(0.6, "Standard deviation added to the one-hot class.", low=0, high=5)
    homophily: float = param(0.9, "Expected share of edges within a block.", low=0, high=1)

    def network(self, seed: int) -> Any:
        if self.nodes < 2 * self.blocks:
            raise GnnvizError(
                f"{self.blocks} blocks need at least {2 * self.blocks} nodes. "
                "Add nodes, or choose fewer blocks."
            )
        sizes = np.bincount(_runs(self.nodes, self.blocks))
        # Ordered pairs of nodes within a block and between blocks, and each kind's share of edges.
        pairs = np.array([sizes @ (sizes - 1), sizes @ (self.nodes - sizes)])
        chances = np.array([self.homophily, 1 - self.homophily]) * self.degree * self.nodes / pairs
        if chances.max() > 1 + 1e-9:
            most = np.floor(10 * self.degree / chances.max() + 1e-9) / 10
            raise GnnvizError(
                f"With homophily {self.homophily:g}, blocks of this size allow a degree of at "
                f"most {most:g}. Lower the degree, or add nodes."
            )
        within, between = chances.clip(0, 1)
        table = np.where(np.eye(self.blocks), within, between)
        return nx.stochastic_block_model(sizes.tolist(), table.tolist(), seed=seed)

    def classes(self, graph: Graph) -> _Classes:
        return _runs(self.nodes, self.blocks), _numbered("Block", self.blocks)

    def features(self, targets: np.ndarray, seed: int) -> np.ndarray:
        # A stream of its own: the split draws from the plain seed.
        noise = np.random.default_rng([seed, 1]).normal(size=(self.nodes, self.blocks))
        return (np.eye(self.blocks)[targets] + self.noise * noise).astype(np.float32)


GENERATORS: dict[str, type[Generator]] = {
    kind.title: kind
    for kind in (
        *(BlockModel, Path, Ring, Star, Grid, Tree, Barbell, Bipartite),
        *(ErdosRenyi, BarabasiAlbert, SmallWorld),
    )
}


def _check_size(nodes: int = 0, edges: float = 0) -> None:
    for count, most, noun in ((nodes, MOST_NODES, "nodes"), (round(edges), MOST_EDGES, "edges")):
        if count > most:
            raise GnnvizError(
                f"That would make {count:,} {noun}, past the limit of {most:,}. "
                "Choose smaller values."
            )


def _runs(count: int, parts: int) -> np.ndarray:
    """Which of `parts` nearly equal runs each of `count` items is in."""
    return np.arange(count) * parts // count


def _numbered(noun: str, count: int) -> tuple[str, ...]:
    return tuple(f"{noun} {number + 1}" for number in range(count))


def _circle(count: int) -> np.ndarray:
    """Clockwise from the left."""
    angles = 2 * np.pi * np.arange(count) / count
    return np.column_stack([-np.cos(angles), np.sin(angles)])
