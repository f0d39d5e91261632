from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from gnnviz import datasets
from gnnviz.analysis.influence import influence, lead
from gnnviz.analysis.network import Network
from gnnviz.analysis.workings import MOST_TERMS, tables
from gnnviz.datasets.edits import Edits, edited
from gnnviz.datasets.task import UNLABELLED, Split, Task
from gnnviz.models import MODELS
from gnnviz.training.experiment import Experiment
from gnnviz.training.setup import Setup
from tests.models.building import OF_LABELS, ON_ANY_GRAPH, built
from tests.strategies import graph_of

KITE = graph_of(6, [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5)])
TREE = graph_of(6, [(0, 1), (1, 2), (1, 3), (3, 4), (0, 5)])


def network_of(name, graph, **params):
    nodes = np.arange(graph.node_count)
    task = Task(graph, nodes % 2, ("a", "b"), Split(nodes, nodes[:0], nodes[:0]))
    weights = {key: w.numpy() for key, w in built(name, graph, 0.3, **params).state_dict().items()}
    settings = {f"model.{key}": value for key, value in params.items()}
    return Network(Setup(Experiment.of("test", name, settings), task), weights).double()


@pytest.mark.parametrize("name", OF_LABELS)
def test_influence_equals_finite_differences(name):
    exact = {"tolerance": 1e-12} if "tolerance" in MODELS[name].params() else {}
    graph = KITE if name in ON_ANY_GRAPH else TREE
    network, step = network_of(name, graph, **exact), 1e-5

    def slope(node, column):
        ends = []
        for sign in (1, -1):
            edits = Edits(features={(node, column): KITE.features[node, column] + sign * step})
            ends.append(lead(network.on(edited(network.task, edits)[0]).outputs[1]))
        return (ends[0] - ends[1]).item() / (2 * step)

    slopes = np.array([[slope(node, column) for column in range(3)] for node in range(6)])
    found = influence(network, 1)
    assert slopes.any()
    np.testing.assert_allclose(
        found.on_prediction, np.linalg.norm(slopes, axis=1), rtol=1e-3, atol=1e-7
    )
    np.testing.assert_allclose(found.support, (slopes * KITE.features).sum(1), rtol=1e-3, atol=1e-7)


def test_the_receptive_field_grows_by_a_hop_in_each_layer():
    found = influence(network_of("gcn", KITE, layers=3), 5)
    fields = [
        np.flatnonzero(sizes).tolist() for sizes in (*found.by_layer.values(), found.on_prediction)
    ]
    assert fields == [[4, 5], [3, 4, 5], [2, 3, 4, 5]]


def test_a_hubs_table_is_short_and_still_adds_up():
    network = network_of("gcn", graph_of(40, [(0, n) for n in range(1, 40)]))
    step, _ = tables(network, "Hidden layer 1", 0)
    assert [row.label for row in step.rows[MOST_TERMS:]] == ["30 more"]
    total = sum((row.factor or 1) * row.values for row in step.rows)
    np.testing.assert_allclose(total, step.result)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_edits_toggle_edges_and_set_features_on_a_copy(store):
    task = network_of("gcn", replace(KITE, features=store(KITE.features))).task
    graph = edited(task, Edits(((1, 0), (5, 0)), {(2, 1): 7.5}))[0].graph
    assert set(map(tuple, graph.pairs)) ^ set(map(tuple, KITE.pairs)) == {(0, 1), (0, 5)}
    changes = sparse.csr_array(graph.features - task.graph.features)
    assert (changes.nnz, graph.features[2, 1]) == (1, pytest.approx(7.5))


def test_edges_keep_their_classes_through_an_edit():
    task = datasets.load("bridges")

    def classes(of):
        ends = np.column_stack([of.graph.senders, of.graph.receivers])[of.graph.listed]
        return dict(zip(map(tuple, ends.tolist()), of.targets.tolist(), strict=True))

    expected = classes(task)
    removed, added = (
        next(iter(expected)),
        next((0, n) for n in range(1, 45) if (0, n) not in expected),
    )
    del expected[removed]
    assert classes(edited(task, Edits((removed, added)))[0]) == expected | {added: UNLABELLED}
