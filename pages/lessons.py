"""The guided lessons, and how far the visitor has got in each."""

import streamlit as st

from gnnviz.lessons.files import lessons
from gnnviz.ui import state
from gnnviz.ui.controls.lesson_panel import chosen_step, download_answers, go_to, leave
from gnnviz.ui.messages import explained, say

COLUMNS = 3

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
        st.markdown(
            "Predict what will happen, try it in the real app, and have your answer checked."
        )
    download_answers(disabled=not answers)
for fault in faults:
    say(fault)

for place, lesson in enumerate(found.values()):
    if place % COLUMNS == 0:
        row = st.columns(COLUMNS)
    steps = range(1, len(lesson.steps) + 1)
    given = answers.checked(lesson)
    with row[place % COLUMNS].container(border=True, height="stretch", gap="xsmall"):
        st.subheader(f"{place + 1}. {lesson.title}", anchor=False)
        st.markdown(lesson.summary)
        with st.container(horizontal=True, vertical_alignment="bottom", height="stretch"):
            open_steps = [number for number in steps if number not in given]
            label = "Review" if not open_steps else "Go on with" if given else "Start"
            if st.button(f"{label} lesson {place + 1}", f"start-{lesson.name}"):
                go_to(lesson, min(open_steps, default=1))
            right = sum(answer.right for answer in given.values())
            done = f"{len(given)} of {len(steps)} done, {right} as predicted"
            st.caption(done if given else f"{len(steps)} steps")
