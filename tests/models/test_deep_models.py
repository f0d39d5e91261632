"""Residual connections, and what the twins of GCNII and the graph transformer do not cover."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from gnnviz.errors import GnnvizError
from gnnviz.graphs.operators import renormalised_adjacency
from gnnviz.models import MODELS
from gnnviz.models.graph_transformer import MOST_NODES, GraphTransformer
from tests.models.building import built
from tests.strategies import graph_of

RING = graph_of(6, [(n, (n + 1) % 6) for n in range(6)] + [(0, 2)])


def test_a_residual_gcn_equals_its_dense_formula():
    model = built("gcn", RING, layers=5, residual="on")
    a_hat = torch.tensor(renormalised_adjacency(RING).toarray())
    first, *inner, last = (layer.theta[:, 0] for layer in model.layers)
    h = (a_hat @ torch.tensor(RING.features) @ first).relu()
    for weights in inner:
        h = h + (a_hat @ h @ weights).relu() / 3
    assert_close(model(RING).scores, a_hat @ h @ last)


@pytest.mark.parametrize("name", [n for n, spec in MODELS.items() if "residual" in spec.params()])
def test_every_model_with_the_setting_obeys_it(name):
    off, on = (built(name, RING, layers=4, residual=how)(RING).scores for how in ("off", "on"))
    assert not torch.allclose(off, on)


def test_the_headline_equation_has_the_residual_term():
    gcn, sage = (MODELS[name](layers=5, residual="on").formula for name in ("gcn", "graphsage"))
    assert gcn.startswith(r"H' = H + \frac{1}{3}\,\sigma")
    assert sage.endswith(r"h'_n \leftarrow h_n + \frac{1}{4}\,h'_n / \|h'_n\|")
    assert MODELS["gcn"](layers=2, residual="on").formula == MODELS["gcn"].equation


def test_gcnii_drops_its_share_and_keeps_the_mean():
    loose = replace(graph_of(4000, []), features=np.ones((4000, 3)))
    model = built("gcnii", loose, layers=1, alpha=0, strength=0, dropout=0.6)
    model.embed.weight.data.zero_()
    model.embed.bias.data.fill_(1)
    (h,) = model(loose, torch.Generator().manual_seed(0)).hidden.values()
    assert (h == 0).double().mean().item() == pytest.approx(0.6, abs=0.01)
    assert h.mean().item() == pytest.approx(1, abs=0.02)


def test_the_transformers_limit_is_on_one_graph():
    large = graph_of(MOST_NODES + 1, [])
    with pytest.raises(GnnvizError, match=r"up to 3,000 nodes.*GAT or GCNII"):
        GraphTransformer().groundwork(large)
    GraphTransformer().groundwork(replace(large, graph_of=np.arange(MOST_NODES + 1) // 100))
