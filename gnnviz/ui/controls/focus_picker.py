"""Choose a graph of a collection by its number, and a node by its name."""

from typing import Any

import streamlit as st

from gnnviz.datasets.task import Task
from gnnviz.session import focus
from gnnviz.ui import state
from gnnviz.ui.messages import explained
from gnnviz.ui.widgets import bound, search_box


def focus_picker(task: Task, notices: Any) -> None:
    session = state.current()
    if name := session.selection.newly("node"):
        with notices, explained():
            focus.find(session, task, name)
    st.space("stretch")
    if task.level == "graph":
        count, number = task.graph.graph_count, focus.focus_on(session, task).item + 1

        def changed(typed: int | None) -> None:
            focus.receive(session, task, {"graph": (typed or 1) - 1})

        st.markdown(f"Graph, of {count:,}", width="content")
        shown = bound("graph", number, changed)
        st.number_input("Graph", 1, count, number, label_visibility="collapsed", width=140, **shown)
        return
    typed = search_box(task.graph.fingerprint)
    # Only a new name moves the focus, so that clicks still do.
    if typed.strip() and typed != st.session_state.get("found"):
        with notices, explained():
            focus.find(session, task, typed)
            st.session_state["found"] = typed
