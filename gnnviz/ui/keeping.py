"""Tells a visitor what is kept of their work, and what is not."""

import streamlit as st

from gnnviz.errors import GnnvizError
from gnnviz.lessons.answers import LONGEST_NAME
from gnnviz.serving.limits import limits
from gnnviz.ui import state
from gnnviz.ui.messages import say
from gnnviz.ui.widgets import bound

_NO_COOKIE = (
    "This browser keeps no cookie, so a reload or a second tab starts without your answers, "
    "graphs and runs. Allow cookies for this address, or download your work before you leave."
)


def sentence() -> str:
    if not state.cookie():
        return "Your answers and graphs last only while this page is open."
    if state.room:
        return "Your answers and graphs are kept on the class's server, for you and the lecturer."
    return (
        "Your answers and graphs are not kept if the server restarts, if you close the browser, "
        f"or after {limits().graph_hours:g} hours away. Download what you want to keep."
    )


def warn_of_losses() -> None:
    if not state.cookie():
        say(_NO_COOKIE, "notice")
    if unsaved := state.current().workspace.graphs.unsaved:
        say(unsaved, "notice")
    save_answers(quietly=True)  # a reason that was typed just before the lesson was left


def save_answers(quietly: bool = False) -> None:
    """`quietly` is for where an earlier call on this page has told of a failure."""
    try:
        state.current().workspace.answers.save()
    except GnnvizError as error:
        if not quietly:
            say(f"{error} Download My answers to keep them.")


def name_field() -> None:
    answers = state.current().workspace.answers
    save_answers()
    st.text_input(
        "Your name or number",
        answers.name,
        LONGEST_NAME,
        placeholder="Name or number (optional)",
        label_visibility="collapsed",
        width=210,
        **bound("student-name", answers.name, answers.sign),
    )
