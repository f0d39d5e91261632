"""A lesson's step, in the sidebar beside the page that it has set up."""

from typing import Any

import streamlit as st

from gnnviz.lessons.answers import Answer, hand_in
from gnnviz.lessons.files import Lesson, Step, lessons
from gnnviz.lessons.outcome import Outcome, outcome
from gnnviz.params import choose
from gnnviz.serving.workers import Job
from gnnviz.ui import jobs, state
from gnnviz.ui.messages import say
from gnnviz.ui.widgets import bound

_LONGEST_REASON = 2000


def chosen_step() -> tuple[Lesson, int] | None:
    """Raises GnnvizError, and leaves the lesson, if the link names one that is not here."""
    options = state.current().selection.options
    if not (name := options.pop("lesson", "")):
        return None
    known = lessons()[0]
    lesson = known[choose("lesson", name, known)]
    options["lesson"] = lesson.name
    return lesson, min(state.current().selection.option("step"), len(lesson.steps))


def go_to(lesson: Lesson, number: int, tried: bool = False) -> None:
    step = lesson.steps[number - 1]
    place = step.after if tried else step.before
    session = state.current()
    kept = {"text": "large"} if session.selection.option("text") == "large" else {}
    session.follow({**dict(place.query), **kept, "lesson": lesson.name, "step": str(number)})
    st.switch_page(f"pages/{place.page.replace('-', '_')}.py")


def lesson_panel(lesson: Lesson, number: int) -> None:
    session = state.current()
    session.selection.newly("lesson")  # so that the list of lessons does not lead back here
    step = lesson.steps[number - 1]
    answer = session.workspace.answers.setdefault((lesson.name, number), Answer())
    # Begun now, so that it is ready by the time that the student is.
    job = None if answer.outcome else session.submit(step, outcome, step)
    st.caption(f"{lesson.title} · step {number} of {len(lesson.steps)}")
    st.subheader(step.title, anchor=False)
    st.markdown(step.text)
    _ask(step, answer, f"{lesson.name}-{number}")
    with st.container(horizontal=True, gap="xsmall"):
        waiting = answer.prediction is None
        if step.after != step.before and st.button(step.action, "try", disabled=waiting):
            go_to(lesson, number, tried=True)
        if not answer.asked_to_check:
            arguments = [answer, "asked_to_check", True]
            st.button("Check", "check", on_click=setattr, args=arguments, disabled=waiting)
    if answer.asked_to_check:
        _tell(answer, job)
    _navigation(lesson, number, answer)


def download_answers(**shown: Any) -> None:
    work = state.current().workspace

    def content() -> bytes:
        file = None
        if runs := work.runs.all():
            from gnnviz.training import run_file

            file = runs[-1].settled(run_file.packed)
        return hand_in(lessons()[0], work.answers, file)

    icon, hint = ":material/download:", "All your answers so far, with your latest run."
    st.download_button(
        "My answers", content, "answers.zip", on_click="ignore", icon=icon, help=hint, **shown
    )


def _ask(step: Step, answer: Answer, key: str) -> None:
    choices = [choice for choice, _ in step.choices]
    st.radio(
        f"**Predict.** {step.question}",
        choices,
        choices.index(answer.prediction) if answer.prediction in choices else None,
        disabled=answer.asked_to_check,
        **bound(f"predict-{key}", answer.prediction, lambda c: setattr(answer, "prediction", c)),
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
            for key in ("lesson", "step", "hide"):
                state.current().selection.options.pop(key, None)
            st.switch_page("pages/lessons.py")
    download_answers(type="tertiary")
