"""Every model on nodes, edges and whole graphs: how far it sees, and what it shows of itself."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from torch.testing import assert_close

from gnnviz import datasets
from gnnviz.analysis.workings import products
from gnnviz.errors import GnnvizError
from gnnviz.graphs.collection import batch
from gnnviz.models import MODELS
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Ending, Run
from gnnviz.training.setup import Setup
from tests.models.building import ON_ANY_GRAPH, built, side_by_side, small_collection
from tests.strategies import ODD_GRAPHS, graph_of, graphs

LOCAL = [name for name, spec in MODELS.items() if spec().hops is not None]
PORTABLE = [name for name in ON_ANY_GRAPH if not MODELS[name].bound_to]
VARIANTS = [
    *((name, {}) for name in ON_ANY_GRAPH),
    ("dcnn", {"layer": "single-power"}),
    ("graphsage", {"aggregator": "max-pool"}),
    ("graphsage", {"aggregator": "lstm"}),
    ("graph-network", {"aggregate": "sum"}),
    ("gcn", {"rule": "chebyshev-2"}),
    *((name, {"layers": 3, "residual": "on"}) for name in ("gcn", "simple", "gin", "graphsage")),
]


@pytest.mark.parametrize("name", LOCAL)
def test_sees_exactly_as_far_as_it_says(name):
    hops = MODELS[name]().hops
    path = graph_of(hops + 3, [(n, n + 1) for n in range(hops + 2)])
    model = built(name, path)

    def moves_the_first_node(node):
        changed = replace(path, features=path.features + (np.arange(hops + 3) == node)[:, None])
        return not torch.equal(model(changed).scores[0], model(path).scores[0])

    # From much further than a dozen hops, what arrives is lost in rounding.
    assert moves_the_first_node(min(hops, 12))
    assert not any(map(moves_the_first_node, (hops + 1, hops + 2)))


@pytest.mark.parametrize("name", PORTABLE)
@settings(max_examples=8)
@given(graphs(directed=False), graphs(directed=False))
def test_a_graph_gets_the_same_output_in_a_batch_and_alone(name, first, second):
    task = small_collection(side_by_side(first, second))
    setup = Setup(Experiment.of("test", name), task)
    model = built(name, setup.graph, 0.2, whole=True)

    def outputs(chosen):
        graph = setup.as_seen(batch(task.graph, chosen))
        return setup.outputs(model(graph), graph)

    # Fixed-point models stop within a tolerance, which is for the batch as a whole.
    close = {"atol": 1e-3, "rtol": 0} if model(setup.graph).solution else {}
    assert_close(outputs([1, 0]), torch.cat([outputs([1]), outputs([0])]), **close)


@pytest.mark.parametrize("name", ON_ANY_GRAPH)
@pytest.mark.parametrize("data", ["bridges", "toy-molecules", "toy-bond-count"])
def test_trains_on_edges_and_graphs_or_says_why_not(name, data):
    task = datasets.load(data)
    epochs = 3 if task.level == "graph" else 10
    experiment = Experiment.of(data, name, {"epochs": epochs, "learning_rate": 0.01})
    if task.level == "graph" and name not in PORTABLE:
        with pytest.raises(GnnvizError, match="mean nothing on the next"):
            Run(experiment, task)
        return
    run = Run(experiment, task)
    while not run.ending:
        run.step()
    assert run.ending is Ending.COMPLETED
    assert min(e["train"]["loss"] for e in run.history[1:]) < run.history[0]["train"]["loss"]


@pytest.mark.parametrize("name", PORTABLE)
def test_trains_on_a_collection_of_odd_graphs(name):
    task = small_collection(side_by_side(*ODD_GRAPHS.values()))
    run = Run(Experiment.of("test", name, {"epochs": 2, "batch": 1}), task)
    while not run.ending:
        run.step()
    assert run.ending is Ending.COMPLETED


@pytest.mark.parametrize(("name", "params"), VARIANTS, ids=str)
@settings(max_examples=8)
@given(graphs())
def test_the_terms_that_it_shows_add_up_to_what_it_computes(name, params, graph):
    model = built(name, graph, 0.2, **params).requires_grad_(False)
    encoding, workings = model(graph), model.workings(graph)
    close = {"atol": 1e-3, "rtol": 0} if encoding.solution else {}
    assert workings
    for layer, steps in workings.items():
        assert_close(
            steps[-1].value[: graph.node_count],
            encoding.hidden.get(layer, encoding.scores),
            **close,
        )
        for step in steps:
            for node in range(graph.node_count):
                terms = [t[node] if t.dim() > 1 else t for t in step.own.values()]
                terms += list(torch.tensor(products(step.arriving(node)))) if step.arriving else []
                if terms and step.combine != "sequence":
                    total = {"sum": torch.sum, "max": torch.amax}[step.combine]
                    assert_close(total(torch.stack(terms), 0), step.value[node], **close)
