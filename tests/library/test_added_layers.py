import numpy as np
import pytest
from torch_geometric.nn import GCN

import gnnviz
from gnnviz.errors import GnnvizError


def added(result, **options):
    return result.show("depth", tab="added-layers", **options).data


def test_each_dot_is_the_run_that_its_settings_give():
    data = added(gnnviz.train("karate", "gcn", epochs=3, seed=4), remedy="residual", layers=5)
    for name, residual in (("GCN", "off"), ("GCN with residuals", "on")):
        params = {"layers": 5, "residual": residual}
        alone = gnnviz.train("karate", "gcn", epochs=3, seed=5, params=params)
        assert data[f"{name}/test"][0][1] == alone.test["accuracy"]
        assert data[f"{name}/rank"][0][1] == alone.depth()["rank"][-2]


def test_a_network_that_learns_nothing_has_failed_and_is_not_smooth():
    result = gnnviz.train("karate", "gcn", epochs=30)
    assert added(result, layers=[2], seeds=1)["GCN/outcomes"] == [["healthy"]]
    stuck = gnnviz.train("chains", "mlp", epochs=1)
    assert stuck.depth()["verdict"] == "healthy"
    assert added(stuck, layers=[2], seeds=1)["MLP (no graph)/outcomes"] == [["failed"]]


@pytest.mark.parametrize(
    ("data", "model", "more"),
    [("toy-bond-count", "gin", {}), ("bridges", "gcn", {}), ("karate", "gcn", {"task": "links"})],
)
def test_it_scores_every_kind_of_task(data, model, more):
    found = added(gnnviz.train(data, model, epochs=1, **more), layers=[1, 3], seeds=1)
    assert np.isfinite(found[f"{model.upper()}/test"]).all()


def test_what_cannot_be_done_is_refused():
    own = gnnviz.train("karate", lambda inputs, outputs: GCN(inputs, 8, 2, outputs), epochs=1)
    with pytest.raises(GnnvizError, match="cannot add layers"):
        added(own)
    with pytest.raises(GnnvizError, match="from 1 to 16"):
        added(gnnviz.train("karate", "gin", epochs=1), layers=[32])
