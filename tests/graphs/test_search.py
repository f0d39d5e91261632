import pytest

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.search import find_node, findable_names

GRAPH = Graph.from_edges(5, [], names=["Anna", "Bob", "Anna", "Anna (2)", "Annabel"])


@pytest.mark.parametrize("typed", ["Anna", " anna"])
def test_a_shared_name_says_how_to_reach_each_node(typed):
    with pytest.raises(GnnvizError, match=r"2 nodes are named .* 'Anna \(1\)', 'Anna \(3\)'\.$"):
        find_node(GRAPH, typed)


def test_every_node_can_be_found():
    assert [find_node(GRAPH, name.upper()) for name in findable_names(GRAPH)] == [0, 1, 2, 3, 4]
    assert find_node(GRAPH, "bel") == 4
