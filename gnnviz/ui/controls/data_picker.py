"""Choose the data, and get it ready to draw."""

from typing import NamedTuple

import streamlit as st

from gnnviz import datasets
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.trees import check_roots
from gnnviz.ui.messages import say
from gnnviz.ui.scene import scene_of
from gnnviz.ui.state import selection, workspace
from gnnviz.ui.widgets import choice


class Offer(NamedTuple):
    """The data that a page can show."""

    titles: dict[str, str]
    shown: str  # the chosen data, or what stands in for it
    why: str = ""  # if something does


def all_data() -> Offer:
    titles = {name: dataset.title for name, dataset in datasets.DATASETS.items()}
    if workspace.current().own is not None:
        titles = {selection.OWN: "My graph", **titles}
    return Offer(titles, selection.current().data)


def tree_data() -> Offer:
    (every, shown, why), own = all_data(), workspace.current().own
    titles = {name: found.title for name, found in datasets.DATASETS.items() if found.sentences}
    spare = next(iter(titles))
    if shown == selection.OWN and own:
        try:
            check_roots(own.graph, 1 + own.paired)
        except GnnvizError as error:
            shown, why = spare, f"{error} Until then, this page shows {titles[spare]}."
    if own:
        titles = {selection.OWN: every[selection.OWN], **titles}
    return Offer(titles, shown if shown in titles else spare, why)


def data_picker(offer: Offer | None = None) -> None:
    chosen, (titles, name, _) = selection.current(), offer or all_data()

    def changed(data: str) -> None:
        chosen.turn_to(data)
        for changes in chosen.changes.values():
            changes.pop("fold", None)

    if selection.hides("data"):
        st.markdown(f"**{titles[name]}**", width="content")
        return
    shown = {"format_func": titles.__getitem__, "label_visibility": "collapsed", "width": 165}
    choice("Data", titles, name, changed, **shown)


def chosen_task(name: str | None = None) -> Task:
    """The chosen data, downloaded and laid out if need be, with progress on the page."""
    name, own = name or selection.current().data, workspace.current().own
    if name in datasets.DATASETS and (licence := datasets.DATASETS[name].licence):
        say(licence, "notice")
    waiting = st.empty()

    def progress(received: int, expected: int) -> None:
        amount = f"{received / 1e6:.1f} of {expected / 1e6:.1f} MB"
        waiting.progress(min(1, received / expected), f"Downloading {name}: {amount}")

    with st.spinner("Reading the data…"):
        task = own if name == selection.OWN and own else datasets.load(name, progress)
    with waiting.container():
        scene_of(task)
    waiting.empty()
    return task
