"""What surrounds every page."""

from collections.abc import AsyncIterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import cache
from threading import Lock, Thread
from typing import Any

import streamlit as st

from gnnviz.figures.equations import typeset
from gnnviz.folders import ASSETS
from gnnviz.link import HIDEABLE
from gnnviz.serving import memory
from gnnviz.session.data import choose_titled
from gnnviz.ui import feeds, internals, keeping, state
from gnnviz.ui.controls import lesson_panel
from gnnviz.ui.jobs import IN_WORKER
from gnnviz.ui.messages import explained, say

_MOST_COMPLAINTS = 3

_once = Lock()


def run(page: Any, group: int, needs_torch: bool, training_page: Any) -> None:
    """`group` is the place of the page's group in the navigation."""
    logo = str(ASSETS / "logo.svg")
    title = f"{page.title} · gnnviz" if page.url_path else "gnnviz"
    st.set_page_config(page_title=title, page_icon=logo, layout="wide")
    st.logo(logo, size="large")
    feeds.close_all()
    session = state.current()
    work, chosen = session.workspace, session.selection
    state.VISITORS.watch(internals.is_open)
    state.VISITORS.arrive(session.visitor, internals.current_tab())
    if work.saved_run is not None and not needs_torch:
        st.switch_page(training_page, query_params=st.query_params.to_dict())
    # Always there, even when empty: a view keeps its state only while it keeps its place.
    with (preface := st.container(key="preface")):
        if needs_torch:
            wait_for_torch()
        if work.saved_run is not None:
            from gnnviz.session.experiments import open_saved

            with explained(), st.spinner("Opening the run…"):
                open_saved(session, IN_WORKER)
        state.read_link(page.url_path)
    lesson_panel.place_lesson(page.url_path, preface)
    with explained():
        page.run()
    with preface:
        for complaint in chosen.complaints[:_MOST_COMPLAINTS]:
            say(f"Part of the link was left out. {complaint}")
        _offer_earlier_graph()
        keeping.warn_of_losses()
        looks = [f"text-{chosen.option('text')}", f"in-group-{group}"]
        for look in looks + [f"hide-{name}" for name in HIDEABLE if chosen.hides(name)]:
            st.container(key=look).empty()  # assets/styles/app/1-page.css acts on these
    state.write_link()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    state.VISITORS.workers.start()
    _warming_up()
    yield


def wait_for_torch() -> None:
    """Call it before importing a model, which must not race with the thread that warms up."""
    if not _warming_up().done():
        with st.spinner("Loading PyTorch…"):
            _warming_up().result()


def _offer_earlier_graph() -> None:
    session = state.current()
    graphs = session.workspace.graphs
    if earlier := graphs.displaced:
        with st.container(horizontal=True, vertical_alignment="center"):
            say(f"Your graph “{earlier.name}” is still in the list of data.", "notice")
            st.button("Back to mine", on_click=choose_titled, args=[session, earlier.name])
            st.button("Keep this one", on_click=setattr, args=[graphs, "displaced", None])
    if graphs.dropped:
        with st.container(horizontal=True, vertical_alignment="center"):
            names = ", ".join(f"“{name}”" for name in graphs.dropped)
            say(f"Your list of graphs was full, so it no longer holds {names}.", "notice")
            st.button("Close", on_click=setattr, args=[graphs, "dropped", []])


def _warming_up() -> Future[None]:
    with _once:
        return _start_warming_up()


@cache
def _start_warming_up() -> Future[None]:
    return ThreadPoolExecutor(1, "warm-up").submit(_warm_up)


def _warm_up() -> None:
    """Pay for torch while the browser loads, and the visitor looks at the first page."""
    with memory.loading():
        from gnnviz.training.setup import Setup
        from gnnviz.training.threads import one_thread_for_good
        from gnnviz.ui import run_page  # noqa: F401

        one_thread_for_good()
        Setup.in_server = True
        typeset("x")  # which loads the fonts
    memory.collect_briefly()
    Thread(target=_expect_a_class, name="class", daemon=True).start()


def _expect_a_class() -> None:
    from gnnviz.session.readiness import expect_a_class

    expect_a_class(state.VISITORS)
