"""t-SNE or PCA of any layer, still or in motion, linked to the graph."""

from functools import partial

import streamlit as st

from gnnviz.figures.embeddings import series_of, tabs_for
from gnnviz.figures.plots import Plot, linked_plot, plots_side_by_side
from gnnviz.session import embeddings
from gnnviz.session.embeddings import Scatter
from gnnviz.session.focus import focus_on
from gnnviz.ui import canvas, state
from gnnviz.ui.controls.embedding import layer_picker, method_picker
from gnnviz.ui.explanation import row, tabs
from gnnviz.ui.run_page import RunPage, open_run_page

shown: list[Plot] = []
session = state.current()


def table() -> bytes:
    return embeddings.table(session, shown)


page: RunPage = open_run_page(
    files=lambda: {"Coordinates (CSV)": ("coordinates.csv", table)},
    plays_epochs=lambda spec: state.current().selection.view == "epochs",
)
live, task = page.live, page.task
with row("tabs"):
    tab = tabs(tabs_for(page.experiment.model).values())
    st.space("stretch")
    if tab.name not in ("layers", "iterations"):
        layer_picker(live)
    method = method_picker()
    if not session.selection.option("hide"):
        st.page_link("pages/inspect.py", label="Inspect", icon=":material/frame_inspect:")
if method.name != "PCA":
    embeddings.warm_up(session)
page.explain(tab)


def chosen() -> list[Scatter]:
    """While the run trains, one picture follows it."""
    name = "picture" if page.playing and tab.name != "before-and-after" else tab.name
    series = series_of(name, live.run, live.epoch, embeddings.layer_of(session, live), method)
    return [
        Scatter(live, subject, one, page.playing and subject == [*series][-1])
        for subject, one in series.items()
    ]


def draw() -> None:
    scatters = chosen()
    page.wait_for(embeddings.advance(session, scatters))
    shown[:] = [scatter.plot for scatter in scatters]
    partly = page.playing and (method.name != "PCA" or tab.name != "picture")
    pending = "The rest follows when training stops" * partly
    if len(shown) > 1:
        payload = page.picture(plots_side_by_side, shown[:], pending)
    else:
        item = focus_on(session, task).item if task.level == "graph" else None
        places = embeddings.selected(session, task)
        payload = page.picture(linked_plot, shown[0], places, item, pending)
    canvas.show(payload, partial(embeddings.receive, session, task))


page.follow(draw)
