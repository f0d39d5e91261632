"""A lesson's step, in the sidebar beside the page that it has set up."""

from typing import Any

import streamlit as st

from gnnviz.errors import GnnvizError
from gnnviz.lessons.answers import Answer
from gnnviz.lessons.files import HIDDEN, lessons
from gnnviz.lessons.outcome import Outcome, outcome
from gnnviz.lessons.steps import Lesson, Step
from gnnviz.link import parsed
from gnnviz.params import choose
from gnnviz.serving.workers import Job
from gnnviz.ui import jobs, state
from gnnviz.ui.messages import explained, say
from gnnviz.ui.widgets import bound

_LONGEST_REASON = 2000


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


def lesson_panel(lesson: Lesson, number: int) -> None:
    state.current().selection.newly("lesson")  # so that the list of lessons does not lead back here
    answer = _answer_to(lesson, number)
    step = answer.step
    # Begun now, so that it is ready by the time that the student is.
    job = None if answer.outcome else _check(step.with_model(answer.model))
    st.caption(f"{lesson.title} · step {number} of {len(lesson.steps)}")
    st.subheader(step.title, anchor=False)
    st.markdown(step.text)
    _ask(lesson, number, answer)
    with st.container(horizontal=True, gap="xsmall"):
        waiting = answer.prediction is None
        if step.after != step.before and st.button(step.action, "try", disabled=waiting):
            go_to(lesson, number, tried=True)
        if not answer.asked_to_check:
            arguments = [answer, "asked_to_check", True]
            st.button("Check", "check", on_click=setattr, args=arguments, disabled=waiting)
    if answer.asked_to_check:
        with explained():
            _tell(answer, job)
    _navigation(lesson, number, answer)


def download_answers(**shown: Any) -> None:
    work = state.current().workspace

    def content() -> bytes:
        file = None
        if runs := work.runs.all():
            from gnnviz.analysis import recording

            file = runs[-1].settled(recording.packed)
        return work.answers.hand_in(lessons()[0], file)

    icon, hint = ":material/download:", "All your answers so far, with your latest run."
    st.download_button(
        "My answers", content, "answers.zip", on_click="ignore", icon=icon, help=hint, **shown
    )


def _hidden_by_link() -> str:
    """The address lists what the step hides, and then these, so that a reload forgets neither."""
    chosen = state.current().selection
    hidden, by_step = chosen.option("hide"), [HIDDEN]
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


def _check(step: Step) -> Job[Outcome]:
    session = state.current()
    lacking = step.before.lacks_its_graph or step.after.lacks_its_graph
    own = session.workspace.own if lacking else None
    session.only("lesson", job := session.submit((step, own), outcome, step, own))
    return job


def _ask(lesson: Lesson, number: int, answer: Answer) -> None:
    step, key = answer.step, id(answer)

    def predict(choice: str) -> None:
        _answer_to(lesson, number).predict(choice)

    choices = [choice for choice, _ in step.choices]
    st.radio(
        f"**Predict.** {step.question}",
        choices,
        choices.index(answer.prediction) if answer.prediction in choices else None,
        disabled=answer.locked,
        **bound(f"predict-{key}", answer.prediction, predict),
    )
    if not answer.asked_to_check:
        st.text_input(
            "Your reason",
            answer.reason,
            max_chars=_LONGEST_REASON,
            placeholder="Why? (optional)",
            label_visibility="collapsed",
            **bound(f"reason-{key}", answer.reason, lambda text: setattr(answer, "reason", text)),
        )


def _tell(answer: Answer, job: Job[Outcome] | None) -> None:
    if job:
        answer.outcome = jobs.result_if_done(job)
    if answer.outcome is None:
        st.caption("Running the experiment…")
        return
    found = " / ".join(answer.outcome.right) or "none of these"
    verdict = "As you predicted." if answer.right else f"Not as you predicted. It found: {found}."
    say(verdict, "notice" if answer.right else "problem")
    st.markdown(answer.outcome.explanation)
    if answer.outcome.false_claims:
        say(f"Here the lesson's text is wrong about: {'; '.join(answer.outcome.false_claims)}")


def _navigation(lesson: Lesson, number: int, answer: Answer) -> None:
    last, kind = number == len(lesson.steps), "primary" if answer.outcome else "secondary"
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Back", "back", disabled=number == 1):
            go_to(lesson, number - 1)
        onward = st.button("Finish" if last else "Next", "next", type=kind)  # type: ignore[arg-type]
        if onward and not last:
            go_to(lesson, number + 1)
        if st.button("Restart step", "again", type="tertiary"):
            go_to(lesson, number)
        if st.button("Leave", "leave", type="tertiary") or onward:
            leave()
            st.switch_page("pages/lessons.py")
    download_answers(type="tertiary")
