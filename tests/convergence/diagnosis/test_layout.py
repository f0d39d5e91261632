from collections import namedtuple

import numpy as np
import pytest

from gnnviz import GnnvizError
from gnnviz.convergence.diagnosis.layout import Layout


@pytest.mark.parametrize(
    ("shape", "known", "axis", "count", "says"),
    [
        ((34, 16), {}, 0, 34, True),
        ((34,), {}, 0, 34, False),
        ((), {}, 0, 1, False),
        ((1, 34, 16), {}, 1, 34, True),
        ((34, 16), {"node_count": 34}, 0, 34, False),
        ((34, 34), {"node_count": 34}, 0, 34, True),
        ((64, 34), {"node_count": 34}, 1, 34, True),
        ((2, 16, 34), {"node_count": 34}, 2, 34, True),
        ((34, 34), {"node_axis": -1}, 1, 34, False),
        ((40, 35), {"node_count": 34, "or_more": True}, 0, 40, True),
        ((16, 35), {"node_count": 34, "or_more": True}, 1, 35, True),
    ],
)
def test_finds_the_nodes_and_says_when_it_assumed(shape, known, axis, count, says):
    layout = Layout.of(np.zeros(shape), **known)
    assert (layout.parts[0].node_axis, layout.node_count) == (axis, count)
    assert bool(layout.assumed) == says
    assert layout.by_node([np.zeros(shape)]).shape[0] == count


def test_takes_a_nested_state_apart_and_back():
    pair = namedtuple("pair", "h c")
    h, c, flow = np.arange(10.0).reshape(2, 5), np.arange(5.0), np.zeros((7, 2))
    state = {"nodes": pair(h, c), "rest": [flow, 0.5]}
    layout = Layout.of(state, node_count=5, edge_count=7)
    axes = [(part.node_axis, part.edge_axis) for part in layout.parts]
    assert axes == [(1, None), (0, None), (None, 0), (None, None)]
    leaves = layout.leaves(dict(reversed(state.items())))
    again = layout.rebuilt(leaves)
    assert again["nodes"].h is h
    assert again["rest"][0] is flow
    assert layout.by_node(leaves)[3].tolist() == [3, 8, 3]
    assert "state['rest'][1] (one number) belongs to no node" in layout.assumed


def test_an_axis_for_each_part_settles_a_ring():
    layout = Layout.of((np.zeros((5, 2)), np.zeros((5, 2))), (None, 0), 5, 5)
    assert [(part.node_axis, part.edge_axis) for part in layout.parts] == [(None, 0), (0, None)]
    assert not layout.assumed


@pytest.mark.parametrize(
    ("start", "known", "words"),
    [
        (np.zeros((4, 3)), {"node_axis": 2}, "names no axis"),
        (np.zeros((4, 3)), {"node_axis": True}, "whole number"),
        (np.zeros((4, 3)), {"node_axis": (0,)}, "whole number"),
        (np.zeros((4, 3)), {"node_count": 2}, "graph has 2 nodes"),
        (np.zeros((4, 3)), {"node_count": 4, "node_axis": 1}, "graph has 4 nodes"),
        ((np.zeros(4), np.zeros(3)), {"node_axis": (0, 0)}, "Write None"),
        ((np.zeros(4), np.zeros(3)), {"node_axis": (0,)}, "tuple of 2"),
        ({}, {}, "empty"),
    ],
)
def test_refuses_what_does_not_fit(start, known, words):
    with pytest.raises(GnnvizError, match=words):
        Layout.of(start, **known)
