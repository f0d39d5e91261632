import networkx as nx
import numpy as np
import pytest

from gnnviz.datasets.built_in.generators import GENERATORS
from gnnviz.errors import GnnvizError
from gnnviz.graphs.statistics import statistics


@pytest.mark.parametrize(
    ("kind", "settings", "expected"),
    [
        ("Path", {"nodes": 5}, nx.path_graph(5)),
        ("Ring", {"nodes": 5}, nx.cycle_graph(5)),
        ("Star", {"leaves": 5}, nx.star_graph(5)),
        ("Grid", {"rows": 2, "columns": 3}, nx.ladder_graph(3)),
        ("Tree", {"children": 3, "depth": 2}, nx.full_rary_tree(3, 13)),
        ("Barbell", {"clique": 4, "bridge": 2}, nx.barbell_graph(4, 2)),
        ("Bipartite", {"top": 2, "bottom": 3, "probability": 1}, nx.complete_bipartite_graph(2, 3)),
        ("Erdős–Rényi", {"nodes": 5, "probability": 1}, nx.complete_graph(5)),
        ("Small world", {"nodes": 9, "rewiring": 0}, nx.circulant_graph(9, [1, 2])),
    ],
)
def test_shapes(kind, settings, expected):
    graph = GENERATORS[kind](**settings).generate().graph
    assert nx.is_isomorphic(nx.Graph(graph.pairs.tolist()), expected)


@pytest.mark.parametrize("kind", GENERATORS.values())
def test_a_seed_repeats_and_every_class_is_trained(kind):
    first, second = kind().generate(3), kind().generate(3)
    assert first.graph.fingerprint == second.graph.fingerprint
    assert set(first.targets[first.split.train]) == set(range(len(first.class_names)))
    if first.graph.positions is not None:
        assert len(np.unique(first.graph.positions.round(9), axis=0)) == first.graph.node_count


@pytest.mark.parametrize("homophily", [0, 0.3, 0.9])
def test_the_block_model_has_its_homophily_at_a_constant_degree(homophily):
    task = GENERATORS["Stochastic block model"](nodes=600, homophily=homophily).generate()
    found = statistics(task.graph, task.targets)
    assert found.homophily == pytest.approx(homophily, abs=0.04)
    assert found.mean_degree == pytest.approx(6, rel=0.08)


@pytest.mark.parametrize(
    ("kind", "settings", "words"),
    [
        ("Tree", {"children": 10, "depth": 9}, "past the limit"),
        ("Erdős–Rényi", {"nodes": 2000, "probability": 1}, "past the limit"),
        ("Barabási–Albert", {"nodes": 3, "links": 3}, "fewer links"),
        ("Stochastic block model", {"nodes": 8, "degree": 20}, "Lower the degree"),
    ],
)
def test_impossible_settings_say_what_to_change(kind, settings, words):
    with pytest.raises(GnnvizError, match=words):
        GENERATORS[kind](**settings).generate()
