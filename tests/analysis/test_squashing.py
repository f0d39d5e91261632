"""Bottlenecks against networkx, and sensitivity against a dense Jacobian."""

from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from gnnviz.analysis import squashing
from gnnviz.datasets.built_in.bottlenecks import barbell, binary_tree, tree_lookup
from gnnviz.errors import GnnvizError
from gnnviz.graphs.bottlenecks import shortcuts, traffic, with_virtual_nodes
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.operators import renormalised_adjacency
from gnnviz.link import PARAMS
from gnnviz.models.gcn import GCN
from tests.models.building import side_by_side
from tests.strategies import graph_of


@st.composite
def connected(draw):
    count = draw(st.integers(3, 7))
    nodes = st.integers(0, count - 1)
    more = draw(st.lists(st.tuples(nodes, nodes), max_size=3))
    return graph_of(count, [(n, draw(st.integers(0, n - 1))) for n in range(1, count)] + more)


@settings(max_examples=12)
@given(connected())
def test_traffic_is_the_mean_squared_current(graph):
    twin = nx.Graph(graph.pairs.tolist())
    laplacian = nx.laplacian_matrix(twin, range(graph.node_count)).toarray()
    sources = [np.subtract(*pair) for pair in combinations(np.eye(graph.node_count), 2)]
    potentials = np.linalg.lstsq(laplacian, np.transpose(sources))[0]
    currents = np.subtract(*potentials[graph.pairs.T])
    np.testing.assert_allclose(traffic(graph), (currents**2).mean(axis=1), atol=1e-9)


@settings(max_examples=8)
@given(connected())
def test_each_added_edge_lowers_the_total_resistance_most(graph):
    twin = nx.Graph(graph.pairs.tolist())
    added = shortcuts(graph, 2).tolist()
    assert len(added) == min(2, len(list(nx.non_edges(twin))))
    for edge in added:
        totals = {
            tuple(sorted(other)): nx.effective_graph_resistance(nx.Graph([*twin.edges, other]))
            for other in nx.non_edges(twin)
        }
        assert totals[tuple(edge)] == pytest.approx(min(totals.values()))
        twin.add_edge(*edge)


def test_each_graph_gets_a_virtual_node_of_its_own():
    found = with_virtual_nodes(side_by_side(graph_of(2, [(0, 1)]), graph_of(2, [])))
    assert found.pairs.tolist() == [[0, 1], [0, 4], [1, 4], [2, 5], [3, 5]]
    assert found.graph_of.tolist() == [0, 0, 1, 1, 0, 1]
    assert not found.features[4:].any()


def test_sensitivity_equals_the_dense_jacobian():
    graph, sizes = Graph.from_edges(7, binary_tree(4).pairs, features=np.zeros((7, 4))), []
    a_hat = torch.tensor(renormalised_adjacency(graph).toarray())
    for seed in range(5):
        generator = torch.Generator().manual_seed(seed)
        first, last = (one.theta[:, 0].double() for one in GCN().build(graph, 4, generator).layers)
        x = torch.randn((7, 4), generator=generator, dtype=torch.float64)
        blocks = torch.autograd.functional.jacobian(
            lambda x, first=first, last=last: (a_hat @ (a_hat @ x @ first).relu() @ last)[3], x
        )
        sizes.append(blocks.square().sum(dim=(0, 2)).sqrt().numpy())
    np.testing.assert_allclose(squashing.sensitivity(GCN(), graph, 3), np.mean(sizes, axis=0))


@pytest.mark.parametrize("remedy", PARAMS["remedy"].choices[1:])
def test_each_remedy_makes_the_far_bell_heard(remedy):
    found = squashing.squashing(squashing.part_of_example("barbell"), remedy)
    assert found.fading("none") > 100 > 10 > found.fading(remedy)
    busiest = found.traffic["none"].argmax()
    assert barbell().pairs[busiest].tolist() == [8, 9]
    assert found.traffic["none"][busiest] == pytest.approx(9 * 9 / (18 * 17 / 2))


def test_a_large_graph_is_cut_down_and_a_lone_node_refused():
    path = graph_of(401, [(n, n + 1) for n in range(399)])
    part = squashing.part_around(path, 200)
    assert part.nodes.tolist() == list(range(188, 213))
    assert (part.nodes[part.node], part.note) == (200, "The nearest 25 of 401 nodes")
    with pytest.raises(GnnvizError, match="no neighbours"):
        squashing.part_around(path, 400)


def test_a_roots_class_is_the_value_of_the_leaf_with_its_key():
    task = tree_lookup(4)
    trees = task.graph.features.reshape(-1, 7, 12)
    matches = np.einsum("tk,tnk->tn", trees[:, 0, :4], trees[:, :, 4:8])
    assert (matches.sum(axis=1) == 1).all()
    values = np.einsum("tn,tnv->tv", matches, trees[:, :, 8:]).argmax(axis=1)
    assert values.tolist() == task.targets[::7].tolist()
