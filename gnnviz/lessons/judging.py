"""Whether an answer is right, and what to reply to it."""

import math
from typing import NamedTuple

from gnnviz.lessons.outcome import Outcome
from gnnviz.lessons.steps import OTHER
from gnnviz.lessons.typed_numbers import readings


class Verdict(NamedTuple):
    right: bool
    sentence: str  # plain text, which says so
    reply: str  # Markdown, or empty: the lesson's own words on this wrong answer


def judge(outcome: Outcome, prediction: str) -> Verdict:
    """`prediction` is a choice, or a number as it was typed."""

    def means(wanted: str | float) -> bool:
        if isinstance(wanted, str):
            return wanted == prediction
        typed = readings(prediction)
        if outcome.right[0].endswith("%") and "%" not in prediction:
            typed = tuple(number / 100 if abs(number) > 1 else number for number in typed)
        allowed = outcome.within * (1 + 1e-9)
        return any(math.isclose(number, wanted, rel_tol=1e-6, abs_tol=allowed) for number in typed)

    numbers = () if outcome.number is None else (outcome.number,)
    if any(map(means, (*outcome.right, *numbers))):
        return Verdict(True, "As you predicted.", "")
    own = (reply.text for reply in outcome.replies if means(reply.to))
    other = (reply.text for reply in outcome.replies if reply.to == OTHER)
    found = " / ".join(outcome.right) or "none of these"
    return Verdict(False, f"Not as you predicted. The answer: {found}.", next(own, next(other, "")))
