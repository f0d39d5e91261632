import numpy as np
import pytest
from scipy import sparse
from sklearn.manifold import trustworthiness

from gnnviz.embedding import tsne as module
from gnnviz.embedding.forces import Gradient


def exact(points, affinities):
    gaps = points[:, None] - points
    similarity = 1 / (1 + (gaps**2).sum(axis=2)) - np.eye(len(points))
    pull = np.einsum("ij,ijk->ik", affinities.toarray() * similarity, gaps)
    return pull, np.einsum("ij,ijk->ik", similarity**2, gaps) / similarity.sum()


def test_the_forces_match_the_sums_over_all_pairs_as_a_picture_grows_and_shrinks():
    random = np.random.default_rng(0)
    half = sparse.triu(sparse.random_array((500, 500), density=0.02, rng=random), k=1)
    affinities = (half + half.T) / (2 * half.sum())
    gradient = Gradient(affinities)
    for spread, error in [(1e-4, 0.01), (1, 0.02), (5, 0.1), (0.1, 0.01)]:
        points = spread * random.normal(size=(500, 2))
        pull, push = exact(points, affinities)
        gradient.exaggeration = 0
        found_push = -gradient(points)[1]
        gradient.exaggeration = 3
        found_pull = (gradient(points)[1] + found_push) / 3
        assert np.linalg.norm(found_push - push) < error * np.linalg.norm(push)
        assert np.linalg.norm(found_pull - pull) < 1e-4 * np.linalg.norm(pull)


@pytest.mark.parametrize("noise", [1, 0])
def test_a_picture_from_the_grid_repeats_and_is_as_trustworthy_as_the_quadtrees(noise, monkeypatch):
    random = np.random.default_rng(0)
    values = 4 * np.eye(8)[np.arange(1000) % 8] + noise * random.normal(size=(1000, 8))
    points = module.tsne(values).points
    np.testing.assert_array_equal(points, module.tsne(values).points)
    monkeypatch.setattr(module, "_GRID_FROM", 1001)
    peer = module.tsne(values).points
    assert not np.array_equal(points, peer)
    assert trustworthiness(values, points) > trustworthiness(values, peer) - 0.005
