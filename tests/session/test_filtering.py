"""A designed filter and its signal, through the address."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gnnviz import datasets
from gnnviz.figures.signals import SIGNALS
from gnnviz.session.filtering import filtering_on, receive
from gnnviz.session.session import Session
from gnnviz.session.visitors import Visitors
from gnnviz.spectral.families import FAMILIES, GAINS, KNOTS, TOP, WIDTHS, Filter

KARATE = datasets.load("karate")
FILTERS = st.fixed_dictionaries(
    {
        "family": st.sampled_from(FAMILIES),
        "centre": st.floats(0, TOP),
        "width": st.floats(*WIDTHS),
        "gains": st.lists(st.floats(*GAINS), min_size=KNOTS, max_size=KNOTS),
    }
)


def opened(link, visitors=None):
    session = Session(visitors or Visitors(), "a")
    session.read_address("spectral", link)
    return session, filtering_on(session, KARATE)


@settings(max_examples=25)
@given(
    FILTERS,
    st.sampled_from(SIGNALS),
    st.dictionaries(st.integers(0, 33), st.sampled_from([-1, 0, 1])),
    st.integers(0, 33),
)
def test_a_link_brings_the_filter_and_the_signal(designed, kind, strokes, node):
    sender, first = opened({})
    painted = [strokes.get(place, float(value)) for place, value in enumerate(first.painted)]
    receive(sender, KARATE, {"filter": designed, "painted": painted, "node": node})
    sent = filtering_on(sender, KARATE, kind=kind, feature=node)
    receiver, got = opened(sender.link())
    assert receiver.selection.complaints == []
    assert np.array_equal(got.signal, sent.signal)
    grid = np.linspace(0, TOP, 50)
    assert np.allclose(got.filter(grid), sent.filter(grid), atol=0.01)


def test_a_link_leaves_the_visitors_own_curve_alone():
    mine, _ = opened({}, visitors := Visitors())
    filtering_on(mine, KARATE, filter=(drawn := Filter("By hand", gains=(0.5,) * KNOTS)))
    assert opened({"filter": "family:heat"}, visitors)[1].filter.family == "Heat"
    assert filtering_on(mine, KARATE).filter == opened({}, visitors)[1].filter == drawn


@pytest.mark.parametrize(
    ("key", "text"),
    [
        ("filter", "family:notch"),
        ("filter", "gains:1 2"),
        ("filter", "width:nan"),
        ("filter", "a;b"),
        ("signal", "node:34"),
        ("signal", "strokes:é"),
        ("signal", "strokes:eJwDAAAAAAE="),
    ],
)
def test_a_wrong_part_is_named_and_left_out(key, text):
    session, got = opened({key: text})
    (complaint,) = session.selection.complaints
    assert key in complaint
    assert got.filter == Filter()
    assert session.link()[key] != text
