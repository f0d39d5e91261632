"""Two of the experiments of Scarselli et al. (2009), on graphs that we generate."""

from dataclasses import replace

import networkx as nx
import numpy as np
from scipy import sparse

from gnnviz.datasets.task import Dataset, Progress, Split, Task, bands
from gnnviz.graphs.graph import Graph

MATCHING_CLASSES = ("Outside the pattern", "In the pattern")
# Labels are few and exact, and examples many: nothing is gained by holding the network back.
UNREGULARISED = {"model.dropout": 0, "weight_decay": 0, "epochs": 400, "patience": 150}

_LINK_CHANCE = 0.2


def connected_graph(size: int, random: np.random.Generator) -> nx.Graph:
    """Each pair is linked by chance, and then random pairs until the graph is in one piece."""
    network = nx.from_numpy_array(np.triu(random.random((size, size)) < _LINK_CHANCE, 1))
    while not nx.is_connected(network):
        network.add_edge(*random.choice(size, 2, replace=False).tolist())
    return network


def copies(
    network: nx.Graph, labels: np.ndarray, pattern: nx.Graph, wanted: np.ndarray
) -> set[int]:
    """The nodes of every copy of the pattern with the same labels. Further edges do no harm."""
    found: list[tuple[int, ...]] = [()]
    for place, label in enumerate(wanted):
        earlier = [other for other in pattern[place] if other < place]
        found = [
            (*start, node)
            for start in found
            for node in np.flatnonzero(labels == label).tolist()
            if node not in start and all(network.has_edge(node, start[o]) for o in earlier)
        ]
    return {node for copy in found for node in copy}


def subgraph_matching() -> Task:
    size, pattern_size, graphs, random = 10, 5, 600, np.random.default_rng(0)
    pattern, wanted = connected_graph(pattern_size, random), random.integers(11, size=pattern_size)
    labels = random.integers(11, size=(graphs, size))
    targets, pairs = np.zeros((graphs, size), dtype=int), []
    for index in range(graphs):
        network, hosts = connected_graph(size, random), random.permutation(size)[:pattern_size]
        labels[index, hosts] = wanted
        network.add_edges_from(hosts[np.array(pattern.edges)].tolist())
        targets[index, list(copies(network, labels[index], pattern, wanted))] = 1
        pairs.append(np.array(network.edges) + index * size)
    noisy = labels.reshape(-1, 1) + random.normal(0, 0.25, (labels.size, 1))
    split = Split(*np.split(np.arange(labels.size), 3))
    graph = Graph.from_edges(
        labels.size, np.concatenate(pairs), features=standardised(noisy, split.train)
    )
    graph = replace(graph, graph_of=np.repeat(np.arange(graphs), size))
    return Task(graph, targets.ravel(), MATCHING_CLASSES, split)


def standardised(features: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each column with mean 0 and variance 1 over the `known` nodes."""
    spread = features[known].std(axis=0)
    centred = features - features[known].mean(axis=0)
    return (centred / np.where(spread > 0, spread, 1)).astype(np.float32)


def page_rank(graph: Graph) -> np.ndarray:
    """p_n = 0.15 + 0.85 Σ p_u / outdeg(u), scaled to a mean of 1."""
    out_degrees = np.bincount(graph.senders, minlength=graph.node_count)
    passing = graph.adjacency @ sparse.diags_array(0.85 / np.maximum(out_degrees, 1))
    rank = np.ones(graph.node_count)
    for _ in range(200):
        rank = 0.15 + passing @ rank
    return rank / rank.mean()


def _web_ranking(_: Progress | None) -> Task:
    random, pages = np.random.default_rng(0), 500
    links = (random.random((pages, pages)) < 0.02) & ~np.eye(pages, dtype=bool)
    topics = random.integers(2, size=(pages, 2))
    graph = Graph.from_edges(
        pages, np.argwhere(links), directed=True, features=(2 * topics - 1).astype(np.float32)
    )
    values = page_rank(graph) * (1 + (topics[:, 0] ^ topics[:, 1]))
    split = Split(*np.split(np.arange(pages), [50, 100]))
    return Task(graph, *bands(values), split, values=values)


DATASETS = (
    Dataset(
        "subgraph-matching",
        "Subgraph matching",
        "600 graphs of 10 nodes, each hiding the same 5-node pattern. Find the pattern's nodes.",
        "Generated after Scarselli et al. (2009)",
        lambda _: subgraph_matching(),
        recipe=UNREGULARISED | {"learning_rate": 0.02},
    ),
    Dataset(
        "web-ranking",
        "Web ranking",
        "500 linked pages, with two topics as features. From 50 examples, learn a PageRank that "
        "is doubled for pages on exactly one topic.",
        "Generated after Scarselli et al. (2009)",
        _web_ranking,
        recipe=UNREGULARISED,
    ),
)
