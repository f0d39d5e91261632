"""Which of a widget's reports count as the visitor's doing."""

import pytest
import streamlit as st

from gnnviz.ui.widgets import bound


@pytest.fixture
def report(monkeypatch):
    """Do as Streamlit does when it thinks that a widget has changed."""
    monkeypatch.setattr(st, "session_state", {})

    def send(widget, value):
        st.session_state[widget["key"]] = value
        widget["on_change"]()

    return send


def test_a_replaced_widget_does_not_undo_the_change_that_replaced_it(report):
    heard = []
    old = bound("mu", 0.9, heard.append)
    st.session_state[old["key"]] = 0.9
    assert bound("mu", 1.02, heard.append)["key"] != old["key"]
    report(old, 0.9)
    assert heard == []
    report(old, 0.5)  # moved by hand, on a slow line
    assert heard == [0.5]


def test_a_widget_that_left_with_its_page_reports_nothing(report):
    bound("tab", "Progress", pytest.fail)["on_change"]()


def test_a_move_there_and_back_between_two_drawings_counts_twice(report):
    heard = []
    widget = bound("mu", 0.9, heard.append)
    report(widget, 0.95)
    report(widget, 0.9)
    assert heard == [0.95, 0.9]
