"""t-SNE or PCA of any layer, still or in motion, linked to the graph."""

from functools import partial

import streamlit as st

from gnnviz.analysis.embeddings import Embedding
from gnnviz.figures.embeddings import coordinates, linked, series_of, side_by_side, tabs_for
from gnnviz.session import embeddings
from gnnviz.session.focus import focus_on
from gnnviz.ui import canvas, state
from gnnviz.ui.controls.embedding import layer_picker, method_picker
from gnnviz.ui.explanation import row, tabs
from gnnviz.ui.run_page import RunPage, open_run_page

shown: dict[str, Embedding] = {}
page: RunPage = open_run_page(
    files=lambda: {"Coordinates (CSV)": ("coordinates.csv", lambda: coordinates(page.task, shown))},
    plays_epochs=lambda spec: state.current().selection.view == "epochs",
)
session, live, task = state.current(), page.live, page.task
with row("tabs"):
    tab = tabs(tabs_for(page.experiment.model).values())
    st.space("stretch")
    if tab.name not in ("layers", "iterations"):
        layer_picker(live)
    method = method_picker()
    if not session.selection.option("hide"):
        st.page_link("pages/inspect.py", label="Inspect", icon=":material/frame_inspect:")
if page.playing and method.name != "PCA":
    embeddings.warm_up(session, task)
page.explain(tab)


def chosen() -> dict[str, Embedding]:
    """By what each is of. While the run trains, one picture follows it."""
    name = "picture" if page.playing and tab.name != "before-and-after" else tab.name
    series = series_of(name, live.run, live.epoch, embeddings.layer_of(session, live), method)
    return {
        subject: embeddings.embedding_of(live, one, page.playing and subject == [*series][-1])
        for subject, one in series.items()
    }


def draw() -> None:
    global shown
    shown = chosen()
    page.wait_for(embeddings.advance(session, *shown.values()))
    partly = page.playing and (method.name != "PCA" or tab.name != "picture")
    pending = "The rest follows when training stops" * partly
    if len(shown) > 1:
        payload = side_by_side([(task, *each) for each in shown.items()], pending)
    else:
        item = focus_on(session, task).item if task.level == "graph" else None
        ((subject, embedding),) = shown.items()
        places = embeddings.selected(session, task)
        payload = linked(task, subject, embedding, places, item, pending)
    canvas.show(payload, partial(embeddings.receive, session, task))


page.follow(draw)
