"""Measures against dense formulas, and verdicts on networks whose fault is known."""

import pickle
import re
from functools import cache

import networkx as nx
import numpy as np
import pytest
import torch
from torch_geometric.data import Data
from torch_geometric.nn import GCN

import gnnviz
from gnnviz import GnnvizError
from gnnviz.analysis import depth as analysis
from gnnviz.analysis.depth import depth, measure
from gnnviz.analysis.depth_verdict import MEASURES
from gnnviz.graphs.products import dense_features
from gnnviz.models.parts.spec import Encoding

WORDS = "healthy|over-smoothed|dead"


@cache
def trained(data, model, layers=None, epochs=0, hidden=None, **settings):
    params = {name: n for name, n in (("layers", layers), ("hidden", hidden)) if n}
    return gnnviz.train(data, model, params=params, epochs=epochs, **settings)


def smoothing(task):
    a = task.graph.adjacency.toarray() + np.eye(task.graph.node_count)
    return a / np.sqrt(np.outer(a.sum(axis=0), a.sum(axis=0)))


def standing_in(layers, read=dense_features, data="karate"):
    """A network whose `layers(x, Â)` are written here. The last is its output."""
    network = trained(data, "gcn")._network(0)
    a = torch.tensor(smoothing(network.task), dtype=torch.float32)

    def model(graph):
        *hidden, scores = layers(read(graph, torch.float32), a)
        return Encoding({f"h{k}": h for k, h in enumerate(hidden)}, scores[:, :2])

    network.model = model
    return network


def averaged(x, a, times=24, gain=1.0):
    found = [x]
    for _ in range(times):
        found.append(gain * a @ found[-1])
    return found[1:]


def test_rank_energy_dead_units_and_gradient_equal_their_dense_formulas():
    result = trained("karate", "gcn", 6, 5, hidden=8)
    found, task = result.depth(), result._run.task
    layers, a = [*result.activations().values(), result.logits()], smoothing(task)
    assert found["layers"] == [*result.activations(), "Output layer"]
    slope = np.zeros(layers[-1].shape)
    train = task.split.train
    slope[train] = (
        torch.tensor(layers[-1]).softmax(1).numpy()[train] - np.eye(2)[task.targets[train]]
    )
    slope /= len(train)
    for k, h in reversed(list(enumerate(layers))):
        shares = np.linalg.svd(h - h.mean(axis=0, dtype=float), compute_uv=False)
        shares = shares[shares > 0] / shares.sum()
        assert found["rank"][k] == pytest.approx(np.exp(-shares @ np.log(shares)), rel=1e-3)
        assert found["energy"][k] == pytest.approx(np.trace(h.T @ (h - a @ h)) / (h**2).sum(), 1e-4)
        assert found["dead"][k] == (h.max(axis=0) == h.min(axis=0)).mean()
        assert found["gradient"][k] == pytest.approx(np.linalg.norm(slope), rel=1e-4)
        slope = slope * (h > 0) if k < 5 else slope
        slope = a @ slope @ result.state_dict()[f"layers.{k}.theta"][:, 0].numpy().T
    assert found["dead"].any()


def test_reach_and_own_share_of_plain_averaging_are_those_of_the_powers_of_a(monkeypatch):
    monkeypatch.setattr(analysis, "_NUDGED", 34)
    network = standing_in(lambda x, a: averaged(x, a, 5))
    found, a = measure(network), smoothing(network.task)
    hops = nx.floyd_warshall_numpy(nx.karate_club_graph(), weight=None)
    for k in range(4):
        shares = (power := np.linalg.matrix_power(a, k + 1)) / power.sum(axis=0)
        assert found["reach"][k] == pytest.approx(np.median((shares * hops).sum(axis=0)), rel=1e-3)
        assert found["own"][k] == pytest.approx(np.median(shares.diagonal()), rel=1e-3)


@pytest.mark.parametrize(
    ("verdict", "run", "settings"),
    [
        ("healthy", ("karate", "gcn", 2, 30), {}),
        ("healthy", ("karate", "gcn", 8, 100), {"seed": 1}),  # two classes need but one direction
        ("healthy", ("karate", "gcn", 3, 30, 2), {}),
        ("healthy", ("karate", "gcn", 3, 100, 3), {}),  # most nodes have every unit off
        ("healthy", ("karate", "mlp", 8), {}),
        ("healthy", ("lesmis", "gat", 3, 20), {}),
        ("healthy", ("lesmis", "graphsage", 3, 20), {}),
        ("over-smoothed", ("karate", "gcn", 24), {}),
        ("over-smoothed", ("lesmis", "gcn", 12, 100), {"seed": 2}),
        ("over-smoothed", ("lesmis", "gat", 16), {}),
        ("dead", ("karate", "gcn", 24, 100), {"weight_decay": 1, "learning_rate": 0.05}),
    ],
)
def test_verdicts(verdict, run, settings):
    result = trained(*run, **settings)
    found = result.depth(result.epochs)
    assert (found["verdict"], found["layer"] is None) == (verdict, verdict == "healthy")
    assert re.findall(WORDS, found["sentence"]) == [verdict]
    assert verdict == "healthy" or f"{verdict} from layer {found['layer']}:" in found["sentence"]


def test_a_way_back_to_the_input_prevents_over_smoothing():
    def restarted(x, a):
        found = [x]
        for _ in range(24):
            found.append(0.9 * a @ found[-1] + 0.1 * x)
        return found[1:]

    assert depth(standing_in(averaged)).finding.verdict == "over-smoothed"
    assert depth(standing_in(restarted)).finding.verdict == "healthy"
    jumping = standing_in(lambda x, a: [*(found := averaged(x, a)), found[0] + found[-1]])
    assert depth(jumping).finding.verdict == "healthy"


@pytest.mark.parametrize(("gain", "bias"), [(0, 0), (1e-6, 1), (np.inf, 0)])
def test_the_layer_that_kills_the_signal_is_named(gain, bias):
    def layers(x, a):
        return [a @ x, h := a @ a @ x, *averaged(gain * h + bias, a, 3)]

    assert depth(standing_in(layers)).finding[:2] == ("dead", 3)


@pytest.mark.parametrize("refuses", [False, True])
def test_a_model_that_does_not_take_the_features_gets_the_other_measures(refuses):
    def read(graph, dtype):
        if refuses and dense_features(graph, dtype).requires_grad:
            raise GnnvizError("Whole numbers have no gradient.")
        return torch.eye(34)

    found = depth(standing_in(averaged, read)).to_dict()
    assert [name for name in MEASURES if np.isnan(found[name]).any()] == ["gradient", "reach"]
    assert found["verdict"] == "over-smoothed"
    assert depth(standing_in(lambda x, a: averaged(x, a, 3), read)).finding.verdict == "healthy"
    assert depth(standing_in(lambda x, a: averaged(x, a, 9, 0.01), read)).finding.verdict == "dead"


def test_features_too_many_to_make_dense_give_the_same_gradient(monkeypatch):
    network = trained("karate", "gcn", 6, 5, hidden=8)._network(None)
    dense = measure(network)
    monkeypatch.setattr(analysis, "MOST_DENSE_VALUES", 100)
    monkeypatch.setattr(analysis, "dense_features", None)
    found = measure(network)
    np.testing.assert_allclose(found["gradient"], dense["gradient"], rtol=1e-4)
    np.testing.assert_allclose(found["reach"], dense["reach"], rtol=0.2)


@pytest.mark.parametrize(
    "run",
    [
        ("karate", "gcn", 1),
        ("karate", "gnn-linear"),
        ("bridges", "chebnet"),
        ("toy-molecules", "gin"),
        ("toy-bond-count", "gnn-nonlinear"),
        ("toy-sentiment", "treelstm-nary"),
    ],
)
def test_every_kind_of_run_gives_small_arrays_of_numbers(run):
    found = depth(trained(*run)._network(0))
    assert found.finding.verdict == "healthy"
    assert all(array.dtype.kind in "fi" for array in found.measures.values())
    assert len(pickle.dumps(found)) < 20_000
    for name in MEASURES:
        assert found.measures[name].shape == (len(found.layers),)
        assert np.isfinite(found.measures[name][0]), name


def test_the_figure_holds_the_numbers_and_the_sentence_of_its_epoch():
    result = trained("karate", "gcn", 6, 5, hidden=8)
    figure, found = result.show("depth", epoch=3), result.depth(3)
    assert figure.data["epochs"].tolist() == [0, 1, 2, 3, 4, 5]
    for name in MEASURES:
        np.testing.assert_array_equal(figure.data[name][3], found[name])
    assert found["sentence"] in figure.caption
    assert re.findall(WORDS, repr(figure)) == [found["verdict"]]


def test_a_watched_model_needs_no_targets():
    edges = torch.tensor(list(nx.karate_club_graph().to_directed().edges)).T
    data = Data(x=torch.eye(34), edge_index=edges)
    for layers, verdict in ((3, "healthy"), (20, "over-smoothed")):
        torch.manual_seed(0)
        found = gnnviz.watch(GCN(34, 32, layers, 4), data).depth()
        assert (len(found["layers"]), found["verdict"]) == (layers, verdict)
        assert all(np.isfinite(found[name]).all() for name in MEASURES)
        assert found["gradient"][-1] == pytest.approx(1)  # the direction's own length
