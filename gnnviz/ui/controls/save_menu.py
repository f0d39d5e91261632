"""Download the graph."""

from functools import partial

import streamlit as st

from gnnviz.datasets.files.exported import export
from gnnviz.datasets.task import Task
from gnnviz.figures.graph_page import graph_page

_KINDS = {
    "graphml": "GraphML",
    "json": "Node-link JSON",
    "csv": "CSV",
    "html": "Interactive web page",
}


def save_menu(task: Task) -> None:
    """Each file is made only when its button is pressed."""
    if task.vocabulary:  # for which a graph file has no place
        return
    with st.popover("Save", icon=":material/download:"), st.container(width=260, gap="xsmall"):
        for kind, title in _KINDS.items():
            content = partial(_content, task, kind)
            st.download_button(title, content, f"graph.{kind}", on_click="ignore", width="stretch")
        st.caption(
            "The first three load back whole. The web page works offline. "
            "For a PNG, press :material/download: on the picture's panel."
        )


def _content(task: Task, kind: str) -> bytes:
    return graph_page(task).encode() if kind == "html" else export(task, kind)[1]
