"""A lesson's question, and what is said of the answer."""

import streamlit as st

from gnnviz.figures.glossary import with_terms
from gnnviz.lessons import typed_numbers
from gnnviz.lessons.answers import Answer
from gnnviz.ui.messages import say
from gnnviz.ui.widgets import bound

_LONGEST_REASON = 2000


def prose(text: str) -> None:
    """A lesson's Markdown, never a student's."""
    st.markdown(with_terms(text))


def ask(answer: Answer) -> None:
    with st.container(key="lesson-question", gap="xsmall"):
        (_number if answer.step.answer else _choices)(answer)
    # Only now, so that a phone has room for the picture while the student decides.
    if answer.prediction is not None and not answer.asked_to_check:
        st.text_input(
            "Your reason",
            answer.reason,
            max_chars=_LONGEST_REASON,
            placeholder="Why? (optional)",
            label_visibility="collapsed",
            **bound(f"reason-{id(answer)}", answer.reason, lambda t: setattr(answer, "reason", t)),
        )


def tell(answer: Answer) -> None:
    if (found := answer.outcome) is None or (verdict := answer.verdict) is None:
        st.caption("Running the experiment…")
        return
    with st.container(key=f"lesson-{'right' if verdict.right else 'wrong'}", gap="xxsmall"):
        st.text(verdict.sentence)
        if verdict.reply:
            prose(verdict.reply)
    if found.compared:
        rows = [
            f"| {' | '.join(cell.replace('|', '&#124;') for cell in row)} |"
            for row in found.compared
        ]
        st.markdown("\n".join(["| | Before | After |", "|---|--:|--:|", *rows]))
    prose(found.explanation)
    if found.false_claims:
        say(f"Here the lesson's text is wrong about: {'; '.join(found.false_claims)}")


def _choices(answer: Answer) -> None:
    choices = [choice for choice, _ in answer.step.choices]
    st.radio(
        f"**Predict.** {answer.step.question}",
        choices,
        choices.index(answer.prediction) if answer.prediction in choices else None,
        disabled=answer.locked,
        **bound(f"predict-{id(answer)}", answer.prediction, answer.predict),
    )


def _number(answer: Answer) -> None:
    """What is no number stays in the box to be mended, and is not a prediction."""
    key = f"typed-{id(answer)}"

    def typed(text: str) -> None:
        st.session_state[key] = text
        answer.predict(text if typed_numbers.readings(text) else None)

    shown = answer.prediction or st.session_state.get(key, "")
    st.text_input(
        f"**Predict.** {answer.step.question}",
        shown,
        max_chars=typed_numbers.LONGEST,
        placeholder="Type a number",
        autocomplete="off",
        live=True,  # or the buttons would stay disabled until Enter is pressed
        disabled=answer.locked,
        **bound(f"predict-{id(answer)}", shown, typed),
    )
    if shown.strip() and answer.prediction is None:
        st.caption(typed_numbers.ADVICE)
