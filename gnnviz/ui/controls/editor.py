"""The graph editor. assets/views/editor.js draws it."""

from typing import Any

import streamlit as st

from gnnviz.datasets import drawing_state as limits
from gnnviz.datasets.drawing import why_too_large
from gnnviz.datasets.task import Task
from gnnviz.ui import canvas
from gnnviz.ui.messages import say
from gnnviz.ui.state import selection, workspace
from gnnviz.ui.state.own_graph import adopt


def editor(task: Task) -> None:
    """Show this task for editing. Each edit makes the drawing the visitor's own graph."""
    desk = workspace.current().desk
    sheet = desk.open(task)
    if sheet is None:
        say(f"{why_too_large(task)} Choose a smaller one, or draw your own.", "notice")
        st.button("New blank graph", type="primary", on_click=desk.start_blank, args=[task])
        return

    def received(message: Any) -> None:
        # An interrupted rerun may have adopted a later task than the one drawn here.
        if drawn := desk.receive(message, _own_if_chosen() or task):
            adopt(drawn)

    # Before the browser hears that an edit is saved, a reload must already lead to it.
    selection.write_link()
    data = {
        "drawing": sheet.drawing,
        "author": sheet.author,
        "revision": sheet.revision,
        "summary": sheet.summary,
        "problem": sheet.problem,
        "tidied": sheet.tidied,
        "limits": {
            "nodes": limits.MOST_NODES,
            "edges": limits.MOST_EDGES,
            "classes": limits.MOST_CLASSES,
            "name": limits.LONGEST_NAME,
        },
    }
    canvas.show("editor", data, received)


def _own_if_chosen() -> Task | None:
    return workspace.current().own if selection.current().data == selection.OWN else None
