"""What must hold for every model that takes any graph. Those of trees have tests of their own."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from gnnviz import datasets
from gnnviz.datasets.task import Split, Task
from gnnviz.graphs.graph import Graph
from gnnviz.models import MODELS
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Ending, Run
from tests.models.building import ON_ANY_GRAPH, built
from tests.strategies import ODD_GRAPHS, graphs

every_model = pytest.mark.parametrize("name", ON_ANY_GRAPH)

PATH = ODD_GRAPHS["isolated nodes"]
AWKWARD = ODD_GRAPHS | {
    "zero features": replace(PATH, features=np.zeros((5, 3))),
    "empty sparse features": replace(PATH, features=sparse.csr_array((5, 3))),
    "whole-number features": replace(PATH, features=np.arange(15).reshape(5, 3) * 1000),
}


def trained(name, task, **settings):
    run = Run(Experiment.of("test", name, settings), task)
    while not run.ending:
        run.step()
    return run


@every_model
@pytest.mark.parametrize("graph", AWKWARD.values(), ids=AWKWARD)
def test_trains_on_odd_graphs(name, graph):
    nodes = np.arange(graph.node_count)
    task = Task(graph, nodes % 2, ("a", "b"), Split(nodes[:2], nodes[2:3], nodes[3:]))
    run = trained(name, task, epochs=5)
    assert (run.ending, run.epoch) == (Ending.COMPLETED, 5)
    weights = run.snapshots.nearest(5)[1]
    encoding = run.setup.model_with(weights)(graph)
    assert encoding.scores.shape == (graph.node_count, 2)
    for values in (*weights.values(), *encoding.hidden.values(), encoding.scores):
        assert np.isfinite(np.asarray(values)).all()


@every_model
def test_learns_the_training_nodes(name):
    first, *_, last = trained(name, datasets.load("example18"), epochs=120).history
    assert last["train"]["accuracy"] == 1
    assert last["train"]["loss"] < first["train"]["loss"] / 2


# The other models' own tests show that order matters.
@pytest.mark.parametrize("name", [name for name in ON_ANY_GRAPH if MODELS[name].equivariant])
@given(graphs(), st.integers(0, 1000))
def test_is_permutation_equivariant(name, graph, seed):
    order = np.random.default_rng(seed).permutation(graph.node_count)
    place = np.argsort(order)
    pairs = np.column_stack([place[graph.senders], place[graph.receivers]])
    shuffled = Graph.from_edges(
        len(order), pairs, weights=graph.weights, directed=True, features=graph.features[order]
    )
    shuffled = replace(shuffled, directed=graph.directed)
    model = built(name, shuffled, 0.2)
    for key, weights in model.named_parameters():
        if key.endswith("node_offsets"):
            weights.data = weights.data[order]
    torch.testing.assert_close(model(shuffled).scores, built(name, graph, 0.2)(graph).scores[order])


@every_model
def test_sparse_features_act_as_dense_ones(name):
    results = []
    for graph in (PATH, replace(PATH, features=sparse.csr_array(PATH.features))):
        model = built(name, graph)
        scores = model(graph).scores
        results.append([scores, *torch.autograd.grad(scores.sum(), list(model.parameters()))])
    torch.testing.assert_close(*results)


@every_model
def test_only_training_is_noisy(name):
    model = built(name, PATH)
    plain = model(PATH).scores
    assert torch.equal(model(PATH).scores, plain)
    assert not torch.equal(model(PATH, torch.Generator().manual_seed(0)).scores, plain)


@every_model
def test_describes_itself_and_its_presets_run(name):
    spec = MODELS[name]
    assert all([spec.title, spec.paper, spec.equation, spec.summary])
    for preset in spec.presets:
        Experiment.of(datasets.find(preset.data).name, name, preset.settings)


@every_model
def test_each_parameter_works_at_its_limits(name):
    task = datasets.load("example18")
    for key, declared in MODELS[name].params().items():
        for value in declared.choices or (declared.low, declared.high):
            run = trained(name, task, epochs=1, **{f"model.{key}": value})
            assert run.ending is Ending.COMPLETED, (key, value)
