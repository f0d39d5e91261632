"""Symmetry, the Weisfeiler–Leman test and the attack, each against something independent."""

import pickle
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import gnnviz
from gnnviz import GnnvizError
from gnnviz.analysis.telling_apart import compared
from gnnviz.datasets.pairs import FAMOUS
from gnnviz.datasets.sketch import Sketch
from gnnviz.figures.scene import SERVED
from gnnviz.models import MODELS
from gnnviz.models.parts.spec import Groundwork
from tests.own import zoo


@cache
def trained(data="karate", model="gcn", epochs=60):
    return gnnviz.train(data, model, epochs=epochs)


def drawn(sketch):
    graph = nx.Graph()
    graph.add_nodes_from((n, {"colour": str(colour)}) for n, colour in enumerate(sketch.colours))
    graph.add_edges_from(sketch.edges)
    return graph


def partition(labels):
    return {frozenset(n for n, own in enumerate(labels) if own == label) for label in labels}


@st.composite
def sketches(draw):
    count, seed = draw(st.integers(1, 9)), draw(st.integers(0, 10_000))
    graph = nx.gnp_random_graph(count, draw(st.sampled_from([0.15, 0.3, 0.6])), seed)
    colours = np.random.default_rng(seed).integers(draw(st.integers(1, 3)), size=count)
    return Sketch.of([[n, n * n] for n in graph], graph.edges, colours)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(sketches(), sketches())
def test_colours_part_nodes_as_networkx_does_and_bound_the_network(left, right):
    found, both = compared(left, right), nx.disjoint_union(drawn(left), drawn(right))
    trial = found.trials["painted", "sum"]
    hashes = nx.weisfeiler_lehman_subgraph_hashes(
        both, node_attr="colour", iterations=len(trial.colours) - 1, include_initial_labels=True
    )
    for k, colours in enumerate(trial.colours):
        assert partition(colours.tolist()) == partition([hashes[node][k] for node in both])
    for trial in found.trials.values():
        told = len(trial.gaps) if trial.told_at is None else trial.told_at
        assert not trial.gaps[:told].any()
        assert trial.gaps[told : told + 1].all()
    assert Sketch.read(left.text) == left


@pytest.mark.parametrize("seed", range(12))
def test_regular_graphs_fool_the_test_but_not_the_search_for_an_isomorphism(seed):
    graphs = [nx.random_regular_graph(3, 8, 2 * seed + n) for n in (0, 1)]
    found = compared(*(Sketch.of(np.eye(8, 2), graph.edges) for graph in graphs))
    assert found.trials["painted", "sum"].told_at is None
    assert found.identical == nx.is_isomorphic(*graphs)


@pytest.mark.parametrize(
    ("name", "rounds"),
    [
        *((name, [None, None, None, 0]) for name in ("hexagon", "decalin", "prism", "skip-links")),
        *((name, [None] * 4) for name in ("rook", "twins")),
        ("star", [1, None, None, 0]),
        ("squares", [1, 1, None, 0]),
        ("branches", [2, None, None, 0]),
    ],
)
def test_famous_pairs_fool_what_their_notes_say(name, rounds):
    _, _, left, right = FAMOUS[name]
    found = compared(left, right)
    ways = [("painted", "sum"), ("painted", "mean"), ("painted", "max"), ("random-walk", "sum")]
    assert [found.trials[way].told_at for way in ways] == rounds
    assert found.identical == nx.is_isomorphic(drawn(left), drawn(right)) == (name == "twins")
    assert found.trials["random", "sum"].told_at == 0


@pytest.mark.parametrize(
    "text", ["", "0.0.0", "0.0.0~0.1", "0.0.9~", "a~", "0.0.0_" * 100 + "0.0.0~"]
)
def test_a_damaged_or_large_graph_of_a_link_is_refused(text):
    with pytest.raises(GnnvizError, match=r"damaged|at most 100 nodes"):
        Sketch.read(text)


def test_a_pair_may_be_empty_or_of_ones_own_graphs():
    empty, one = Sketch.read("~"), Sketch.read("0.0.0~")
    assert (compared(empty, empty).identical, compared(empty, one).identical) == (True, False)
    data = (
        trained().show("telling-graphs-apart", left=nx.path_graph(5), right=nx.star_graph(4)).data
    )
    assert [len(set(data[f"{side} colours"][-1])) for side in ("left", "right")] == [3, 2]


@pytest.mark.parametrize("data", ["karate", "bridges", "chains"])
def test_outputs_follow_their_nodes_unless_neighbours_are_read_in_order(data):
    found = trained(data).show("symmetry").data
    assert (found["numbers"][1:] != found["numbers"][0]).mean() > 0.8
    assert np.allclose(found["outputs"], found["outputs"][0], atol=1e-5)
    assert (found["predictions"][0] == trained(data).predictions[found["items"]]).all()
    # In a one-way chain, a node has a single sender, and so no order to read in.
    assert (np.ptp(found["in order/outputs"], axis=0).max() > 0.1) == (data != "chains")


def test_a_model_that_reads_node_numbers_is_found_out():
    class ByNumber(zoo.Net):
        def forward(self, x, edge_index):
            return super().forward(x + torch.arange(len(x))[:, None], edge_index)

    found = gnnviz.train(zoo.karate(), ByNumber, epochs=2).show("symmetry")
    assert "same answer" not in found._payload.values["networks"][0]["sentences"][1]


def margin(logits, first):
    return logits[first] - np.delete(logits, first).max()


def replayed(result, changes, removed, **options):
    return result.what_if(add=changes[~removed], remove=changes[removed], **options)


def test_each_step_is_the_networks_and_the_first_is_the_best_at_the_node():
    result, node = trained(), 24
    found, first = result.show("attack", node=node).data, result.predictions[node]
    changes, removed, margins = found["changes"], found["removed"], found["margins"]
    for made, claimed in enumerate(margins):
        logits = replayed(result, changes[:made], removed[:made])
        assert margin(logits[node], first) == pytest.approx(claimed, abs=1e-5)
    assert margins[-1] < 0 < margins[:-1].min()
    for kept in map(list, combinations(range(len(changes)), len(changes) - 1)):
        assert replayed(result, changes[kept], removed[kept])[node].argmax() == first
    around = nx.karate_club_graph()[node]
    singles = [
        replayed(result, np.array([[node, other]]), np.array([other in around]))[node]
        for other in {*range(34)} - {node}
    ]
    assert margins[1] <= min(margin(logits, first) for logits in singles) + 1e-5
    assert found["random margins"].shape == (20, len(margins))
    assert np.median(found["random margins"][:, -1]) > 0


def test_an_own_model_is_attacked_as_its_own_code_confirms():
    data = zoo.karate()
    result = gnnviz.train(data, zoo.Net, epochs=30)
    found, module = result.show("attack").data, zoo.Net().eval()
    module.load_state_dict(result.state_dict())
    joined = torch.zeros(34, 34, dtype=torch.bool).index_put(
        tuple(data.edge_index), torch.tensor(True)
    )
    for a, b in found["changes"]:
        joined[a, b] = joined[b, a] = ~joined[a, b]
    node, logits = found["node"], module(data.x, joined.nonzero().T).detach().numpy()
    assert margin(logits[node], result.predictions[node]) == pytest.approx(
        found["margins"][-1], abs=1e-4
    )
    assert found["margins"][-1] < 0


def test_an_attack_keeps_its_budget_and_says_when_it_cannot_work():
    assert "Allow more changes" in trained().show("attack", node="34", budget=2).caption
    assert "No change" in trained(model="mlp", epochs=1).show("attack").caption
    with pytest.raises(GnnvizError, match="no class to flip"):
        trained("toy-bond-count", epochs=0).show("attack")


@pytest.mark.parametrize("view", ["symmetry", "attack"])
def test_a_model_that_is_slow_to_prepare_is_refused(view, monkeypatch):
    result, slow = trained(), Groundwork("", print, (), seconds=5)
    monkeypatch.setattr(MODELS["gcn"], "groundwork", lambda spec, graph: slow)
    with pytest.raises(GnnvizError, match="about 5 s"):
        result.show(view)


def test_the_attacked_edge_itself_is_never_removed():
    found = trained("bridges").show("attack", budget=2).data
    graph = gnnviz.datasets.load("bridges").graph
    edge = graph.listed[found["node"] - graph.node_count]
    assert [graph.senders[edge], graph.receivers[edge]] not in found["changes"].tolist()
    assert found["margins"][-1] < found["margins"][0]


def test_a_workers_scene_is_served_where_it_arrives():
    (scene,) = trained().show("attack", budget=1)._payload.scenes
    sent = pickle.dumps(scene)
    del SERVED[scene.key]
    arrived = pickle.loads(sent)
    assert SERVED[scene.key] is arrived
    SERVED[scene.key] = scene


@pytest.mark.parametrize("model", ["treelstm-childsum", "treelstm-nary"])
def test_a_shuffle_that_would_move_the_root_is_refused(model):
    result = gnnviz.train("tree-lookup", model, epochs=0, params={"hidden": 2})
    with pytest.raises(gnnviz.GnnvizError, match="first node as the root"):
        result.show("symmetry")
