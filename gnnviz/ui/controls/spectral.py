"""Choose a signal to filter, and models to lay over the chosen one."""

from typing import Any

import streamlit as st

from gnnviz import link
from gnnviz.datasets.task import Task
from gnnviz.figures.signals import SIGNALS
from gnnviz.models.parts.filters import SpectralSpec, WaveletSpec
from gnnviz.session import experiments
from gnnviz.session.filtering import filtering_on
from gnnviz.session.live import LiveRun
from gnnviz.training.experiment import Experiment
from gnnviz.ui import state
from gnnviz.ui.jobs import IN_WORKER
from gnnviz.ui.messages import explained
from gnnviz.ui.widgets import bound, choice

MOST_OVERLAID = 3


def signal_picker(task: Task) -> None:
    session = state.current()
    chosen = filtering_on(session, task)

    def kind_changed(kind: str) -> None:
        filtering_on(session, task, kind=kind)

    def feature_changed(number: int | None) -> None:
        filtering_on(session, task, feature=(number or 1) - 1)

    shown: dict[str, Any] = {"label_visibility": "collapsed"}
    worded = "Signal: {}".format
    choice("Signal", SIGNALS, chosen.kind, kind_changed, format_func=worded, width=175, **shown)
    if chosen.kind == "Feature":
        number, count = chosen.feature + 1, chosen.domain.graph.feature_count
        shown |= bound("feature", number, feature_changed)
        st.number_input("Which feature", 1, count, number, width=130, **shown)


def overlay_picker(live: LiveRun, notices: Any) -> list[LiveRun]:
    """The runs of the other models that are chosen, each started if it is new."""
    session, (experiment, task), others = state.current(), live.key, []
    titles = {
        name: spec.title
        for name, spec in experiments.models_that_are(SpectralSpec).items()
        if not issubclass(spec, WaveletSpec) and name != experiment.model.name
    }
    chosen, wanted = session.selection, []
    with chosen.following():
        entries = link.entries_in(chosen.option("overlay") or "none", "overlay", MOST_OVERLAID)
        for entry in entries if chosen.asked("overlay") else ():
            experiments.remember(session, experiments.from_entry(session, entry))
        wanted = [entry.get("model", "") for entry in entries]

    def overlay(names: list[str]) -> list[Experiment]:
        overlaid = [experiments.with_model(session, name) for name in names]
        chosen.tell("overlay", link.spelled(map(experiments.entry_of, overlaid)) if names else None)
        return overlaid

    names = [name for name in dict.fromkeys(wanted) if name in titles]
    st.multiselect(
        "Overlay",
        titles,
        names,
        format_func=titles.__getitem__,
        max_selections=MOST_OVERLAID,
        placeholder="Overlay other models",
        label_visibility="collapsed",
        width=520,
        **bound("overlay", names, overlay),
    )
    for other in overlay(names):
        with notices, explained():
            others.append(experiments.run_of(session, other, task, IN_WORKER))
            others[-1].start_by_itself()
    return others
