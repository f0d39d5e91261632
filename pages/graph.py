"""Choose, draw or load a graph, and look at it."""

import streamlit as st

from gnnviz import datasets
from gnnviz.datasets.task import Task
from gnnviz.ui import canvas
from gnnviz.ui.controls import loader
from gnnviz.ui.controls.data_picker import chosen_task, data_picker
from gnnviz.ui.controls.editor import editor
from gnnviz.ui.controls.generator_menu import generator_menu
from gnnviz.ui.controls.save_menu import save_menu
from gnnviz.ui.explanation import explanation_row, tabs
from gnnviz.ui.messages import explained
from gnnviz.ui.scene import scene_of
from gnnviz.ui.state import selection
from gnnviz.ui.state.focus import focus_on
from gnnviz.ui.views.gallery import Pages
from gnnviz.ui.views.graph import collection, find_node, overview, scene_around
from gnnviz.ui.widgets import search_box


def look(task: Task) -> None:
    dataset = datasets.DATASETS.get(selection.current().data)
    summary = f"{dataset.summary} :gray[{dataset.credit}.]" if dataset else "Your own graph."
    with explanation_row():
        st.markdown(summary, width="stretch")
        typed = "" if task.level == "graph" else search_box(task.graph.fingerprint)
    if task.level == "graph":
        pages = Pages("collection", focus_on(task))
        canvas.show("collection", collection(task, pages), pages.receive)
        return
    found, scene = None, scene_of(task)
    if typed.strip():
        with notices, explained():
            found = find_node(task.graph, typed)
            scene = scene_around(task, found)
    canvas.show("graph", overview(task, scene, found))


def draw(task: Task) -> None:
    """Of a collection, the graph that was last looked at."""
    editor((focus_on(task).task if task.level == "graph" else task).for_drawing)


def load(task: Task) -> None:
    left, middle, right = st.columns([5, 10, 9], gap="medium")
    with left:
        loader.inputs()
    with middle:
        loader.receipt()
    with right:
        canvas.show("preview", {"scene": scene_of(task)})


toolbar = st.container(key="toolbar", horizontal=True, vertical_alignment="center")
notices = st.container(key="notices")
with notices:
    loader.read_what_was_offered()
with toolbar:
    data_picker()
    views = {"Look": look, "Draw": draw, "Load": load}
    view = views[tabs(list(views))]
    generator_menu()
with notices:
    task = chosen_task()
with toolbar:
    save_menu(task)
    st.space("stretch")
    st.page_link("pages/train.py", label="Train on it", icon=":material/arrow_forward:")
view(task)
