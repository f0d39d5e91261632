"""Choose a graph of a collection by its number, and a node by its name."""

from typing import Any

import streamlit as st

from gnnviz.ui.messages import explained
from gnnviz.ui.state import selection
from gnnviz.ui.state.focus import Focus
from gnnviz.ui.views.graph import find_node
from gnnviz.ui.widgets import bound, search_box


def focus_picker(focus: Focus, notices: Any) -> None:
    st.space("stretch")
    if focus.whole.level == "graph":
        count = focus.whole.graph.graph_count
        st.markdown(f"Graph, of {count:,}", width="content")
        st.number_input(
            "Graph",
            1,
            count,
            focus.graph + 1,
            label_visibility="collapsed",
            width=140,
            **bound("graph", focus.graph + 1, lambda number: focus.open((number or 1) - 1)),
        )
        return
    if name := selection.newly("node"):
        with notices, explained():
            focus.choose(find_node(focus.task.on_nodes.graph, name))
    typed = search_box(focus.task.graph.fingerprint)
    # Only a new name moves the focus, so that clicks still do.
    if typed.strip() and typed != st.session_state.get("found"):
        with notices, explained():
            focus.choose(find_node(focus.task.on_nodes.graph, typed))
            st.session_state["found"] = typed


def remember_node(focus: Focus) -> None:
    """In the link, so that whoever opens it sees the same node explained."""
    if focus.whole.level != "graph":
        graph = focus.task.on_nodes.graph
        name = graph.name(focus.node)
        unique = graph.names is None or graph.names.count(name) == 1
        selection.current().options["node"] = name * unique
        selection.write_link()
