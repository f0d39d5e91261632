"""The guided lessons, and how far the visitor has got in each."""

from contextlib import suppress
from itertools import count
from typing import Any

import streamlit as st
from streamlit.errors import StreamlitAPIException

from gnnviz.folders import ASSETS
from gnnviz.lessons.files import lessons
from gnnviz.lessons.steps import Lesson
from gnnviz.params import counted
from gnnviz.ui import keeping, state
from gnnviz.ui.controls.lesson_panel import chosen_step, download_answers, go_to, leave
from gnnviz.ui.messages import explained, say

session = state.current()
with explained():
    if session.selection.newly("lesson") and (asked := chosen_step()):
        go_to(*asked, hidden=session.selection.option("hide"))
leave()

found, faults = lessons()
answers = session.workspace.answers
with st.container(key="headline", horizontal=True, vertical_alignment="bottom"):
    with st.container(gap=None):
        st.title("Lessons", anchor=False)
        st.markdown("Each step explains one idea. You predict, and the real network answers.")
        st.caption(keeping.sentence())
    keeping.name_field()
    download_answers(disabled=not answers)
for fault in faults:
    say(fault)


def picture(lesson: Lesson) -> None:
    if lesson.picture and lesson.picture.is_relative_to(ASSETS):
        dark = "-dark" * (st.context.theme.type == "dark")
        st.markdown(f"![](_gnnviz/assets/lessons/{lesson.picture.stem}{dark}.webp)")
    elif lesson.picture:
        with suppress(OSError, StreamlitAPIException):  # the lesson works without
            st.image(lesson.picture, width="stretch")


def card(lesson: Lesson, number: int) -> None:
    given, asked = answers.checked(lesson), lesson.questions
    picture(lesson)
    st.subheader(f"{number}. {lesson.title}", anchor=False)
    st.markdown(lesson.summary)
    with st.container(horizontal=True, vertical_alignment="bottom", height="stretch"):
        label = "Start" if not given else "Review" if len(given) == len(asked) else "Go on with"
        kind: Any = "primary" if number == 1 and not answers else "secondary"
        if st.button(f"{label} lesson {number}", f"start-{lesson.name}", type=kind):
            go_to(lesson, answers.next_step(lesson))
        right = sum(answer.right for answer in given.values())
        done = f"{len(given)} of {len(asked)} done, {right} as predicted"
        st.caption(done if given else f"About {counted(lesson.minutes, 'minute')}")


groups: dict[str, list[Lesson]] = {}
for lesson in found.values():
    groups.setdefault(lesson.group, []).append(lesson)
numbers = count(1)
with st.container(key="lesson-list", gap="xsmall"):
    for place, (group, members) in enumerate(groups.items()):
        st.header(group, anchor=False)
        with st.container(key=f"lesson-cards-{place}"):
            for lesson, number in zip(members, numbers, strict=False):
                with st.container(key=f"lesson-card-{number}", border=True, gap="xsmall"):
                    card(lesson, number)
