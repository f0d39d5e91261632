"""A lesson as its page needs it: each step's words, recordings and verdicts."""

from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from typing import Any

from gnnviz import link
from gnnviz.errors import GnnvizError
from gnnviz.lessons.format import CONTROLS, HIDDEN, RECAP
from gnnviz.lessons.outcome import Outcome, outcome_from
from gnnviz.lessons.steps import OTHER, Lesson, Place, Step
from gnnviz.params import quoted
from gnnviz.publishing.recording import Results, Work
from gnnviz.publishing.sources import Source, looks_of


def steps_of(lesson: Lesson) -> list[Step]:
    """A step that would follow the student's model has the usual one."""
    return [step.with_model(link.FIRST_MODEL) for step in lesson.steps]


def work_of(lesson: Lesson) -> list[Work]:
    found: list[Work] = []
    for number, step in enumerate(steps_of(lesson), 1):
        sources = [Source.of(step.before), Source.of(step.after)]
        try:
            for source in sources:
                source.check()
        except GnnvizError as error:
            raise GnnvizError(f"The lesson {quoted(lesson.name)}, step {number}: {error}") from None
        found += [*sources, *[_question(step)] * step.asks]
    return found


def page_steps(lesson: Lesson, results: Results) -> list[dict[str, Any]]:
    """`played` is for assets/publishing/lesson.js, and the rest for the template."""
    return [_page_step(step, results) for step in steps_of(lesson)]


def notes_on(lesson: Lesson, results: Results) -> Iterator[str]:
    """What its author should know before the readers do."""
    for number, step in enumerate(steps_of(lesson), 1):
        where, hidden = f"The lesson {quoted(lesson.name)}, step {number}", step.before.get("hide")
        own = step.title != RECAP  # which only repeats the last step's
        if own and hidden != HIDDEN[1] and {*CONTROLS} - {*hidden.split(","), "caption"}:
            yield f"{where}, shows controls in the app that its readers here do not have."
        if step.asks:
            yield from (f"{where}, {slip}" for slip in Outcome(**results(_question(step))).slips)


def _question(step: Step) -> Step:
    """Without the words that only introduce it, so that an edit of those trains nothing."""
    return replace(step, text="", action="", beside=False)


def _page_step(step: Step, results: Results) -> dict[str, Any]:
    def picture(place: Place) -> dict[str, Any]:
        captioned = "caption" not in place.get("hide").split(",")
        return {**results(Source.of(place))["recording"], **looks_of(place), "captioned": captioned}

    played: dict[str, Any] = {
        # An answer belongs to its question, wherever the step is moved.
        "key": sha256(repr((step.question, step.choices, step.after)).encode()).hexdigest()[:12],
        "before": picture(step.before),
        "after": picture(step.after) if step.after != step.before else None,
        "beside": step.beside,
        "question": None,
    }
    if not step.asks:
        return {"step": step, "played": played}
    stored = results(_question(step))
    found = outcome_from([stored[name] for name in Outcome._fields])
    played["question"] = {
        "right": found.right,
        "number": found.number,
        "within": found.within,
        "replies": [None if reply.to == OTHER else reply.to for reply in found.replies],
    }
    return {"step": step, "played": played, "outcome": found}
