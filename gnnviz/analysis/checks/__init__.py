"""Tests of a user's model for the faults that a first layer often has."""

from gnnviz.analysis.checks import equivariance, gradients, hops, isolated, shapes
from gnnviz.analysis.checks.subject import Result, Subject
from gnnviz.errors import GnnvizError
from gnnviz.models.own.trained import Maker
from gnnviz.training.threads import one_thread

_CHECKS = {
    "shapes": shapes.check,
    "equivariance": equivariance.check,
    "isolated_nodes": isolated.check,
    "hops": hops.check,
    "gradients": gradients.check,
}


@one_thread()
def checked(make: Maker, title: str) -> dict[str, Result]:
    subject, found = Subject(make, title), dict[str, Result]()
    for name, check in _CHECKS.items():
        try:
            runs = not found or found["shapes"].passed
            found[name] = check(subject) if runs else Result(None, "The shapes come first.")
        except GnnvizError as error:
            found[name] = Result(False, str(error))
    return found
