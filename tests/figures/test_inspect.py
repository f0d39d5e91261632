"""Every tab of /inspect has something to draw for every model, on every level."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import gnnviz
from gnnviz import datasets
from gnnviz.analysis.network import Network
from gnnviz.analysis.what_if import what_if
from gnnviz.convergence.solver import Status
from gnnviz.datasets.edits import Edits
from gnnviz.datasets.task import Split, Task
from gnnviz.figures.focus import Focus
from gnnviz.figures.inspect import BY_TAB
from gnnviz.figures.what_if import before_and_after
from gnnviz.models import MODELS
from gnnviz.session.focus import after as after_message
from gnnviz.training.experiment import Experiment
from gnnviz.training.setup import Setup
from tests.models.building import OF_LABELS, ON_ANY_GRAPH
from tests.strategies import ODD_GRAPHS

CASES = [
    (name, data)
    for name, spec in MODELS.items()
    for data in ("example18", "bridges", "toy-molecules", "toy-bond-count", "toy-sentiment")
    if not (spec.bound_to and data.startswith("toy"))
    and (name in ON_ANY_GRAPH or (name in OF_LABELS and data == "toy-sentiment"))
]


def studied(name, task, *messages):
    setup, focus = Setup(Experiment.of("test", name, recipe=task.recipe), task), Focus.on(task)
    for message in messages:
        focus = after_message(focus, message)
    weights = setup.build(torch.Generator().manual_seed(0)).state_dict()
    network = Network(setup, {name: w.numpy() for name, w in weights.items()}).on(focus.task)
    found = [draw(network, focus) for draw in BY_TAB.values()]
    found.append(before_and_after(what_if(network, focus.edits), focus))
    assert all(payload.packed() and payload.data for payload in found)
    return [payload.values for payload in found]


@pytest.mark.parametrize(("name", "data"), CASES)
def test_every_tab_has_content(name, data):
    edits = {"node": 1, "edges": [[1, 2], [1, 6]], "features": [[1, 0, 3.5]]}
    sums, reach, pictures, after = studied(name, datasets.load(data), edits)
    assert all(layer["steps"] for layer in sums["layers"])
    assert any(layer["count"] for layer in reach["layers"])
    assert pictures["main"]["frames"]
    assert len(after["features"]) == 1
    assert bool(after["refusal"]) == (not after["edges"])


@pytest.mark.parametrize("name", ON_ANY_GRAPH)
def test_every_tab_copes_with_odd_graphs(name):
    for graph in ODD_GRAPHS.values():
        nodes = np.arange(graph.node_count)
        task = Task(graph, nodes % 2, ("a", "b"), Split(nodes, nodes[:0], nodes[:0]))
        last = graph.node_count - 1
        assert [tab["node"] for tab in studied(name, task, {"node": last})] == [last] * 4


def test_an_edit_moves_only_what_the_model_can_see():
    task = datasets.load("karate")
    assert studied("gcn", task)[-1]["counts"]["moved"] == 0
    after = studied("gcn", task, {"edges": [], "features": [[16, 0, 5]]})[-1]
    assert after["counts"]["moved"] == 6  # node 17, its two neighbours and their three


@pytest.mark.parametrize(("tolerance", "words"), [(0.1, "has not settled"), (1e-4, "settles")])
def test_a_loose_tolerance_is_not_called_settling(tolerance, words):
    task, mu = datasets.load("karate"), 1.1 if tolerance == 0.1 else 0.5
    own = {"state": 1, "mu": mu, "tolerance": tolerance}
    result = gnnviz.train("karate", "gnn-linear", params=own, epochs=60)
    found = what_if(result._network(60), Edits())
    note = before_and_after(found, Focus.on(task)).values["plots"][0]["note"]
    assert found.after.encoding.solution.status is Status.CONVERGED
    assert note.startswith(f"It {words}")


def test_removing_the_chosen_edge_leaves_nothing_to_compare():
    task = datasets.load("bridges")
    first = [int(ends[task.graph.listed[0]]) for ends in (task.graph.senders, task.graph.receivers)]
    after = studied("gcn", replace(task), {"edges": [first], "features": []})[-1]
    assert (after["title"], after["outputs"]) == ("Removed edge", None)


def test_messages_that_make_no_sense_change_nothing():
    focus = Focus.on(datasets.load("karate"))
    before = focus.node, focus.edits
    wrong = {"edges": [[0, 99], ["a", 1], 3], "features": [[0, 99, 1], [0, 0, float("nan")]]}
    for message in (None, {"node": 34}, {"node": "1"}, {"graph": 2}, wrong):
        focus = after_message(focus, message)
    assert (focus.node, focus.edits) == before
