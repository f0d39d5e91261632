"""The whole network's stages against dense formulas and finite differences."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import gnnviz
from gnnviz import datasets
from gnnviz.analysis.network import Network
from gnnviz.analysis.stages import gradients, whole_pass
from gnnviz.figures import example
from gnnviz.figures.example import Example
from gnnviz.models.simple import AGGREGATIONS
from gnnviz.session import example as choices
from gnnviz.session.focus import focus_on
from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run

NODES = np.arange(8)


def untrained(model, **settings):
    settings = {f"model.{key}": value for key, value in settings.items()} | {"seed": example.SEED}
    return Network.at(Run(Experiment.of("friends", model, settings), datasets.load("friends")), 0)


def by_hand(how, task, weights, nudge=None):
    """Every stage of the simple network. `nudge` is a stage's place and what is added to it."""
    joined, stages = task.graph.adjacency.toarray() + np.eye(8), []
    counts = joined.sum(axis=1)
    scale = {"mean": counts[:, None], "gcn": np.sqrt(np.outer(counts, counts))}.get(how, 1)

    def stage(values):
        stages.append(values + (nudge[1] if nudge and nudge[0] == len(stages) else 0))
        return stages[-1]

    h = stage(np.array(task.graph.features, dtype=float))
    for depth, w in enumerate(weights):
        h = stage(np.maximum(h, 0)) if depth else h
        largest = np.array([h[row > 0].max(axis=0) for row in joined])
        h = stage(stage(largest if how == "max" else joined / scale @ h) @ w)
    shares = stage(np.exp(h) / np.exp(h).sum(axis=1, keepdims=True))
    return stages, -np.log(shares[NODES, task.targets])[task.split.train].mean()


@pytest.mark.parametrize("how", AGGREGATIONS)
def test_stages_and_their_gradients_are_those_of_the_dense_formula(how):
    network = untrained("simple", aggregation=how).double()
    # Unequal features, since a maximum has no derivative at a tie.
    noisy = network.task.graph.features + np.random.default_rng(0).random((8, 2))
    task = replace(network.task, graph=replace(network.task.graph, features=noisy))
    weights = [w.astype(float) for w in network.weights.values()]
    found, (stages, loss) = whole_pass(network.on(task), NODES), by_hand(how, task, weights)
    assert found.loss == pytest.approx(loss)
    assert np.nanmean(found.stages[-1].values) == pytest.approx(loss)
    for stage, values in zip(found.stages[:-1], stages, strict=True):
        np.testing.assert_allclose(stage.values, values, atol=1e-9)
    for place in (2, 3, 4, 5):
        step = 1e-6 * np.sin(1000 * stages[place])  # so that numbers that tie move together
        up, down = (by_hand(how, task, weights, (place, s))[1] for s in (step, -step))
        assert (found.stages[place].gradient * step).sum() == pytest.approx((up - down) / 2, 1e-4)


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("simple", {}),
        ("gcn", {}),
        ("gat", {}),
        ("gnn-linear", {"tolerance": 1e-10, "max_iterations": 300}),
    ],
)
def test_the_gradient_of_each_weight_is_its_finite_difference(model, settings):
    network = untrained(model, **settings)
    weights = {name: array.astype(float) for name, array in network.weights.items()}

    def loss(name, step):
        moved = network.double()
        moved.model.load(weights | {name: weights[name] + step})
        return moved.objective.loss(moved.outputs, network.task.split.train).item()

    found = gradients(network.double())
    assert found.weights.keys() == dict(network.model.named_parameters()).keys()
    for name, gradient in found.weights.items():
        step = 1e-6 * np.random.default_rng(0).normal(size=gradient.shape)
        change = (loss(name, step) - loss(name, -step)) / 2
        assert (gradient * step).sum() == pytest.approx(change, rel=1e-3, abs=1e-12), name
    for ours, named in zip(found.step_weights.values(), found.weights.values(), strict=False):
        np.testing.assert_array_equal(ours, named.reshape(ours.shape))


def test_gcn_is_drawn_as_the_plain_chain_only_where_that_is_what_it_computes():
    network = untrained("gcn").double()
    weights = [w[:, 0].astype(float) for w in network.weights.values()]
    found = whole_pass(network, NODES).stages
    for stage, values in zip(found[:-1], by_hand("gcn", network.task, weights)[0], strict=True):
        np.testing.assert_allclose(stage.values, values, atol=1e-6)
    assert all(stage.gradient is not None for stage in found[2:6])
    graph = network.task.graph
    weighted = replace(network.task, graph=replace(graph, weights=2 * graph.weights))
    assert whole_pass(network.on(weighted), NODES).stages[1].kind == "step"


@pytest.mark.parametrize("model", ["gat", "graphsage", "chebnet", "mlp", "gcn", "simple"])
def test_a_layers_gradient_is_split_by_the_nodes_that_it_comes_back_from(model):
    skipping = {"layers": 3, "residual": "on"} if model in ("gcn", "simple") else {}
    network = untrained(model, **skipping).double()
    stages = whole_pass(network, NODES).stages
    hidden = next(stage for stage in stages if stage.returned is not None)
    np.testing.assert_allclose(hidden.returned.sum(axis=0), hidden.gradient, atol=1e-12)
    if model == "gat":
        layer, h = network.model.layers[1], torch.tensor(hidden.values)
        step = 1e-6 * torch.sin(torch.arange(h.numel())).view_as(h)
        change = (layer(h + step, network.graph) - layer(h - step, network.graph)).numpy() / 2
        expected = (stages[-3].gradient * change).sum(axis=1)
        np.testing.assert_allclose((hidden.returned * step.numpy()).sum((1, 2)), expected, 1e-4)
        before = stages[stages.index(hidden) - 1]
        slope = np.exp(np.minimum(before.values, 0))
        np.testing.assert_allclose(before.gradient, slope * hidden.gradient)


def test_edits_go_on_to_the_other_pages():
    session = Session(Visitors(), "someone")
    choices.receive(session, {"settings": {}, "edges": [[0, 6]], "features": []})
    assert choices.link_onwards(session, "inspect", 0, 0)["view"] == "what-if"
    assert focus_on(session, datasets.load("friends")).edits.edges == ((0, 6),)
    session.follow(choices.link_onwards(session, "spectral", 0, 0))
    assert (session.selection.data, session.workspace.own.graph.adjacency[0, 6]) == ("mine", 1)


def test_the_recorded_example_is_what_the_model_computes():
    """If not, record it again: python -m gnnviz.figures.example."""

    def compare(recorded, computed):
        if isinstance(computed, dict):
            assert recorded.keys() == computed.keys()
            recorded, computed = [recorded[key] for key in computed], list(computed.values())
        if isinstance(computed, list | tuple):
            for pair in zip(recorded, computed, strict=True):
                compare(*pair)
        elif isinstance(computed, float | np.ndarray):
            np.testing.assert_allclose(recorded, computed, atol=1e-3)
        else:
            assert recorded == computed

    compare(Example().payload().values, example.computed(Example()).values)
    assert set(example.SETTINGS["aggregation"].choices) == set(AGGREGATIONS)


def test_an_edit_reaches_one_edge_further_with_each_layer_and_lives_in_the_address():
    session = Session(Visitors(), "someone")
    choices.receive(session, {"settings": {}, "edges": [], "features": [[7, 0, 2.5]]})
    other = Session(Visitors(), "another")
    other.follow(session.link())
    chosen = choices.chosen(other)
    assert chosen == Example(features=((7, 0, 2.5),))
    before, after = (example.computed(each).values["stages"] for each in (Example(), chosen))
    changed = [
        np.flatnonzero((a["values"] != b["values"]).any(axis=(0, 2))).tolist()
        for a, b in zip(before[:6], after, strict=False)
    ]
    assert [changed[place] for place in (0, 1, 5)] == [[7], [5, 7], [2, 4, 5, 6, 7]]
    assert (session.selection.data, session.workspace.own) == ("karate", None)

    for text in ("edges:0_8", "features:0_0_nan", "layers:9", "edges:1", "a;b"):
        other.follow({"example": text})
        assert choices.chosen(other) == Example()
        assert len(other.selection.complaints) == 1


def test_a_watched_model_is_drawn_with_its_gradients_and_left_alone():
    from torch_geometric.nn import GCN

    task = datasets.load("friends")
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = GCN(2, 4, 2, 2)
    watched = gnnviz.watch(model, "friends")
    watched.log()
    data = (figure := watched.show("network")).data
    graph = task.graph
    scores = model(
        torch.tensor(graph.features), torch.tensor(np.stack([graph.senders, graph.receivers]))
    )
    (shares,) = [values for name, values in data.items() if name.endswith("softmax")]
    np.testing.assert_allclose(shares[-1], scores.softmax(dim=1).detach(), atol=1e-6)
    assert any(name.endswith("/gradient") and values.any() for name, values in data.items())
    assert any("returned" in stage for stage in figure._payload.values["stages"])
    assert all(weights.grad is None for weights in model.parameters())
