"""Which edges are hidden, and that they stay hidden."""

import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from gnnviz import datasets
from gnnviz.analysis.links import found_links
from gnnviz.analysis.network import Network
from gnnviz.datasets.features import FALLBACKS, MOST_ONE_HOT, fallback_features
from gnnviz.datasets.held_out import with_held_out_edges
from gnnviz.datasets.node_features import KINDS
from gnnviz.datasets.task import UNLABELLED, Split, Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.models import MODELS
from gnnviz.training.experiment import Experiment
from gnnviz.training.run import Run
from tests.strategies import graph_of

NONE = np.zeros(0, dtype=int)
KARATE = datasets.load("karate").graph


def unlabelled(graph):
    return Task(graph, np.full(graph.node_count, UNLABELLED), (), Split(NONE, NONE, NONE))


def trained(graph, model="gae", **settings):
    settings = {"task": "links", "epochs": 2, **settings}
    (run := Run(Experiment.of("", model, settings), unlabelled(graph))).finish()
    return run


def as_set(pairs):
    return set(map(tuple, np.sort(pairs, axis=1).tolist()))


@given(st.integers(7, 20), st.integers(0, 1000), st.booleans())
def test_parts_share_no_pair_and_both_directions_go(count, seed, directed):
    random = np.random.default_rng(seed)
    ends = random.integers(count, size=(3 * count, 2))
    graph = graph_of(count, ends, directed=directed, weights=random.random(len(ends)))
    graph = replace(graph, edge_features=graph.weights[:, None])
    assume(10 <= len(graph.pairs) <= count * (count - 1) / 2 - 4)
    task = with_held_out_edges(unlabelled(graph), seed)
    links, seen, total = task.links, task.graph, len(graph.pairs)
    train, validation, test = (as_set(links.edges(part)) for part in links.split.parts().values())
    assert (len(validation), len(test)) == (max(1, round(total / 20)), round(total / 10))
    assert len(train) + len(validation) + len(test) == total
    assert train | validation | test == as_set(graph.pairs)

    held = np.concatenate([links.split.validation, links.split.test])
    decoys = as_set(links.pairs[held][~links.joined[held]])
    assert len(decoys) == len(validation | test)
    assert not decoys & as_set(graph.pairs)
    expected = graph.adjacency.toarray()
    for first, second in validation | test:
        expected[first, second] = expected[second, first] = 0
    np.testing.assert_array_equal(seen.adjacency.toarray(), expected)
    np.testing.assert_array_equal(seen.edge_features[:, 0], seen.weights)


def with_other_hidden_edges(graph):
    """Held-out edges move along, but not past the next edge, so that seed 0 still picks them."""
    links, pairs = with_held_out_edges(unlabelled(graph), 0).links, graph.pairs.tolist()
    for pair in as_set(graph.pairs) - as_set(links.edges(links.split.train)):
        moved = [pair[0], pair[1] + 1]
        if moved[1] < graph.node_count and moved not in pairs:
            pairs[pairs.index(list(pair))] = moved
    assert len(as_set(pairs) - as_set(graph.pairs)) >= 3
    return Graph.from_edges(graph.node_count, pairs)


TWINS = KARATE, with_other_hidden_edges(KARATE)


def learn_the_same(graphs, model, **settings):
    first, second = (trained(graph, model, **settings) for graph in graphs)
    outputs = [Network.at(run, 2).logits for run in (first, second)]
    return np.array_equal(*outputs) and first.history[2]["train"] == second.history[2]["train"]


@pytest.mark.parametrize("model", [name for name in MODELS if "links" in MODELS[name].tasks])
def test_no_model_can_tell_which_edges_are_hidden(model):
    """By its degrees, walks, spectra or sampled non-edges. The leak shows that the test can fail.

    It comes first, to fill every cache with what is known of the whole graphs.
    """
    assert not learn_the_same(TWINS, model, leak="on")
    assert learn_the_same(TWINS, model)


@pytest.mark.parametrize("kind", sorted({*FALLBACKS, *KINDS}))
def test_no_features_tell_which_edges_are_hidden(kind):
    if kind in FALLBACKS:  # as a file gets them, from all its edges
        graphs, settings = [replace(g, features=fallback_features(g, kind)) for g in TWINS], {}
    else:
        graphs, settings = TWINS, {"node_features": kind}
    assert not learn_the_same(graphs, "gae", leak="on", **settings)
    assert learn_the_same(graphs, "gae", **settings)


@pytest.mark.parametrize(
    ("task", "reason"),
    [
        (unlabelled(graph_of(1, [(0, 0)])), "has 0 edges between different nodes, and .* needs 10"),
        (unlabelled(graph_of(30, [(n, n + 1) for n in range(9)])), "has 9 edges"),
        (unlabelled(graph_of(8, np.argwhere(np.ones((8, 8)))[2:])), "0 pairs of .* needs 4"),
        (datasets.load("toy-bond-count"), "within one graph, and this data holds"),
    ],
)
def test_refuses_with_the_reason(task, reason):
    with pytest.raises(GnnvizError, match=reason):
        Run(Experiment.of("", "gae"), task)


def test_a_large_graph_without_features_learns_who_its_nodes_are():
    count = MOST_ONE_HOT + 1
    ring = graph_of(count, [(n, (n + step) % count) for n in range(count) for step in (1, 2)])
    task = unlabelled(replace(ring, features=fallback_features(ring, "structural")))
    links, labels = (Experiment.of("", model, {}, task.recipe) for model in ("gae", "gcn"))
    assert (links.training.node_features, labels.training.node_features) == ("one-hot", "given")
    run = Run(links.lasting(epochs=5), task)
    run.finish()
    assert run.scores(5)["validation"]["auc"] > run.scores(0)["validation"]["auc"] + 0.03
    own = np.random.default_rng(0).normal(size=(count, 7))
    assert unlabelled(replace(ring, features=own)).recipe == {}


def test_memory_grows_with_the_edges_even_around_a_hub():
    def peak(count):
        ends = np.random.default_rng(0).integers(count, size=(count, 2))
        graph = graph_of(count, np.vstack([ends, np.arange(count)[:, None] * [0, 1]]))
        tracemalloc.start()
        found_links(Network.at(trained(graph, epochs=1), 1), 0)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(100)  # with the imports
    assert peak(20_000) < 6 * peak(4_000)


def test_a_worker_finds_the_same():
    network = Network.at(trained(KARATE), 2)
    here, there = (found_links(one, 3) for one in (network, pickle.loads(pickle.dumps(network))))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(there)).chances, here.chances)
