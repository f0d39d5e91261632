import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import manifold
from sklearn.metrics import silhouette_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from gnnviz.embedding.quality import nearest, separation, trustworthiness


@given(st.integers(11, 60), st.integers(1, 5), st.sampled_from([np.asarray, sparse.csr_array]))
def test_it_equals_scikit_learn(nodes, neighbours, stored):
    values = np.random.default_rng(nodes).normal(size=(nodes, 6))
    expected = manifold.trustworthiness(values, values[:, :2], n_neighbors=neighbours)
    assert trustworthiness(stored(values), values[:, :2], neighbours) == pytest.approx(expected)


def test_a_sample_is_near_the_whole():
    values = np.random.default_rng(0).normal(size=(2200, 4))
    expected = manifold.trustworthiness(values, values[:, :2])
    assert trustworthiness(values, values[:, :2]) == pytest.approx(expected, abs=0.005)


def test_equal_rows_may_be_drawn_in_any_order():
    values = np.repeat(np.eye(2), 20, axis=0)
    points = 100 * values + np.random.default_rng(0).normal(size=(40, 2))
    assert trustworthiness(values, points) == 1


def test_it_is_undefined_for_two_nodes_or_a_collapsed_layer():
    assert trustworthiness(np.eye(2), np.eye(2)) is None
    assert trustworthiness(np.ones((9, 3)), np.zeros((9, 2))) is None


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_array])
def test_separation_and_neighbours_match_scikit_learn(kind):
    random = np.random.default_rng(0)
    classes = np.append(random.integers(-1, 3, 120), 3)
    values = random.normal(size=(121, 4)) + classes[:, None]
    known, found = classes >= 0, separation(kind(values), classes)
    assert found.silhouette == pytest.approx(silhouette_score(values[known], classes[known]))
    voters = KNeighborsClassifier(5).fit(values[known], classes[known])
    assert found.accuracy == pytest.approx(np.mean(voters.predict(None) == classes[known]))
    expected = NearestNeighbors().fit(values).kneighbors(n_neighbors=8)[1][7]
    assert nearest(kind(values), np.array([0, 7]), 8)[1].tolist() == expected.tolist()
    assert separation(kind(values), np.zeros(121, int)) is None
