import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gnnviz import datasets
from gnnviz.datasets.built_in.scarselli import connected_graph, copies
from gnnviz.errors import GnnvizError


@given(st.integers(0, 10_000), st.integers(2, 4))
def test_the_search_finds_what_networkx_finds(seed, size):
    random = np.random.default_rng(seed)
    network, pattern = connected_graph(8, random), connected_graph(size, random)
    labels, wanted = random.integers(2, size=8), random.integers(2, size=size)
    for graph, values in ((network, labels), (pattern, wanted)):
        nx.set_node_attributes(graph, dict(enumerate(values)), "label")
    matcher = nx.isomorphism.GraphMatcher(network, pattern, node_match=dict.__eq__)
    expected = {node for match in matcher.subgraph_monomorphisms_iter() for node in match}
    assert copies(network, labels, pattern, wanted) == expected


def test_every_graph_holds_the_pattern_and_lies_in_one_part():
    task = datasets.load("subgraph-matching")
    graph = task.graph
    found = np.bincount(graph.graph_of, task.targets)
    assert (len(found), found.min()) == (600, 5)
    assert found.max() > 5  # copies by accident count too
    assert nx.number_connected_components(nx.Graph(graph.pairs.tolist())) == 600
    parts = [set(graph.graph_of[part]) for part in task.split.parts().values()]
    assert [len(part) for part in parts] == [200] * 3
    assert len(set.union(*parts)) == 600


def test_web_ranking_doubles_networkx_page_rank_on_one_topic():
    task = datasets.load("web-ranking")
    graph = task.graph
    rank = nx.pagerank(nx.DiGraph(zip(graph.senders, graph.receivers, strict=True)), tol=1e-13)
    factor = np.where(graph.features[:, 0] == graph.features[:, 1], 500, 1000)
    np.testing.assert_allclose(task.values, [rank[n] for n in range(500)] * factor, rtol=1e-6)
    assert [len(part) for part in task.split.parts().values()] == [50, 50, 400]


def test_mutagenesis_tests_each_molecule_once(load_task):
    task = load_task("mutagenesis")
    assert (task.graph.node_count, len(task.graph.pairs), task.targets.sum()) == (5894, 6309, 138)
    splits = [task.fold(number).split for number in range(1, 11)]
    for split in splits:
        assert [len(part) for part in split.parts().values()] == [161, 46, 23]
        assert len(np.unique(np.concatenate(list(split.parts().values())))) == 230
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(230))
    with pytest.raises(GnnvizError, match="folds 1 to 10"):
        task.fold(11)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("subgraph-matching-10-5", (6000, 7318, 3030, 2)),
        ("subgraph-matching-15-7", (9000, 13660, 4211, 2)),
        ("subgraph-matching-30-15", (18000, 50303, 9002, 2)),
        ("clique", (6000, 10897, 3032, 1)),
        ("clique-15-7", (9000, 22636, 4200, 1)),
    ],
)
def test_siena_files_have_their_counts(load_task, name, counts):
    task = load_task(name)
    graph = task.graph
    assert (graph.node_count, len(graph.pairs), task.targets.sum(), graph.feature_count) == counts
    assert graph.graph_count == 600
