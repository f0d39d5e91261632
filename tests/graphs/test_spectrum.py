import pickle
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gnnviz.errors import GnnvizError
from gnnviz.graphs import disk_cache, eigensolvers, subspace
from gnnviz.graphs import spectrum as spectra
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.operators import COMBINATORIAL, NORMALISED, RENORMALISED
from gnnviz.graphs.spectrum import eigenbasis, spectrum
from tests.strategies import ODD_GRAPHS, graphs

LAPLACIANS = [NORMALISED, RENORMALISED, COMBINATORIAL]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GNNVIZ_CACHE", str(tmp_path))
    return tmp_path


def converted(network):
    return Graph.from_edges(len(network), list(nx.convert_node_labels_to_integers(network).edges()))


def dense(graph, laplacian):
    weights = graph.adjacency.toarray()
    weights = np.maximum(weights, weights.T)
    np.fill_diagonal(weights, laplacian is RENORMALISED)
    degrees = weights.sum(axis=1)
    if laplacian is COMBINATORIAL:
        return np.diag(degrees) - weights
    roots = np.sqrt(np.where(degrees > 0, degrees, 1))
    return np.eye(len(weights)) - weights / np.outer(roots, roots)


def assert_matches_dense(graph, laplacian):
    matrix = dense(graph, laplacian)
    expected = np.linalg.eigvalsh(matrix)
    found, basis = spectrum(graph, laplacian), eigenbasis(graph, laplacian)
    assert found.eigenvalues is not None and basis.complete
    assert expected[-1] <= found.top + 1e-9
    assert found.density.sum() == pytest.approx(1)
    np.testing.assert_allclose(found.eigenvalues, expected, atol=1e-9)
    np.testing.assert_allclose(basis.vectors * basis.values @ basis.vectors.T, matrix, atol=1e-9)
    np.testing.assert_allclose(basis.vectors.T @ basis.vectors, np.eye(len(matrix)), atol=1e-9)
    assert (basis.vectors.max(axis=0) >= -basis.vectors.min(axis=0) - 1e-6).all()


@given(graphs(), st.sampled_from(LAPLACIANS))
def test_random_graphs_match_the_dense_formulas(graph, laplacian):
    assert_matches_dense(graph, laplacian)


@pytest.mark.parametrize("laplacian", LAPLACIANS, ids=lambda laplacian: laplacian.symbol)
@pytest.mark.parametrize("graph", ODD_GRAPHS.values(), ids=ODD_GRAPHS)
def test_odd_graphs_match_the_dense_formulas(graph, laplacian):
    assert_matches_dense(graph, laplacian)


@pytest.mark.parametrize("laplacian", LAPLACIANS)
def test_a_laplacian_is_the_same_key_in_another_process(laplacian):
    assert pickle.loads(pickle.dumps(laplacian)) in {laplacian}


def test_the_combinatorial_bound_is_tight_on_a_star():
    assert COMBINATORIAL.top(converted(nx.star_graph(9))) == 10


def test_known_figures(load_task):
    assert spectrum(load_task("example18").graph).eigenvalues[-1] == pytest.approx(1.83236, 1e-5)
    cora = spectrum(load_task("cora").graph).eigenvalues
    assert [(np.abs(cora - value) < 1e-8).sum() for value in (0, 1, 2)] == [78, 300, 62]


def test_a_repeated_eigenvalue_on_a_bin_edge_stays_in_one_bin():
    density = spectrum(converted(nx.star_graph(19))).density
    np.testing.assert_allclose(density[[0, 40, 79]], [0.05, 0.9, 0.05])


def test_direction_is_noted_and_negative_weights_are_named():
    assert "both directions" in spectrum(ODD_GRAPHS["directed"]).note
    with pytest.raises(GnnvizError, match="negative weight -2"):
        spectrum(Graph.from_edges(2, [(0, 1)], weights=[-2]), COMBINATORIAL)


def test_many_small_components_are_exact_beyond_the_limit():
    found = spectrum(Graph.from_edges(20_000, np.arange(20_000)))
    np.testing.assert_allclose(found.eigenvalues, np.repeat([0, 2], 10_000), atol=1e-12)


@pytest.mark.parametrize("laplacian", LAPLACIANS)
def test_the_estimated_density_is_near_the_exact_one(monkeypatch, laplacian):
    graph = converted(nx.barabasi_albert_graph(700, 4, seed=0))
    monkeypatch.setattr(spectra, "EXACT_LIMIT", 100)
    found = spectrum(graph, laplacian)
    assert found.eigenvalues is None and "estimate" in found.note
    counts = np.histogram(np.linalg.eigvalsh(dense(graph, laplacian)), 80, (-1e-9, found.top))[0]
    assert np.abs(found.density.cumsum() - counts.cumsum() / 700).max() < 0.02


LARGE = {
    "ring": nx.cycle_graph(600),
    "tree with repeated eigenvalues": nx.balanced_tree(5, 4),
    "hypercube with repeated eigenvalues": nx.hypercube_graph(10),
    "hubs and small components": nx.disjoint_union_all(
        [nx.barabasi_albert_graph(600, 4, seed=0), *map(nx.path_graph, [1, 2, 2, 30])]
    ),
}


@pytest.mark.parametrize("laplacian", [NORMALISED, COMBINATORIAL])
@pytest.mark.parametrize("network", LARGE.values(), ids=LARGE)
def test_a_partial_basis_has_the_lowest_eigenpairs(monkeypatch, network, laplacian):
    graph = converted(network)
    monkeypatch.setattr(spectra, "EXACT_LIMIT", 100)
    basis = eigenbasis(graph, laplacian, count=14)
    matrix = dense(graph, laplacian)
    assert not basis.complete
    np.testing.assert_allclose(basis.values, np.linalg.eigvalsh(matrix)[:14], atol=1e-8)
    np.testing.assert_allclose(matrix @ basis.vectors, basis.vectors * basis.values, atol=1e-4)
    np.testing.assert_allclose(basis.vectors.T @ basis.vectors, np.eye(14), atol=1e-9)


def test_a_solver_that_runs_out_of_rounds_says_so(monkeypatch):
    monkeypatch.setattr(spectra, "EXACT_LIMIT", 100)
    monkeypatch.setattr(subspace, "_ROUNDS", 1)
    with pytest.raises(GnnvizError, match="too close together"):
        eigenbasis(converted(LARGE["ring"]))


@pytest.mark.parametrize("count", [0, 5000])
def test_too_many_eigenvectors_are_refused(count):
    with pytest.raises(GnnvizError, match="allows 1 to 2,450"):
        eigenbasis(Graph.from_edges(5000, []), count=count)


class TestDiskCache:
    @pytest.fixture
    def graph(self, monkeypatch):
        monkeypatch.setattr(disk_cache, "WORTH_KEEPING", 0)
        return converted(nx.karate_club_graph())

    def test_an_equal_graph_is_not_solved_again(self, graph, monkeypatch):
        first = eigenbasis(graph)
        assert eigenbasis(graph, NORMALISED, 3) is first
        monkeypatch.delattr(eigensolvers, "lowest_pairs")
        np.testing.assert_array_equal(eigenbasis(replace(graph)).vectors, first.vectors)

    def test_other_operators_and_weights_have_their_own_entries(self, graph):
        for laplacian in LAPLACIANS:
            assert_matches_dense(graph, laplacian)
        assert_matches_dense(replace(graph, weights=2 * graph.weights), COMBINATORIAL)

    @pytest.mark.parametrize(
        "damage",
        [lambda _: b"", lambda data: data[:900], lambda data: data[:900] + b"oops" + data[904:]],
    )
    def test_a_damaged_file_is_replaced(self, graph, cache, damage):
        first = eigenbasis(graph)
        (path,) = cache.rglob("*.npz")
        damaged = damage(path.read_bytes())
        path.write_bytes(damaged)
        np.testing.assert_array_equal(eigenbasis(replace(graph)).vectors, first.vectors)
        assert path.read_bytes() != damaged

    def test_an_unwritable_folder_is_no_error(self, graph, cache, monkeypatch):
        (cache / "file").touch()
        monkeypatch.setenv("GNNVIZ_CACHE", str(cache / "file"))
        assert_matches_dense(graph, NORMALISED)

    def test_its_size_is_bounded(self, graph, cache, monkeypatch):
        monkeypatch.setattr(disk_cache, "SIZE_LIMIT", 25_000)
        for laplacian in LAPLACIANS:
            eigenbasis(graph, laplacian)
        assert len(list(cache.rglob("*.npz"))) == 2

    def test_quick_results_are_not_kept(self, cache, monkeypatch):
        monkeypatch.setattr(disk_cache, "WORTH_KEEPING", 60)
        eigenbasis(Graph.from_edges(2, [(0, 1)]))
        assert not list(cache.iterdir())
