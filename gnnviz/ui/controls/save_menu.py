"""Name the graph, or download it."""

from functools import partial

import streamlit as st

from gnnviz.datasets.task import Task
from gnnviz.figures.graph_page import graph_file
from gnnviz.serving.jobs import Size
from gnnviz.session.graphs import LONGEST_NAME
from gnnviz.session.pictures import with_scenes
from gnnviz.ui import keeping, state
from gnnviz.ui.widgets import bound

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
        _name_field(task)
        for kind, title in _KINDS.items():
            content = partial(
                state.current().compute, *with_scenes(graph_file, task, kind), size=Size.LONG
            )
            st.download_button(title, content, f"graph.{kind}", on_click="ignore", width="stretch")
        st.caption(
            "The first three load back whole. The web page works offline. "
            "For a PNG, press :material/download: on the picture's panel."
        )
        st.caption(keeping.sentence())


def _name_field(task: Task) -> None:
    graphs = state.current().workspace.graphs
    if kept := graphs.holding(task):
        field = bound(f"graph-name-{kept.key}", kept.name, partial(graphs.rename, kept))
        st.text_input("Name in the list of data", kept.name, LONGEST_NAME, **field)
