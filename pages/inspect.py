"""See how one node's value came about."""

import streamlit as st

from gnnviz.inspection.subject import Subject
from gnnviz.training.run import one_thread
from gnnviz.ui import canvas
from gnnviz.ui.controls.focus_picker import focus_picker, remember_node
from gnnviz.ui.explanation import tabs
from gnnviz.ui.lab import Lab
from gnnviz.ui.state.focus import focus_on
from gnnviz.ui.views.inspect.equation import equation
from gnnviz.ui.views.inspect.influence import influences
from gnnviz.ui.views.inspect.pictures import own_pictures
from gnnviz.ui.views.inspect.what_if import what_if

lab = Lab()
TABS = {
    "Equation": (
        "equation",
        equation,
        "Click a node, and choose a layer. Each row is one term of its sum: point at it to find "
        "the sender.",
    ),
    "Influence": (
        "influence",
        influences,
        "Coloured nodes are the receptive field: a small change to their features would reach "
        "the ringed node.",
    ),
    "Picture": ("pictures", own_pictures, lab.experiment.model.summary),
    "What if": (
        "what-if",
        what_if,
        "The weights stay frozen. Drag between two nodes to add or remove an edge, or change a "
        "feature.",
    ),
}

focus = focus_on(lab.task)
with st.container(key="tabs", horizontal=True, vertical_alignment="center"):
    view, study, text = TABS[tabs(list(TABS))]
    focus_picker(focus, lab.notices)
lab.explain(text)


def draw() -> None:
    moment = lab.live.moment()
    subject = lab.live.remember(
        (moment.epoch, focus.task), lambda: Subject(lab.run.setup, moment.model, focus.task)
    )
    with one_thread():
        data = study(subject, focus)
    canvas.show(view, data, focus.receive)
    remember_node(focus)


lab.follow(draw, seconds=0.7)
