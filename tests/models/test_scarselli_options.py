"""Positional slots, edge labels, one-way messages and whole-graph outputs."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given

from gnnviz.datasets.task import Split, Task
from gnnviz.errors import GnnvizError
from gnnviz.models.parts.scarselli import ScarselliSpec
from gnnviz.training.experiment import Experiment
from gnnviz.training.setup import Setup
from tests.models.building import built, dense_jacobian, named, random_state, transition_of
from tests.strategies import graph_of, graphs

every_model = pytest.mark.parametrize("name", named(ScarselliSpec))


@given(graphs(max_nodes=6))
def test_positional_equals_one_network_on_the_padded_slots(graph):
    model = built("gnn-positional", graph, state=2, hidden=3, slots=6)
    labels, edges = model.labels(graph), model.spec.edges(graph)
    transition = model.transition(graph, labels)
    state = torch.tensor(random_state(transition))
    slots = torch.zeros(graph.node_count, 6, 2 + 3 + 2, dtype=torch.float64)
    for node in range(graph.node_count):
        for slot, edge in enumerate(np.flatnonzero(edges.receivers == node)):
            u = edges.senders[edge]
            parts = [
                model.state_gain * state[u],
                labels["sender"][u],
                torch.tensor(edges.labels[edge]),
            ]
            slots[node, slot] = torch.cat(parts)
    first = (model.shared + 0.1 * model.own).flatten(0, 1)
    hidden = (labels["own"] + slots.flatten(1) @ first + model.hidden_bias).tanh()
    torch.testing.assert_close(transition(state), hidden @ model.output + model.output_bias)


def test_positional_minds_the_order_of_neighbours_and_refuses_too_many():
    star = graph_of(3, [(0, 1), (0, 2)])
    swapped = replace(star, features=star.features[[0, 2, 1]])
    model = built("gnn-positional", star, 1)
    assert not torch.allclose(model(star).scores[0], model(swapped).scores[0])
    with pytest.raises(GnnvizError, match="Node '0' has 2 neighbours, more than the 1 slots"):
        built("gnn-positional", star, slots=1)


@every_model
def test_an_edge_label_reaches_its_two_ends_only(name):
    path = graph_of(3, [(0, 1), (1, 2)], directed=True)
    plain, marked = (replace(path, edge_features=np.array([[x], [0.0]])) for x in (0, 1))
    model = built(name, plain)
    state = random_state(transition_of(model, plain))
    before, after = (transition_of(model, graph).step(state) for graph in (plain, marked))
    assert (before != after).any(axis=1).tolist() == [True, True, False]


@every_model
@given(graphs(max_nodes=6))
def test_forward_messages_follow_the_arrows(name, graph):
    transition = transition_of(built(name, graph, state=1, messages="forward"), graph)
    state, z = random_state(transition), random_state(transition, 1)
    jacobian = dense_jacobian(transition, state)
    assert np.array_equal(jacobian != 0, graph.adjacency.toarray() != 0)
    np.testing.assert_allclose(transition.pull(state)(z).ravel(), z.ravel() @ jacobian, atol=1e-12)
    if name == "gnn-linear":
        assert np.abs(jacobian).sum(axis=0).max() <= 0.9


def collection():
    graph = replace(graph_of(5, [(0, 1), (1, 2), (3, 4)]), graph_of=np.array([0, 0, 0, 1, 1]))
    both = np.arange(2)
    return Task(graph, both, ("a", "b"), Split(both, both[:0], both[:0]), level="graph")


@pytest.mark.parametrize(("special", "rows"), [("first", [0, 3]), ("added", [5, 6])])
def test_a_graphs_output_is_its_special_nodes(special, rows):
    setup = Setup(Experiment.of("", "gnn-linear", {"model.special_node": special}), collection())
    encoding = setup.build(torch.Generator())(setup.graph)
    assert torch.equal(setup.outputs(encoding), encoding.scores[rows])
    if special == "added":
        spokes = [[0, 5], [1, 5], [2, 5], [3, 6], [4, 6]]
        assert setup.graph.pairs.tolist() == sorted([[0, 1], [1, 2], [3, 4], *spokes])


@pytest.mark.parametrize("name", ["chebnet", "gcn", "gat", "mlp"])
def test_models_without_a_readout_average_their_nodes(name):
    setup = Setup(Experiment.of("", name), collection())
    encoding = setup.build(torch.Generator())(setup.graph)
    expected = torch.stack([part.mean(dim=0) for part in encoding.scores.split(3)])
    torch.testing.assert_close(setup.outputs(encoding), expected)
