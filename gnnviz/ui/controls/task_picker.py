"""Choose between predicting labels and links, and switch the leak."""

import streamlit as st

from gnnviz.params import Value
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
        _change(experiment, "task", "labels" if title == titles["labels"] else "links")

    look = {"label_visibility": "collapsed", "width": 135 if training.leak == "on" else 100}
    choice("Task", titles.values(), titles[training.task], changed, **look)


def leak_switch(experiment: Experiment) -> None:
    selection, leaks = state.current().selection, experiment.training.leak == "on"
    if not (holds_no_model(experiment.model) or selection.hides("options")):
        switched = bound("leak", leaks, lambda on: _change(experiment, "leak", ("off", "on")[on]))
        meaning = experiment.training.params()["leak"].help
        st.toggle(":red[Cheat: leak the edges]", leaks, help=meaning, **switched)


def _is_fixed(experiment: Experiment) -> bool:
    hides = state.current().selection.hides
    return hides("settings") or hides("model") or holds_no_model(experiment.model)


def _change(experiment: Experiment, key: str, value: Value) -> None:
    # Against the present selection: another widget may have changed it in the same rerun.
    session = state.current()
    present = experiments.with_model(session, experiment.model.name, experiment.data)
    experiments.change(session, present, {key: value})
