"""Choose, draw or load a graph, and look at it."""

from functools import partial

import streamlit as st

from gnnviz import datasets
from gnnviz.datasets.task import Task
from gnnviz.figures.graph import collection, overview
from gnnviz.figures.payload import Payload
from gnnviz.figures.scene import scene_around, scene_of
from gnnviz.figures.tabs import TABS
from gnnviz.graphs.search import find_node
from gnnviz.session import focus, pictures
from gnnviz.ui import canvas, state
from gnnviz.ui.controls import loader
from gnnviz.ui.controls.data_picker import chosen_task, data_picker
from gnnviz.ui.controls.editor import editor
from gnnviz.ui.controls.generator_menu import generator_menu
from gnnviz.ui.controls.save_menu import save_menu
from gnnviz.ui.explanation import row, tabs
from gnnviz.ui.messages import explained
from gnnviz.ui.widgets import search_box


def look(task: Task) -> None:
    dataset = datasets.DATASETS.get(session.selection.data)
    summary = f"{dataset.summary} :gray[{dataset.credit}.]" if dataset else "Your own graph."
    with row("explanation"):
        st.markdown(summary, width="stretch")
        typed = "" if task.level == "graph" else search_box(task.graph.fingerprint)
    if task.level == "graph":
        shown, chosen = focus.gallery_page(session, "look", task), focus.focus_on(session, task)
        received = partial(focus.receive_from_gallery, session, "look", task)
        canvas.show(pictures.of_data(session, collection, task, shown, chosen.item), received)
        return
    found, scene = None, scene_of(task)
    if typed.strip():
        with notices, explained():
            found = pictures.by_size(session, task, find_node, task.graph, typed)
            scene = pictures.by_size(session, task, scene_around, task, found)
    canvas.show(pictures.of_data(session, overview, task, scene, found))


def draw(task: Task) -> None:
    """Of a collection, the graph that was last looked at."""
    editor((focus.focus_on(session, task).task if task.level == "graph" else task).for_drawing)


def load(task: Task) -> None:
    left, middle, right = st.columns([5, 12, 7], gap="medium")
    with left:
        loader.inputs()
    with middle:
        loader.receipt()
    with right:
        canvas.show(Payload("preview", {}, (scene_of(task),)))


session, toolbar, notices = state.current(), row("toolbar"), st.container(key="notices")
with notices:
    loader.read_what_was_offered()
with toolbar:
    data_picker()
    view = {"look": look, "draw": draw, "load": load}[tabs(TABS["graph"].values()).name]
    generator_menu()
with notices:
    task = chosen_task()
with toolbar:
    save_menu(task)
    st.space("stretch")
    st.page_link("pages/train.py", label="Train on it", icon=":material/arrow_forward:")
view(task)
