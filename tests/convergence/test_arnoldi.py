import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse

from gnnviz.convergence.arnoldi import LARGE_SIZE, leading_eigenvalues


def leading(matrix, count=6, seed=0):
    return leading_eigenvalues(lambda v: matrix @ v, matrix.shape[0], count, seed)


@given(st.integers(1, 260), st.integers(0, 1000), st.sampled_from([1e-200, 1, 1e200]))
def test_radius_of_a_random_matrix(size, seed, scale):
    matrix = np.random.default_rng(seed).normal(size=(size, size))
    radius = abs(np.linalg.eigvals(matrix)).max()
    assert abs(leading(scale * matrix, seed=seed)[0]) / scale == pytest.approx(radius, rel=0.01)


def test_leading_values_of_a_large_non_normal_matrix_with_a_complex_pair():
    rest = sparse.diags_array([np.linspace(-0.5, 0.5, 2000), np.full(1999, 0.1)], offsets=[0, 1])
    block = linalg.block_diag([[0.6, -90], [0.009, 0.6]], [[-0.95, 30], [0, 0.8]])
    values = leading(sparse.block_diag([block, rest], format="csr"), count=4)
    assert values == pytest.approx([0.6 + 0.9j, 0.6 - 0.9j, -0.95, 0.8], rel=0.01)


@pytest.mark.parametrize("size", [1, 2, 50, 3000])
@pytest.mark.parametrize("factor", [0, 0.5, -1])
def test_multiples_of_the_identity(size, factor):
    assert leading(factor * sparse.eye_array(size))[0] == pytest.approx(factor)


@pytest.mark.parametrize(("depth", "copies"), [(5, 1), (2, 900), (12, 200), (60, 40), (300, 3)])
def test_nilpotent_operators_have_radius_zero(depth, copies):
    chains = sparse.kron(sparse.eye_array(copies), sparse.eye_array(depth, k=1), format="csr")
    assert abs(leading(chains)[0]) == 0


@pytest.mark.parametrize("size", [150, 5000])
def test_a_ring_with_every_eigenvalue_on_one_circle_takes_bounded_work(size):
    calls = []

    def shift(vector):
        calls.append(1)
        return 0.9 * np.roll(vector, 1)

    assert abs(leading_eigenvalues(shift, size, 6, 0)[0]) == pytest.approx(0.9, rel=0.01)
    assert len(calls) < 1500


@pytest.mark.parametrize("size", [3, 300])
def test_a_product_that_is_not_finite_gives_nan(size):
    assert np.isnan(leading_eigenvalues(lambda v: v * np.nan, size, 3, 0)).all()


def test_a_product_may_work_in_place():
    scales = np.append(np.linspace(0, 0.5, 299), 2)
    values = leading_eigenvalues(lambda v: np.multiply(v, scales, out=v), 300, 1, 0)
    assert values == pytest.approx([2])


@pytest.mark.parametrize(("first", "restarts"), [(0.9, 1), (0.85, 2)])
def test_a_large_operator_gets_no_product_after_its_radius_is_found(first, restarts):
    diagonal, products = np.linspace(-0.8, 0.8, LARGE_SIZE + 7), []
    diagonal[-1] = first

    def product(vector):
        products.append(1)
        return diagonal * vector

    assert leading_eigenvalues(product, len(diagonal))[0] == pytest.approx(first, rel=1e-3)
    # The basis has 20 vectors, and a restart frees 10.
    assert 10 + 10 * restarts < len(products) < 20 + 10 * restarts
