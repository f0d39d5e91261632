"""The measured frequency response, against formulas and dense Jacobians."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from scipy import sparse
from torch_geometric.data import Data
from torch_geometric.nn import SGConv

import gnnviz
from gnnviz import GnnvizError
from gnnviz.analysis import response
from gnnviz.analysis.network import Network
from gnnviz.figures.response import measured
from gnnviz.graphs.graph import Graph, presetting
from gnnviz.graphs.products import dense_features, features
from gnnviz.models.parts.spec import Encoding
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run

KARATE = gnnviz.datasets.load("karate")


def graph_of(nodes, channels, weighted=False, seed=0):
    """With hubs, leaves, a second component and an isolated node."""
    random = np.random.default_rng(seed)
    pairs = [*nx.powerlaw_cluster_graph(nodes - 3, 2, 0.5, seed).edges, (nodes - 3, nodes - 2)]
    weights = random.uniform(0.2, 3, len(pairs)) if weighted else None
    x = random.standard_normal((nodes, channels)).astype(np.float32)
    return Graph.from_edges(nodes, pairs, weights=weights, features=x)


def network_of(graph, function):
    """Any function of the features, in the place of a model."""
    network = Network.at(Run(Experiment.of("karate", "mlp"), KARATE), 0)
    network.graph = graph
    network.model = lambda given: Encoding({}, function(dense_features(given, torch.float32)))
    return network


def laplacian(graph, name):
    a = graph.adjacency.toarray()
    a = (a != 0) * 1.0 if "unweighted" in name else a
    a = a + np.eye(len(a)) * ("renormalised" in name)
    d = np.where(a.sum(axis=1) > 0, a.sum(axis=1), 1)
    shift = a / d[:, None] if "walk" in name else a / np.sqrt(np.outer(d, d))
    return torch.tensor(np.eye(len(a)) - shift).float()


@pytest.mark.parametrize(
    ("nodes", "name"),
    [
        (20, "normalised"),
        (20, "renormalised"),
        (20, "renormalised random-walk"),
        (20, "unweighted random-walk"),
        (400, "normalised"),
        (400, "random-walk"),
    ],
)
def test_a_linear_filter_gives_its_curve_and_its_laplacian(nodes, name):
    graph = graph_of(nodes, 3, weighted="unweighted" in name or name == "renormalised")
    matrix = laplacian(graph, name)
    network = network_of(graph, lambda x: 2 * x - 3 * matrix @ x + matrix @ (matrix @ x) / 2)
    found = response.response(response.measure(network)).to_dict()
    at, slack = found["eigenvalue"], 1e-4 if nodes == 20 else 0.01
    assert found["laplacian"] == name
    assert (np.diff(at) > 0).all()
    assert np.ptp(at) > 1
    np.testing.assert_allclose(found["gain"], abs(2 - 3 * at + at**2 / 2), atol=slack)
    np.testing.assert_allclose(found["leak"], 0, atol=2 * slack)


@pytest.mark.parametrize(
    ("nodes", "inputs", "outputs", "size"), [(20, 100, 40, 1), (400, 50, 50, 1e-30)]
)
def test_channels_count_by_their_root_mean_square_over_the_inputs(nodes, inputs, outputs, size):
    graph = graph_of(nodes, inputs)
    theta = torch.randn(inputs, outputs, generator=torch.Generator().manual_seed(3))
    matrix = laplacian(graph, "normalised")
    network = network_of(graph, lambda x: (x + matrix @ x) @ (size * theta))
    found = response.response(response.measure(network))
    expected = (1 + found.eigenvalues) * size * theta.norm().item() / inputs**0.5
    np.testing.assert_allclose(found.gain[0], expected, rtol=0.03)


@pytest.mark.parametrize(("nodes", "slack"), [(30, 1e-4), (300, 0.1)])
def test_gain_and_leak_of_a_non_linear_map_are_those_of_its_dense_jacobian(nodes, slack):
    """tanh scales each node by itself, so H = (1 − λ) vᵀ diag(slopes) v in each channel."""
    graph = graph_of(nodes, 2)
    matrix, x = laplacian(graph, "normalised").double(), torch.tensor(graph.features).double()
    shift = torch.eye(nodes) - matrix
    network = network_of(graph, lambda x: (3 * shift.float() @ x).tanh())
    found = response.responses(response.measure(network))[0]
    values, vectors = np.linalg.eigh(matrix.numpy())
    slopes = 3 * (1 - (3 * shift @ x).tanh() ** 2).numpy()
    own, whole = (
        ((1 - values[:, None]) * (vectors**2).T) @ slopes,
        ((1 - values[:, None]) ** 2 * (vectors**2).T) @ slopes**2,
    )
    nearest = abs(values[:, None] - found.eigenvalues).argmin(axis=1)
    counts = np.bincount(nearest, minlength=len(found.eigenvalues))
    for point in np.flatnonzero(counts >= (1 if nodes == 30 else 8)):
        gain = np.sqrt(np.mean(own[nearest == point].mean(axis=0) ** 2))
        leak = np.sqrt(max(0, whole[nearest == point].mean() - gain**2))
        assert found.gain[0, point] == pytest.approx(gain, rel=slack, abs=slack)
        assert found.leak[0, point] == pytest.approx(leak, rel=slack, abs=max(slack, 2e-3))
    assert 0.2 < found.leaked[0] < 0.8


@pytest.mark.parametrize("model", ["graphsage", "dcnn"])
def test_wide_sparse_features_give_what_dense_ones_do(model):
    x = sparse.random_array((34, 3000), density=0.01, rng=0, dtype=np.float32, format="csr")
    task = replace(KARATE, graph=replace(KARATE.graph, features=x))
    narrow = {"model.hidden": 2} if model != "dcnn" else {}
    wide, dense = (Network.at(Run(Experiment.of("karate", model, narrow), task), 0) for _ in "ab")
    dense.graph = presetting(task.graph, features, (torch.float32,), torch.tensor(x.toarray()))
    ours, theirs = response.measure(wide), response.measure(dense)
    for key in ("gain", "leak"):
        np.testing.assert_allclose(ours[key], theirs[key], atol=2e-3 * theirs["gain"].max())


def test_the_result_and_the_picture_agree_with_a_gcns_exact_filter():
    result = gnnviz.train("karate", "gcn", params={"layers": 1}, epochs=9)
    data = result.show("filters", 9, tab="measured").data
    assert data["epochs"].tolist() == [0, 4, 8, 9]
    for frame, epoch in ((0, 0), (-1, 9)):
        found, theta = result.response(epoch), result.state_dict(epoch)["layers.0.theta"]
        exact = abs(1 - found["eigenvalue"]) * theta.norm().item() / len(theta) ** 0.5
        np.testing.assert_allclose(found["gain"], exact, atol=1e-6)
        np.testing.assert_array_equal(data["Output layer/gain"][frame], found["gain"])
        assert found["laplacian"] == data["laplacian"] == "renormalised"
    with pytest.raises(GnnvizError, match="Leave out node"):
        result.show("filters", tab="measured", node=0)


def test_negative_weights_are_ignored_and_a_dead_or_exploded_network_is_named():
    graph = graph_of(20, 2)
    graph = replace(graph, weights=-graph.weights)
    dead = response.measure(network_of(graph, lambda x: (-x * x).relu()))
    assert response.response(dead).laplacian.name == "unweighted normalised"
    assert not dead["gain"].any()
    assert not dead["leak"].any()
    shown = measured({0: dead}, KARATE, ["Output layer"]).values["laplacians"][0]["layers"][0]
    assert shown["verdicts"][0].startswith("It does not respond")
    with pytest.raises(GnnvizError, match="not finite"):
        response.measure(network_of(graph, lambda x: x * 1e30 * 1e30))


def test_a_readout_leaves_the_last_layer_on_the_nodes():
    result = gnnviz.train("toy-molecules", "gin", params={"layers": 2}, epochs=0, subset=4)
    figure = result.show("filters")
    assert "Output layer/gain" not in figure.data
    last = [key for key in figure.data if key.endswith("/gain")][-1]
    np.testing.assert_array_equal(figure.data[last][0], result.response()["gain"])
    with pytest.raises(GnnvizError, match="Choose from: measured"):
        result.show("filters", tab="learned-filters")


def test_a_watched_layer_with_a_cache_gives_its_formula():
    graph = graph_of(30, 4)
    edges = torch.from_numpy(np.stack([graph.senders, graph.receivers]))
    data, layer = Data(torch.tensor(graph.features), edges), SGConv(4, 3, K=2, cached=True)
    layer(data.x, data.edge_index)
    run = gnnviz.watch(layer, data)
    run.log(loss=1.0)
    found = run.response()
    exact = (1 - found["eigenvalue"]) ** 2 * layer.lin.weight.norm().item() / 4**0.5
    np.testing.assert_allclose(found["gain"], exact, atol=1e-5)
