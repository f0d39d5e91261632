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


def expected() -> Answer | None:
    return st.session_state.get(_STEP)


def earlier_than(payload: Payload, answer: Answer | None) -> Payload | None:
    """Until the change is tried there is none, and `payload` is kept to become it."""
    if answer is None:
        return None
    session = state.current()
    answers, page = session.workspace.answers, session.selection.page
    if answer.step.shows_after(page, session.link()):
        return kept[1] if (kept := answers.picture_before) and kept[0] is answer else None
    if payload.view != "waiting" and page == answer.step.before.page:
        answers.picture_before = answer, payload
    return None


@contextmanager
def beside_the_earlier(payload: Payload, show: Callable[[Payload], None]) -> Iterator[None]:
    """The place for `payload`."""
    earlier = earlier_than(payload, answer := expected())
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
