"""Keeps the picture from before a lesson's change beside the one after it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from gnnviz.figures.payload import Payload
from gnnviz.lessons.answers import Answer
from gnnviz.ui import state

_STEP = "step-with-two-pictures"


def expect(answer: Answer | None) -> None:
    """Each run of a page says whose picture it is about to draw."""
    st.session_state[_STEP] = answer if answer and answer.step.beside else None


@contextmanager
def beside_the_earlier(payload: Payload, show: Callable[[Payload], None]) -> Iterator[None]:
    """The place for `payload`. Until the change is tried, it is kept as the earlier picture."""
    session, earlier = state.current(), None
    if answer := st.session_state.get(_STEP):
        answers = session.workspace.answers
        if not answer.step.shows_after(session.selection.page, session.link()):
            if payload.view != "waiting" and session.selection.page == answer.step.before.page:
                answers.picture_before = answer, payload
        elif (kept := answers.picture_before) and kept[0] is answer:
            earlier = kept[1]
    if answer is None or earlier is None:
        yield
        return
    with st.container(key="before-and-after", horizontal=True):
        with st.container(gap=None):
            st.markdown("**Before**")
            show(earlier)
        with st.container(gap=None):
            st.markdown(f"**After:** {answer.step.action}")
            yield
