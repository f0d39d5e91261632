import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import gnnviz
from gnnviz.analysis.what_if import what_if
from gnnviz.datasets.edits import Edits
from gnnviz.datasets.node_features import KINDS, made_features
from gnnviz.errors import GnnvizError
from gnnviz.graphs import positional
from gnnviz.graphs.graph import Graph


def graph_of(drawn):
    return Graph.from_edges(len(drawn), list(drawn.edges))


def dense_chances(drawn):
    joined = nx.to_numpy_array(drawn, weight=None)
    step = joined / np.maximum(joined.sum(axis=1, keepdims=True), 1)
    return np.column_stack([np.linalg.matrix_power(step, k).diagonal() for k in range(2, 9)])


@pytest.mark.parametrize("seed", range(4))
def test_return_chances_are_the_diagonals_of_the_walk(seed, monkeypatch):
    monkeypatch.setattr(positional, "_WORK_AT_ONCE", 200)
    drawn = nx.gnm_random_graph(30, 15 * seed, seed)
    assert np.allclose(positional.return_chances(graph_of(drawn)), dense_chances(drawn), atol=1e-6)


def test_a_star_too_large_to_square_is_sampled_without_bias():
    leaves = 18_000
    chances = positional.return_chances(graph_of(nx.star_graph(leaves)))
    assert chances[0].tolist() == [1, 0, 1, 0, 1, 0, 1]
    assert len(np.unique(chances[1:, 0])) > 1
    assert chances[1:, ::2].mean() == pytest.approx(1 / leaves, rel=0.15)


def test_the_limit_on_eigenvectors_is_for_each_component(monkeypatch):
    monkeypatch.setattr(positional, "MOST_CONNECTED", 11)
    positional.laplacian_coordinates(graph_of(nx.disjoint_union_all([nx.path_graph(11)] * 2)))
    with pytest.raises(GnnvizError, match=r"at most 11 nodes .* has 12"):
        positional.laplacian_coordinates(graph_of(nx.path_graph(12)))


def test_each_component_has_its_own_eigenvectors():
    parts = nx.path_graph(12), nx.lollipop_graph(3, 2), nx.empty_graph(1)
    found = positional.laplacian_coordinates(graph_of(nx.disjoint_union_all(parts)))
    for part, rows in zip(parts, np.split(found, [12, 17]), strict=True):
        laplacian = nx.normalized_laplacian_matrix(part).toarray()
        values = np.linalg.eigvalsh(laplacian)[1:9]
        vectors = rows[:, : len(values)]
        assert np.allclose(laplacian @ vectors, vectors * values, atol=1e-5)
        assert np.allclose((vectors**2).mean(axis=0), 1)
        assert not rows[:, len(values) :].any()


@pytest.mark.parametrize("kind", KINDS[1:-1])
def test_a_run_keeps_its_features_through_a_file_and_an_edit(kind, tmp_path):
    result = gnnviz.train("example18", "gcn", node_features=kind, epochs=1, seed=3)
    result.save(tmp_path / "run.gnnviz")
    before = gnnviz.open_run(tmp_path / "run.gnnviz")._network(None)
    assert np.array_equal(before.logits, result._network(None).logits)
    for network in (before, what_if(before, Edits(((0, 16),))).after):
        made = made_features(network.graph, kind.removeprefix("given-and-"), 3)
        expected = np.hstack([np.eye(18), made]) if kind.startswith("given") else made
        assert np.array_equal(sparse.csr_array(network.graph.features).toarray(), expected)


def test_sentences_keep_their_words():
    with pytest.raises(GnnvizError, match="features are its words"):
        gnnviz.train("toy-sentiment", "gcn", node_features="constant")
