"""Choose between predicting labels and links, and switch the leak."""

from functools import partial

import streamlit as st

from gnnviz.session import experiments
from gnnviz.session.recordings import holds_no_model
from gnnviz.training.experiment import Experiment
from gnnviz.ui import state
from gnnviz.ui.widgets import bound, choice


def task_picker(experiment: Experiment) -> None:
    """It names a leak, so that no page shows inflated scores unmarked."""
    if _is_fixed(experiment) or "links" not in experiment.model.tasks:
        return
    training = experiment.training
    # Titles are the options, so that a new one makes a new widget: the browser sends back its text.
    titles = {"labels": "Labels", "links": "Links, leaked" if training.leak == "on" else "Links"}

    def changed(title: str) -> None:
        task = "labels" if title == titles["labels"] else "links"
        experiments.change_one(state.current(), experiment, "task", task)

    look = {"label_visibility": "collapsed", "width": 135 if training.leak == "on" else 100}
    choice("Task", titles.values(), titles[training.task], changed, **look)


def leak_switch(experiment: Experiment) -> None:
    selection, leaks = state.current().selection, experiment.training.leak == "on"
    if not (holds_no_model(experiment.model) or selection.hides("options")):
        change = partial(experiments.change_one, state.current(), experiment, "leak")
        switched = bound("leak", leaks, lambda on: change("on" if on else "off"))
        meaning = experiment.training.params()["leak"].help
        st.toggle(":red[Cheat: leak the edges]", leaks, help=meaning, **switched)


def _is_fixed(experiment: Experiment) -> bool:
    hides = state.current().selection.hides
    return hides("settings") or hides("model") or holds_no_model(experiment.model)
