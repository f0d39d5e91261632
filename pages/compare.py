"""Set runs side by side, or sweep one setting."""

from functools import partial

import streamlit as st

from gnnviz.embedding.frames import Method
from gnnviz.figures import compare
from gnnviz.figures.embeddings import Series, side_by_side
from gnnviz.figures.tabs import TABS
from gnnviz.session import embeddings, focus
from gnnviz.session.comparison import compared_with, names
from gnnviz.session.live import LiveRun
from gnnviz.ui import canvas, jobs, state
from gnnviz.ui.controls.embedding import layer_picker, method_picker
from gnnviz.ui.controls.sweep_form import sweep_form
from gnnviz.ui.explanation import row, tabs
from gnnviz.ui.run_page import open_run_page

session, page = state.current(), open_run_page()
with (beside := row("tabs")):
    tab = tabs(TABS["compare"].values())
    st.markdown(tab.caption, width="stretch")


def run_picker(letter: str, titles: list[str], first: int) -> int:
    named = [f"{letter}: {title}" for title in titles]
    first = min(first, len(named) - 1)
    return named.index(st.selectbox(letter, named, first, label_visibility="collapsed", width=260))


def scatters(compared: list[LiveRun], titles: list[str], method: Method) -> None:
    shown = []
    for live, title in zip(compared, titles, strict=True):
        layer = embeddings.layer_of(session, live)
        found = embeddings.embedding_of(live, Series("", live.epoch, layer, method), live.playing)
        shown.append((live.run.task, f"{title}: {layer.lower()}", found))
    page.wait_for(embeddings.advance(session, *(found for _, _, found in shown)))
    canvas.show(side_by_side(shown))


def side_by_side_tabs() -> None:
    with page.notices:
        compared = compared_with(session, page.live, jobs.IN_WORKER)
    titles, runs = names(compared), session.workspace.runs
    with beside:
        if tab.name == "embeddings":
            layer_picker(page.live)
            method = method_picker()
        elif tab.name == "disagreement":
            a, b = (run_picker(letter, titles, index) for index, letter in enumerate("AB"))
        elif pins := runs.pinned():
            with st.popover(f"{len(pins)} pinned"):
                for place, (live, title) in enumerate(zip(pins, titles, strict=False)):
                    st.button(
                        f"Unpin {title}", f"unpin-{place}", on_click=runs.unpin, args=[live]
                    )

    def draw() -> None:
        if tab.name == "curves":
            epochs = [live.epoch for live in compared]
            canvas.show(compare.curves([live.run for live in compared], epochs, titles))
        elif tab.name == "disagreement":
            first, second = compared[a].network(), compared[b].network()
            payload = compare.disagreement(first, second, [titles[a], titles[b]])
            canvas.show(payload, partial(focus.receive, session, first.task))
        else:
            scatters(compared, titles, method)

    page.follow(draw, 0.4, compared)


def sweep_tab() -> None:
    sweep = sweep_form(page.live, page.notices)
    page.wait_for(sweep.go_on(session) or None if sweep else None)
    idle = "Choose what to vary, and press Run the sweep."
    page.follow(lambda: canvas.show(sweep.chart()) if sweep else canvas.waiting(idle), 1)


(sweep_tab if tab.name == "sweep" else side_by_side_tabs)()
