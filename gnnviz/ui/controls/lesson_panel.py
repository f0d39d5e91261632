"""A lesson's step, beside the page that it has set up or, on a phone, above it."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from gnnviz.errors import GnnvizError
from gnnviz.lessons import prepared
from gnnviz.lessons.answers import Answer
from gnnviz.lessons.files import lessons
from gnnviz.lessons.format import HIDDEN
from gnnviz.lessons.outcome import Outcome, is_recorded, outcome
from gnnviz.lessons.steps import Lesson
from gnnviz.link import parsed
from gnnviz.params import choose
from gnnviz.serving.jobs import Job, Size
from gnnviz.ui import before_and_after, jobs, keeping, state
from gnnviz.ui.controls.lesson_question import ask, prose, tell
from gnnviz.ui.messages import explained


def chosen_step() -> tuple[Lesson, int] | None:
    """Raises GnnvizError, and leaves the lesson, if the link names one that is not here."""
    chosen = state.current().selection
    if not (name := chosen.option("lesson")):
        return None
    known, faults = lessons()
    try:
        lesson = known[choose("lesson", name, known)]
    except GnnvizError as error:
        leave()
        raise GnnvizError(" ".join([str(error), *faults[:1]])) from None
    chosen.options["lesson"] = lesson.name
    return lesson, min(chosen.option("step"), len(lesson.steps))


def go_to(lesson: Lesson, number: int, tried: bool = False, hidden: str | None = None) -> None:
    """`hidden` are the controls that the visitor's own link hides, whatever the step does."""
    session, hidden = state.current(), _hidden_by_link() if hidden is None else hidden
    answer = _answer_to(lesson, number)
    answer.seen |= tried
    step = answer.step.with_model(answer.model)
    place = step.after if tried else step.before
    query = {**dict(place.query), "lesson": lesson.name, "step": str(number)}
    query["hide"] = ",".join(filter(None, (place.get("hide"), hidden)))
    if session.selection.option("text") == "large":
        query["text"] = "large"
    session.selection.enter(place.page)  # first, or the new page would drop the link's epoch
    session.follow(query)
    st.switch_page(f"pages/{place.page.replace('-', '_')}.py")


def leave() -> None:
    """What the step hid comes back."""
    options = state.current().selection.options
    options["hide"] = _hidden_by_link()
    options.pop("lesson", None)
    options.pop("step", None)


def place_lesson(page: str, notices: DeltaGenerator) -> None:
    """The step that the link names, if any. assets/styles/app/lessons.css gives it its place."""
    place, chosen = st.container(key="lesson"), None
    before_and_after.expect(None)
    with notices, explained():
        chosen = None if page == "lessons" else chosen_step()
    if not chosen:
        return
    state.current().selection.newly("lesson")  # so that the list of lessons does not lead back here
    before_and_after.expect(answer := _answer_to(*chosen))
    # Begun now, so that it is ready by the time that the student is.
    job = _check(answer)
    waiting = job is not None and answer.asked_to_check and not job.done()
    with place:
        _panel(*chosen, job, waiting)
        if job and waiting:  # out here, since one fragment must not hold another
            jobs.watch(job)


def download_answers(**shown: Any) -> None:
    work = (session := state.current()).workspace

    def content() -> bytes:
        file = None
        if runs := work.runs.all():
            from gnnviz.analysis import recording

            file = session.compute(recording.packed, runs[-1].run, size=Size.LONG)
        return work.answers.hand_in(lessons()[0], file)

    icon, hint = (
        ":material/download:",
        f"All your answers so far, with your latest run. {keeping.sentence()}",
    )
    st.download_button(
        "My answers", content, "answers.zip", on_click="ignore", icon=icon, help=hint, **shown
    )


def _hidden_by_link() -> str:
    """The address lists what the step hides, and then these, so that a reload forgets neither."""
    chosen = state.current().selection
    hidden, by_step = chosen.option("hide"), list(HIDDEN.values())
    if not (name := chosen.option("lesson")):
        return hidden
    if lesson := lessons()[0].get(name):
        step = lesson.steps[min(chosen.option("step"), len(lesson.steps)) - 1]
        by_step = [parsed("hide", place.get("hide")) for place in (step.before, step.after)]
    return min((hidden.removeprefix(each).lstrip(",") for each in by_step), key=len)


def _answer_to(lesson: Lesson, number: int) -> Answer:
    """Until the result is seen, a step that names no model follows the student's."""
    session = state.current()
    chosen, shown = session.selection, session.selection.written
    answer = session.workspace.answers.to(lesson, lesson.steps[number - 1])
    if (shown.get("lesson"), shown.get("step")) == (lesson.name, str(number)):
        answer.seen |= answer.step.with_model(answer.model).is_tried_in(shown)  # by hand
    if not (answer.seen or answer.asked_to_check):
        answer.model = chosen.unread.get("model", chosen.model)
    return answer


def _check(answer: Answer) -> Job[Outcome] | None:
    """None if there is nothing to wait for."""
    session, step = state.current(), answer.step.with_model(answer.model)
    if answer.outcome or not step.asks or is_recorded(step) or prepared.outcome(step):
        return None
    lacking = step.before.lacks_its_graph or step.after.lacks_its_graph
    own = session.workspace.own if lacking else None
    session.only("lesson", job := session.submit((step, own), outcome, step, own))
    return job


@st.fragment
def _panel(lesson: Lesson, number: int, job: Job[Outcome] | None, watched: bool) -> None:
    """A fragment, so that choosing an answer leaves the picture alone."""
    answer = _answer_to(lesson, number)
    step, checked = answer.step, answer.asked_to_check
    keeping.save_answers()
    if checked and job and not job.done() and not watched:
        st.rerun()
    page = (session := state.current()).selection.page
    tried = step.shows_after(page, session.link())
    to_try = step.after != step.before and not tried
    _move_on(lesson, number, answer, to_try)
    _heading(lesson, number)
    st.subheader(step.title, anchor=False)
    strayed = page not in (step.before.page, step.after.page)
    if strayed and st.button("Back to this step's picture", "return", icon=":material/undo:"):
        go_to(lesson, number)
    folded = step.asks and (checked or tried)  # to leave room for the result
    with st.expander("Read again", type="compact") if folded else st.container():
        prose(step.text)
    if step.asks:
        ask(answer)
    if checked:
        with explained():
            if job and job.done():
                answer.outcome = state.current().result(job)
            elif not job and not answer.outcome:
                answer.outcome = prepared.outcome(step.with_model(answer.model)) or outcome(step)
            tell(answer)
        keeping.save_answers(quietly=True)  # with the outcome
    if number == len(lesson.steps) and not step.asks and lesson.questions:
        given = session.workspace.answers.checked(lesson).values()
        right, asked = sum(each.right for each in given), len(lesson.questions)
        st.caption(f"You answered {len(given)} of {asked} questions, {right} as predicted.")
        st.caption(keeping.sentence())
    _buttons(lesson, number, answer, to_try)


def _move_on(lesson: Lesson, number: int, answer: Answer, to_try: bool) -> None:
    """Act on the `_buttons` that leave this panel, before it is drawn in vain."""
    if to_try and st.session_state.get("try"):
        go_to(lesson, number, tried=True)
    if (answer.asked_to_check or not answer.step.asks) and st.session_state.get("next"):
        _to_the_list() if number == len(lesson.steps) else go_to(lesson, number + 1)


def _heading(lesson: Lesson, number: int) -> None:
    def icon(label: str, key: str, name: str, **more: Any) -> bool:
        return st.button(label, key, icon=f":material/{name}:", type="tertiary", **more)

    with st.container(key="lesson-heading", horizontal=True, vertical_alignment="center", gap=None):
        st.caption(f"**{number} of {len(lesson.steps)}** · {lesson.title}", width="stretch")
        if icon("Back", "back", "arrow_back", disabled=number == 1):
            go_to(lesson, number - 1)
        if icon("Skip", "skip", "arrow_forward", disabled=number == len(lesson.steps)):
            go_to(lesson, number + 1)
        if icon("Restart step", "again", "replay"):
            go_to(lesson, number)
        if icon("Leave", "leave", "close"):
            _to_the_list()


def _buttons(lesson: Lesson, number: int, answer: Answer, to_try: bool) -> None:
    """The one to press next is coloured."""
    step, last = answer.step, number == len(lesson.steps)
    waiting, done = step.asks and answer.prediction is None, answer.asked_to_check or not step.asks

    def button(label: str, key: str, due: bool, **more: Any) -> None:
        st.button(label, key, type="primary" if due else "secondary", **more)

    with st.container(key="lesson-buttons", horizontal=True, gap="xsmall"):
        if to_try:
            button(step.action, "try", not answer.asked_to_check, disabled=waiting)
        if not done:
            arguments = [answer, "asked_to_check", True]
            button("Check", "check", not to_try, on_click=setattr, args=arguments, disabled=waiting)
        else:
            button("Finish" if last else "Next", "next", step.asks or not to_try)
        if done and lesson.questions and (step.asks or last):
            download_answers(type="tertiary")


def _to_the_list() -> None:
    leave()
    st.switch_page("pages/lessons.py")
