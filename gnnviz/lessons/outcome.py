"""A step's right answer and its explanation, from running what it describes."""

import math
import re
from numbers import Real
from typing import Any, NamedTuple

from simpleeval import SimpleEval

from gnnviz.datasets import linked
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.lessons.steps import OTHER, Place, Step
from gnnviz.lessons.tables import OfTheExample
from gnnviz.params import quoted

# Not braces, which belong to LaTeX.
FIGURE = re.compile(r"<<([^:]+?)(?::([^>]*))?>>")
FUNCTIONS = {"abs": abs, "min": min, "max": max}
SIDES = ("before", "after")
_MEASURE = re.compile(r"\b(?:before|after)\W+(\w+)")


class Reply(NamedTuple):
    to: str | float  # a choice, `OTHER`, or a number that may be typed
    text: str


class Compared(NamedTuple):
    label: str
    before: str
    after: str


class Outcome(NamedTuple):
    """Plain data, and the same for every student. `judging.judge` holds an answer against it."""

    right: tuple[str, ...]  # the choices whose conditions hold, or the number as it is written
    explanation: str
    false_claims: tuple[str, ...]
    replies: tuple[Reply, ...] = ()
    compared: tuple[Compared, ...] = ()
    number: float | None = None  # if one is asked for
    within: float = 0

    @property
    def slips(self) -> list[str]:
        """For the step's author, who should hear of them before the students do."""
        claims = [f"claims what is not so: {claim}" for claim in self.false_claims]
        return claims if self.right else [*claims, "has no choice whose condition holds."]


def outcome_from(fields: list[Any]) -> Outcome:
    """From the list that JSON made of it."""
    right, explanation, false_claims, replies, compared, *numbers = fields
    rows = (tuple(Reply(*each) for each in replies), tuple(Compared(*each) for each in compared))
    return Outcome(tuple(right), explanation, tuple(false_claims), *rows, *numbers)


def evaluator_of(names: dict[str, Any]) -> SimpleEval:
    return SimpleEval(names=names, functions=FUNCTIONS)


def parted(figure: str) -> tuple[str, str]:
    """The expression and the format of `expression:format`."""
    expression, _, form = figure.partition(":")
    return expression, form


def figures(step: Step) -> list[tuple[str, str]]:
    """Every expression that a step holds, each with its format, if any."""
    texts = [step.explanation, *dict(step.replies).values()]
    numbers = [step.answer, *(to for to, _ in step.replies if to != OTHER)] if step.answer else []
    compared = [f"{side}.{measure}" for _, measure in step.compare for side in SIDES]
    return [
        *((condition, "") for condition in (*dict(step.choices).values(), *step.claims)),
        *(found for text in texts for found in FIGURE.findall(text)),
        *map(parted, numbers + compared),
    ]


def is_recorded(step: Step) -> bool:
    """Whether it asks only of the small example as it opens, which needs no torch or worker."""
    named = {name for each, _ in figures(step) for name in _MEASURE.findall(each)}
    edited = step.before.get("example") or step.after.get("example")
    return bool(named) and named <= vars(OfTheExample).keys() and not edited


def outcome(step: Step, own: Task | None = None) -> Outcome:
    """For a worker. `own` is the visitor's graph, for links that only name it."""
    evaluator = evaluator_of({side: _measures(step, getattr(step, side), own) for side in SIDES})

    def value(expression: str, form: str | None = None) -> Any:
        try:
            found = evaluator.eval(expression)
            return found if form is None else re.sub("^-", "−", format(found, form))
        except Exception as error:  # a teacher's slip can raise anything
            raise GnnvizError(f"The lesson's {quoted(expression)} failed: {error}") from None

    def number(figure: str) -> float:
        found = value(parted(figure)[0])
        if not isinstance(found, Real) or not math.isfinite(found):
            raise GnnvizError(f"The lesson's {quoted(figure)} gave {quoted(found)}, not a number.")
        return float(found)

    def filled(text: str) -> str:
        return FIGURE.sub(lambda found: value(found[1], found[2] or ""), text)

    found = Outcome(
        tuple(choice for choice, condition in step.choices if value(condition)),
        filled(step.explanation),
        tuple(claim for claim in step.claims if not value(claim)),
        tuple(
            Reply(number(to) if step.answer and to != OTHER else to, filled(text))
            for to, text in step.replies
        ),
        tuple(
            Compared(label, *(value(*parted(f"{side}.{measure}")) for side in SIDES))
            for label, measure in step.compare
        ),
    )
    if not step.answer:
        return found
    asked, (expression, form) = number(step.answer), parted(step.answer)
    return found._replace(right=(value(expression, form or "g"),), number=asked, within=step.within)


def _measures(step: Step, place: Place, own: Task | None) -> object:
    if is_recorded(step):
        return OfTheExample(dict(place.query))
    from gnnviz.lessons.measures import Measures  # pages import this module before torch is there

    if not place.lacks_its_graph:
        return Measures(dict(place.query))
    if own is None or place.get("graph") not in ("", linked.text_of(own)):
        raise GnnvizError("This step's graph is not here. Load its file on the Graph page.")
    return Measures(dict(place.query), own)
