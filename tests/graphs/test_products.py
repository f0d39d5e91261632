import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from gnnviz.graphs.neighbours import Groups
from gnnviz.graphs.products import Operator, Template
from gnnviz.models.parts.layers import dropout


@given(st.integers(1, 6), st.integers(1, 6), st.sampled_from([0, 0.4, 1]), st.integers(0, 1000))
def test_product_and_gradient_equal_the_dense_ones(rows, columns, density, seed):
    random = np.random.default_rng(seed)
    matrix = sparse.random_array((rows, columns), density=density, rng=random)
    dense = torch.tensor(random.normal(size=(3, columns)).T, requires_grad=True)
    results = []
    for left in (Operator.of(matrix, torch.float64), torch.tensor(matrix.toarray())):
        product = left @ dense
        results.append([product, *torch.autograd.grad(product.sin().sum(), dense)])
    torch.testing.assert_close(*results)


@pytest.mark.parametrize("stored", [torch.tensor, lambda ones: Operator.of(ones, torch.float64)])
def test_dropout_keeps_the_mean_and_its_mask_reaches_the_gradient(stored):
    thinned = dropout(stored(np.ones((200, 50))), 0.2, torch.Generator().manual_seed(0))
    identity = torch.eye(50, dtype=torch.float64, requires_grad=True)
    entries = thinned @ identity
    assert entries.unique().tolist() == [0, 1.25]
    assert entries.mean().item() == pytest.approx(1, abs=0.02)
    (gradient,) = torch.autograd.grad(entries.sum(), identity)
    torch.testing.assert_close(gradient[:, 0], entries.sum(dim=0))


@given(st.integers(1, 5), st.integers(0, 12), st.integers(0, 1000))
def test_learned_entries_and_their_gradients_equal_the_dense_ones(size, count, seed):
    random = np.random.default_rng(seed)
    rows, columns = random.integers(size, size=(2, count))
    values = torch.tensor(random.normal(size=count), requires_grad=True)
    dense = torch.tensor(random.normal(size=(size, 3)), requires_grad=True)
    places = torch.from_numpy(rows), torch.from_numpy(columns)
    matrix = dense.new_zeros(size, size).index_put(places, values, accumulate=True)
    products = Template(rows, columns, size).times(values, dense), matrix @ dense
    torch.testing.assert_close(
        *([p, *torch.autograd.grad(p.sin().sum(), (values, dense))] for p in products)
    )


@given(st.lists(st.integers(0, 3), min_size=1, max_size=8))
def test_groups_agree_with_finite_differences(owners):
    groups, noise = Groups(np.array(owners), 5), torch.Generator().manual_seed(0)
    values = torch.randn(len(owners), 2, dtype=torch.float64, generator=noise).requires_grad_()
    membership = torch.eye(5, dtype=torch.float64)[owners].T
    torch.testing.assert_close(groups.sum(values), membership @ values)
    assert torch.autograd.gradcheck(lambda v: groups.spread(groups.mean(v)), values)
    assert torch.autograd.gradcheck(groups.softmax, values)
