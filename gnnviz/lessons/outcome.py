"""A step's right answer and its explanation, from running what it describes."""

import re
from typing import Any, NamedTuple

from simpleeval import SimpleEval

from gnnviz.errors import GnnvizError
from gnnviz.lessons.files import Step
from gnnviz.params import quoted

# Not braces, which belong to LaTeX.
_FIGURE = re.compile(r"<<([^:]+?)(?::([^>]*))?>>")
_FUNCTIONS = {"abs": abs, "min": min, "max": max}


class Outcome(NamedTuple):
    right: tuple[str, ...]  # the choices whose conditions hold
    explanation: str
    false_claims: tuple[str, ...]


def outcome(step: Step) -> Outcome:
    """For a worker. Pages import this module before torch is there."""
    from gnnviz.lessons.measures import Measures

    names = {name: Measures(dict(getattr(step, name).query)) for name in ("before", "after")}
    evaluator = SimpleEval(names=names, functions=_FUNCTIONS)

    def value(expression: str, form: str | None = None) -> Any:
        try:
            found = evaluator.eval(expression)
            return found if form is None else re.sub("^-", "−", format(found, form))
        except Exception as error:  # a teacher's slip can raise anything
            raise GnnvizError(f"The lesson's {quoted(expression)} failed: {error}") from None

    return Outcome(
        tuple(choice for choice, condition in step.choices if value(condition)),
        _FIGURE.sub(lambda found: value(found[1], found[2] or ""), step.explanation),
        tuple(claim for claim in step.claims if not value(claim)),
    )
