"""What the linear GNN does differently on a large graph."""

import numpy as np
import pytest
import torch

from gnnviz.models.parts.block_products import ByBundle, ByColumn
from gnnviz.models.parts.quick_tanh import LARGE, quick_tanh


@pytest.mark.parametrize("way", [ByColumn, ByBundle])
@pytest.mark.parametrize(("edges", "size"), [(0, 2), (1, 1), (20, 3), (200, 4)])
def test_block_products_match_a_loop_over_edges(way, edges, size):
    random = np.random.default_rng(edges)
    own, others = random.integers(30, size=(2, edges))
    blocks, state = random.normal(size=(edges, size, size)), random.normal(size=(31, size))
    expected = np.zeros_like(state)
    for node, other, block in zip(own, others, blocks, strict=True):
        expected[node] += block.T @ state[other]
    product = way(own, others, 31, size).of(torch.from_numpy(blocks).flatten(1))
    np.testing.assert_allclose(product(state), expected, atol=1e-12)


def test_the_quick_tanh_has_torchs_values_and_derivatives_and_never_passes_one():
    a = torch.linspace(-12, 12, LARGE, requires_grad=True)
    found = []
    for tanh in (quick_tanh, torch.tanh):
        (slope,) = torch.autograd.grad(tanh(a).sum(), a, create_graph=True)
        found.append([tanh(a), slope, *torch.autograd.grad(slope.sum(), a)])
    torch.testing.assert_close(*found, atol=1e-6, rtol=0)
    assert quick_tanh(a).abs().max() == 1
