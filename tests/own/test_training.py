"""gnnviz trains a user's model as it trains its own."""

import numpy as np
import pytest
import torch
from torch import nn
from torch_geometric import nn as geometric

import gnnviz
from gnnviz import GnnvizError
from tests.own.zoo import Net, evaluated, karate


def test_a_seed_repeats_its_numbers_and_leaves_the_callers_generator_alone():
    data, before = karate(), torch.get_rng_state()
    first, again, other = (gnnviz.train(data, Net, epochs=6, seed=seed) for seed in (1, 1, 2))
    assert torch.equal(before, torch.get_rng_state())
    assert first.history == again.history != other.history
    assert first.history[6]["train"]["loss"] < first.history[0]["train"]["loss"]
    assert gnnviz.train(data, Net, epochs=3, seed=1).resume(6).history == first.history
    (model := Net()).load_state_dict(first.state_dict())
    expected = evaluated(model, lambda m: m(data.x, data.edge_index))
    np.testing.assert_allclose(first.logits(), expected, atol=1e-5)


def test_a_module_is_copied():
    model = Net(34, 2)
    weights = {name: w.clone() for name, w in model.state_dict().items()}
    result = gnnviz.train("karate", model, epochs=2)
    assert all(map(torch.equal, weights.values(), model.state_dict().values()))
    assert all(map(torch.equal, weights.values(), result.state_dict(0).values()))
    assert not torch.equal(weights["second.bias"], result.state_dict(2)["second.bias"])
    assert result.to_dict()["model"] == "net"


def test_a_lazy_one_from_a_function():
    def make(_, outputs):
        return geometric.GraphSAGE(-1, 8, 2, outputs)

    first, again = (gnnviz.train("karate", make, epochs=2).logits(2) for _ in range(2))
    assert (first == again).all()


class Summing(Net):
    def forward(self, x, edge_index, batch):
        return geometric.global_add_pool(super().forward(x, edge_index), batch)


@pytest.mark.parametrize(("data", "kind"), [("toy-bond-count", Summing), ("toy-molecules", Net)])
def test_every_view_on_graphs_and_edges(data, kind, tmp_path):
    result = gnnviz.train(data, kind, epochs=1, subset=12)
    for view in ("training", "equation", "picture"):
        assert result.show(view).data
    result.save(tmp_path / "run.gnnviz")
    opened = gnnviz.open_run(tmp_path / "run.gnnviz")
    np.testing.assert_allclose(opened.logits(), result.logits(), atol=1e-5)
    assert (opened.history, opened.test) == (result.history, result.test)


class InPlace(Net):
    def forward(self, x, edge_index):
        return super().forward(x, edge_index).tanh().mul_(2)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (Net(34, 5), "needs 2 outputs, and Net gives 5"),
        (Net(3, 2), r"Net failed in zoo\.py, line \d+"),
        (lambda features: None, r"\(34, 2\) failed: TypeError"),
        (lambda features, outputs: None, "must give a torch.nn.Module"),
        (nn.Identity, "no weights to train"),
        (InPlace, "backward pass of InPlace failed"),
    ],
)
def test_a_slip_is_told_in_words(model, words):
    with pytest.raises(GnnvizError, match=words):
        gnnviz.train("karate", model, epochs=1)
