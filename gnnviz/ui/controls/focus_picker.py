"""Choose a graph of a collection by its number, a molecule by its SMILES and a node by its name."""

from functools import partial
from typing import Any

import streamlit as st

from gnnviz.datasets.molecules import UNMATCHED, scheme_of
from gnnviz.datasets.task import Task
from gnnviz.session import focus
from gnnviz.ui import state
from gnnviz.ui.messages import explained
from gnnviz.ui.widgets import bound, search_box


def focus_picker(task: Task, notices: Any) -> None:
    session = state.current()
    if not scheme_of(task):
        with notices, explained():
            focus.check_smiles(session, task)
    if name := session.selection.newly("node"):
        with notices, explained():
            focus.find(session, task, name)
    st.space("stretch")
    if task.level == "graph":
        _smiles_box(task)
        chosen, count = focus.focus_on(session, task), task.graph.graph_count
        number = None if session.selection.option("smiles") else chosen.item + 1

        def changed(typed: int | None) -> None:
            focus.receive(session, task, {"graph": (typed or 1) - 1})

        shown = bound("graph", number, changed)
        shown.update(label_visibility="collapsed", width=140)
        with st.container(horizontal=True, vertical_alignment="center", width="content"):
            st.markdown(f"Graph, of {count:,}", width="content")
            st.number_input("Graph", 1, count, number, placeholder="No.", **shown)
        return
    typed = search_box(task.graph.fingerprint)
    # Only a new name moves the focus, so that clicks still do.
    if typed.strip() and typed != st.session_state.get("found"):
        with notices, explained():
            focus.find(session, task, typed)
            st.session_state["found"] = typed


def _smiles_box(task: Task) -> None:
    session = state.current()
    typed, why_not = session.selection.option("smiles"), UNMATCHED.get(session.selection.data)
    if not (typed or why_not or scheme_of(task)):
        return
    st.text_input(
        "Type a molecule as SMILES",
        typed,
        placeholder=f"No SMILES: {why_not}" if why_not else "Type a molecule as SMILES, like CCO",
        autocomplete="off",
        icon=":material/science:",
        label_visibility="collapsed",
        width=340,
        **bound("smiles", typed, partial(focus.type_smiles, session)),
    )
