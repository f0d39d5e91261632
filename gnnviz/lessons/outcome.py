"""A step's right answer and its explanation, from running what it describes."""

import re
from typing import Any, NamedTuple

from simpleeval import SimpleEval

from gnnviz.datasets import linked
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.lessons.steps import Place, Step
from gnnviz.params import quoted

# Not braces, which belong to LaTeX.
FIGURE = re.compile(r"<<([^:]+?)(?::([^>]*))?>>")
FUNCTIONS = {"abs": abs, "min": min, "max": max}
SIDES = ("before", "after")


class Outcome(NamedTuple):
    right: tuple[str, ...]  # the choices whose conditions hold
    explanation: str
    false_claims: tuple[str, ...]


def evaluator_of(names: dict[str, Any]) -> SimpleEval:
    return SimpleEval(names=names, functions=FUNCTIONS)


def outcome(step: Step, own: Task | None = None) -> Outcome:
    """For a worker. `own` is the visitor's graph, for links that only name it."""
    from gnnviz.lessons.measures import Measures  # pages import this module before torch is there

    def measures(place: Place) -> Measures:
        if not place.lacks_its_graph:
            return Measures(dict(place.query))
        if own is None or place.get("graph") not in ("", linked.text_of(own)):
            raise GnnvizError("This step's graph is not here. Load its file on the Graph page.")
        return Measures(dict(place.query), own)

    evaluator = evaluator_of({side: measures(getattr(step, side)) for side in SIDES})

    def value(expression: str, form: str | None = None) -> Any:
        try:
            found = evaluator.eval(expression)
            return found if form is None else re.sub("^-", "−", format(found, form))
        except Exception as error:  # a teacher's slip can raise anything
            raise GnnvizError(f"The lesson's {quoted(expression)} failed: {error}") from None

    return Outcome(
        tuple(choice for choice, condition in step.choices if value(condition)),
        FIGURE.sub(lambda found: value(found[1], found[2] or ""), step.explanation),
        tuple(claim for claim in step.claims if not value(claim)),
    )
