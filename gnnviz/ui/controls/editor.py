"""The graph editor. assets/views/editor.js draws it."""

from typing import Any

import streamlit as st

from gnnviz.datasets import drawing_state as limits
from gnnviz.datasets.drawing import why_too_large
from gnnviz.datasets.task import Task
from gnnviz.figures.payload import Payload
from gnnviz.link import OWN
from gnnviz.session.data import all_data
from gnnviz.ui import canvas, state
from gnnviz.ui.messages import say

_OPENED = "editor-opened"


def editor(task: Task) -> None:
    """Show this task for editing. An edit of a data set adds it to the visitor's graphs."""
    session = state.current()
    work = session.workspace
    shown = work.editor.open(task, afresh=_OPENED not in st.session_state)
    st.session_state[_OPENED] = True
    if shown is None:
        say(f"{why_too_large(task)} Choose a smaller one, or draw your own.", "notice")
        st.button("New blank graph", type="primary", on_click=work.editor.start_blank, args=[task])
        return

    def received(message: Any) -> None:
        # An interrupted rerun may have adopted a later task than the one drawn here.
        own = work.own if session.selection.data == OWN else None
        if drawn := work.editor.receive(message, own if own and own.level == "node" else task):
            session.adopt(drawn)

    # Before the browser hears that an edit is saved, a reload must already lead to it.
    state.write_link()
    title = all_data(session).titles[session.selection.data]
    name = "" if shown.empty else title if work.graphs.holding(task) else f"{title}, edited"
    data = {
        "line": {**shown.line._asdict(), "name": name},
        "drawing": shown.drawing,
        "author": shown.author,
        "revision": shown.number,
        "summary": shown.summary,
        "problem": shown.problem,
        "tidied": shown.tidied,
        "limits": {
            "nodes": limits.MOST_NODES,
            "edges": limits.MOST_EDGES,
            "classes": limits.MOST_CLASSES,
            "name": limits.LONGEST_NAME,
        },
    }
    canvas.show(Payload("editor", data), received)
