"""A result's arrays, against dense formulas on its own weights."""

import numpy as np
import pytest
import torch

import gnnviz
from gnnviz import GnnvizError, datasets


@pytest.fixture(scope="module")
def result():
    return gnnviz.train("karate", "gcn", epochs=12, params={"layers": 3})


def dense_layers(weights, x=None):
    graph = datasets.load("karate").graph
    looped = graph.adjacency.toarray() + np.eye(34)
    a_hat = torch.tensor(looped / np.sqrt(np.outer(looped.sum(0), looped.sum(0))))
    h, found = torch.tensor(graph.features.toarray()).double() if x is None else x, []
    for depth in range(3):
        h = a_hat @ h @ weights[f"layers.{depth}.theta"][:, 0].double()
        found.append(h := h.relu() if depth < 2 else h)
    return found


@pytest.mark.parametrize("epoch", [None, 0, np.int64(5)])
def test_activations_and_logits_are_those_of_the_epochs_weights(result, epoch):
    *hidden, logits = dense_layers(result.state_dict(epoch))
    assert list(result.activations(epoch)) == ["Hidden layer 1", "Hidden layer 2"]
    for found, expected in zip(result.activations(epoch).values(), hidden, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-6)
    np.testing.assert_allclose(result.logits(epoch), logits, atol=1e-6)
    train = datasets.load("karate").split.train
    targets = torch.tensor(datasets.load("karate").targets[train])
    loss = torch.nn.functional.cross_entropy(logits[train], targets).item()
    shown = result.to_dict()["best_epoch"] if epoch is None else epoch
    assert loss == pytest.approx(result.history[shown]["train"]["loss"], rel=1e-5)


def test_influence_is_the_length_of_the_dense_gradient(result):
    x = torch.eye(34, dtype=torch.float64, requires_grad=True)
    first, second = dense_layers(result.state_dict(3), x)[-1][16].topk(2).values
    (gradient,) = torch.autograd.grad(first - second, x)
    for node in (16, "17", np.int64(16), torch.tensor(16)):
        np.testing.assert_allclose(result.influence(node, 3), gradient.norm(dim=1), atol=1e-6)


def test_what_is_handed_out_can_be_changed_without_harm(result):
    before = result.logits().copy()
    for values in (*result.state_dict().values(), result.logits(), *result.activations().values()):
        values *= 0
    for values in result.show("training").data.values():
        values *= 0
    assert np.array_equal(result.logits(), before)
    assert datasets.load("karate").targets.any()


def test_a_collection_has_a_row_for_each_graph_and_influence_stays_within_one():
    result, task = gnnviz.train("toy-molecules", "gin", epochs=1), datasets.load("toy-molecules")
    assert {len(rows) for rows in result.activations().values()} == {200}
    assert list(result.activations())[-1] == "Graph vector"
    assert (result.logits().argmax(axis=1) == result.predictions).all()
    node = int(task.graph.first_nodes[7]) + 2
    sizes = result.influence(node)
    assert set(task.graph.graph_of[sizes > 0]) == {7}
    for options in ({"node": node}, {"item": 7, "node": 2}):
        drawn = result.show("influence", **options).data["Prediction"]
        assert np.array_equal(drawn, sizes[task.graph.graph_of == 7])


def test_where_edges_are_predicted_the_rows_are_edges():
    result, graph = gnnviz.train("bridges", "gcn", epochs=1), datasets.load("bridges").graph
    assert len(result.activations()["Hidden layer 1"]) == len(result.logits()) == len(graph.listed)
    assert np.array_equal(result.influence("0 – 1"), result.influence(graph.node_count))
    with pytest.raises(GnnvizError, match="Name one, such as '0 – 1'"):
        result.influence(0)


def test_an_epoch_without_weights_is_not_passed_off_as_another():
    result = gnnviz.train("karate", "mlp", epochs=300, keep="last")
    with pytest.raises(GnnvizError, match="nearest epochs that were are 6 and 8"):
        result.logits(7)
    for epoch in (301, -1, 1.5, "last"):
        with pytest.raises(GnnvizError, match="whole number from 0 to 300"):
            result.show("training", epoch)


def test_a_run_file_gives_the_same_figures(result, tmp_path):
    result.save(tmp_path / "run.gnnviz")
    opened = gnnviz.open_run(tmp_path / "run.gnnviz")
    assert opened.views == result.views
    np.testing.assert_equal(opened.show("filters").data, result.show("filters").data)
