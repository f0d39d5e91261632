"""Choose the data, and get it ready to draw."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

import streamlit as st

from gnnviz import datasets
from gnnviz.datasets.task import Task
from gnnviz.figures.scene import scene_of
from gnnviz.session.data import Offer, all_data, choose_titled, task_named, titles_to_pick
from gnnviz.ui import state
from gnnviz.ui.jobs import IN_WORKER
from gnnviz.ui.messages import say
from gnnviz.ui.widgets import choice

_LOOK: dict[str, Any] = {"label_visibility": "collapsed", "width": 165}


def data_picker(offer: Offer | None = None) -> None:
    session = state.current()
    offer = offer or all_data(session)
    title = offer.titles[offer.shown]
    if session.selection.hides("data"):
        st.container(key="data-name", width="content").text(title)
        return
    titles, chosen = titles_to_pick(session, offer), partial(choose_titled, session)
    choice("Data", titles, title, chosen, **_LOOK)


def unused_data_picker(used: Callable[[], None]) -> None:
    """Beside a picture that is not of the chosen data. `used` is called when some is picked."""
    session = state.current()

    def chosen(title: str) -> None:
        choose_titled(session, title)
        used()

    if not session.selection.hides("data"):
        titles, invitation = titles_to_pick(session, all_data(session)), "Use a data set…"
        choice("Data", titles, None, chosen, placeholder=invitation, **_LOOK)


def chosen_task(name: str | None = None) -> Task:
    """The chosen data, downloaded and laid out if need be, with progress on the page."""
    session = state.current()
    name = name or session.selection.data
    if name in datasets.DATASETS and (licence := datasets.DATASETS[name].licence):
        say(licence, "notice")
    waiting = st.empty()

    def progress(received: int, expected: int) -> None:
        amount = f"{received / 1e6:.1f} of {expected / 1e6:.1f} MB"
        waiting.progress(min(1, received / expected), f"Downloading {name}: {amount}")

    # A spinner starts a thread, which would be much of a click's cost.
    with nullcontext() if datasets.is_loaded(name) else st.spinner("Reading the data…"):
        task = task_named(session, name, progress)
    with waiting.container():
        scene_of(task, IN_WORKER)
    waiting.empty()
    return task
