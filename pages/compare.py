"""Set runs side by side, or sweep one setting."""

from functools import partial
from typing import Any

import streamlit as st

from gnnviz.embedding.frames import Method
from gnnviz.figures import compare
from gnnviz.figures.embeddings import Series
from gnnviz.figures.glossary import with_terms
from gnnviz.figures.plots import plots_side_by_side
from gnnviz.figures.tabs import TABS
from gnnviz.session import embeddings
from gnnviz.session.comparison import compared_with, linkable, names, pins_shown
from gnnviz.session.experiments import choose
from gnnviz.session.live import LiveRun
from gnnviz.ui import canvas, jobs, state
from gnnviz.ui.controls.data_picker import chosen_task
from gnnviz.ui.controls.embedding import layer_picker, method_picker
from gnnviz.ui.controls.sweep_form import sweep_form
from gnnviz.ui.explanation import row, tabs
from gnnviz.ui.messages import say
from gnnviz.ui.run_page import open_run_page
from gnnviz.ui.widgets import choice

session, page = state.current(), open_run_page()
with (beside := row("tabs")):
    tab = tabs(TABS["compare"].values())
    st.markdown(with_terms(tab.caption), width="stretch")


def run_picker(key: str, titles: list[str]) -> int:
    chosen, numbers = session.selection, range(1, len(titles) + 1)
    number, letter = min(chosen.option(key), len(titles)), key.upper()
    choice(
        letter,
        numbers,
        number,
        partial(chosen.tell, key),
        format_func=lambda number: f"{letter}: {titles[number - 1]}",
        label_visibility="collapsed",
        width=260,
    )
    return number - 1


def pin_notices(pins: list[LiveRun]) -> None:
    if session.linked_pins is not None:
        with st.container(horizontal=True, vertical_alignment="center"):
            say("These are the runs of the link. Your own pinned runs are kept.", "notice")
            st.button("Show mine", on_click=session.selection.forget, args=["pins"])
    elif len(linkable(pins, page.live)) < len(pins):
        st.caption("A link to this page leaves out the runs on your other graphs.")


def scatters(compared: list[LiveRun], titles: list[str], method: Method) -> None:
    shown = []
    for live, title in zip(compared, titles, strict=True):
        layer = embeddings.layer_of(session, live)
        found = Series("", live.epoch, layer, method)
        shown.append(embeddings.Scatter(live, f"{title}: {layer.lower()}", found, live.playing))
    page.wait_for(embeddings.advance(session, shown))
    canvas.show(page.picture(plots_side_by_side, [each.plot for each in shown]))


def side_by_side_tabs() -> None:
    with page.notices:
        pins = pins_shown(session, page.live, chosen_task, jobs.IN_WORKER)
        compared = compared_with(session, pins, page.live, jobs.IN_WORKER)
        pin_notices(pins)
    titles, runs = names(session, compared), session.workspace.runs
    with beside:
        if tab.name == "embeddings":
            layer_picker(page.live)
            method = method_picker()
        elif tab.name == "disagreement":
            a, b = (run_picker(key, titles) for key in "ab")
        elif pins and session.linked_pins is None:
            with st.popover(f"{len(pins)} pinned"):
                for place, (live, title) in enumerate(zip(pins, titles, strict=False)):
                    st.button(f"Unpin {title}", f"unpin-{place}", on_click=runs.unpin, args=[live])

    def inspect(message: Any) -> None:
        if compared[a].key[1] is not page.live.key[1]:
            choose(session, compared[a].key[0])
        page.inspect(message, compared[a].run.task)

    def draw() -> None:
        if tab.name == "curves":
            epochs = [live.epoch for live in compared]
            canvas.show(page.picture(compare.curves, [c.run for c in compared], epochs, titles))
        elif tab.name == "disagreement":
            first, second = compared[a].network(), compared[b].network()
            payload = page.picture(compare.disagreement, first, second, [titles[a], titles[b]])
            canvas.show(payload, inspect)
        else:
            scatters(compared, titles, method)

    page.follow(draw, 0.4, compared)


def sweep_tab() -> None:
    sweep = sweep_form(page.live, page.notices)
    page.wait_for(sweep.go_on(session) or None if sweep else None)
    idle = "Choose what to vary, and press Run the sweep."
    page.follow(lambda: canvas.show(sweep.chart()) if sweep else canvas.waiting(idle), 1)


(sweep_tab if tab.name == "sweep" else side_by_side_tabs)()
