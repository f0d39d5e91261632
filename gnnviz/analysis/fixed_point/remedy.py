"""What to change so that a network settles: the model's own cure, and the room that it needs."""

import math
from typing import NamedTuple

from gnnviz.analysis.fixed_point.verdict import NetworkReport
from gnnviz.convergence.bounds import damped_constant
from gnnviz.convergence.outcome import NEAR, Outcome
from gnnviz.convergence.solver import Solver
from gnnviz.models.parts.recurrent import FixedPointSpec, Remedy
from gnnviz.params import Value

_MOST_STEPS = 500  # that a model allows
_CURED = 0.9  # the factor by which F is taken to contract after a cure
_MOST_DAMPING = 0.7
_HALF = 0.5
_FINEST = 1e-7  # training is in float32
_WORDS = {"max_iterations": "step limit", "tolerance": "tolerance", "damping": "damping"}


class Prescription(NamedTuple):
    title: str
    changes: dict[str, Value]  # to the model's parameters
    note: str  # names the changes that the title does not


def prescribe(spec: FixedPointSpec, report: NetworkReport) -> Prescription | None:
    if _runs_out(spec, report):
        return Prescription(f"Allow {_MOST_STEPS} steps", {"max_iterations": _MOST_STEPS}, "")
    # Under a limit above 1, more steps are no cure: the next training may diverge.
    held = not spec.condition.limit or float(spec.values()[spec.condition.limit[1]]) <= 1
    if held and report.needs and (enough := _of_the_solver(spec, report.needs, report.outcome)):
        return enough
    quick = (report.spectral_radius or 0) <= _CURED
    too_fine = report.verdict == "slow" and quick and spec.tolerance < _FINEST
    if (cure := spec.remedy("precision_floor" if too_fine else report.verdict)) is None:
        return None
    values = spec.values() | dict(cure.changes)
    return _with(spec, cure, _room(spec, float(values["tolerance"]), float(values["damping"])))


def _runs_out(spec: FixedPointSpec, report: NetworkReport) -> bool:
    """Whether the step limit cuts off a run that would end exactly, for lack of any cycle."""
    capped = report.outcome is Outcome.CAPPED and spec.max_iterations < _MOST_STEPS
    return capped and report.spectral_radius == 0 and spec.tolerance < _FINEST


def _of_the_solver(spec: FixedPointSpec, needs: Solver, outcome: Outcome) -> Prescription | None:
    """For a slow run, if F can stay as it is."""
    # Twice the steps, as the network trains again and its weights will differ.
    steps, damping = 2.0 * needs.max_iterations, spec.damping
    if steps > _MOST_STEPS and damping > _MOST_DAMPING:
        steps, damping = steps * (1 - damping) / (1 - _HALF), _HALF
    if steps > _MOST_STEPS or needs.tolerance < _FINEST:
        return None
    limit = max(spec.max_iterations, _rounded(steps))
    if damping != spec.damping:
        cure = Remedy("Damp less", {"damping": damping})
    elif outcome is Outcome.CUT_SHORT:
        cure = Remedy("Tighten the tolerance", {"tolerance": needs.tolerance})
    else:
        cure = Remedy(f"Allow {limit} steps", {"max_iterations": limit})
    return _with(spec, cure, Solver(needs.tolerance, limit, damping))


def _room(spec: FixedPointSpec, tolerance: float, damping: float) -> Solver:
    """A solver under which a contraction by `_CURED` settles near its fixed point."""
    damping = min(damping, _MOST_DAMPING)
    q = damped_constant(_CURED, damping)
    loosest = 10.0 ** math.floor(math.log10(NEAR * (1 - q) / 2))
    tolerance = min(max(tolerance, _FINEST), loosest)
    steps = _rounded(math.log(tolerance) / math.log(q))
    return Solver(tolerance, max(spec.max_iterations, steps), damping)


def _with(spec: FixedPointSpec, cure: Remedy, solver: Solver) -> Prescription:
    values = spec.values()
    more = {k: v for k, v in vars(solver).items() if v != values[k] and k not in cure.changes}
    note = " and ".join(f"the {_WORDS[name]} to {value:g}" for name, value in more.items())
    return Prescription(
        cure.title, more | dict(cure.changes), note and f"“{cure.title}” also sets {note}."
    )


def _rounded(steps: float) -> int:
    return min(_MOST_STEPS, 50 * math.ceil(steps / 50))
