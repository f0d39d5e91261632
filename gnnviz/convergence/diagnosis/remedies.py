"""Tries the usual remedies on the user's own step, so that advice rests on what happened."""

from collections.abc import Iterator

import numpy as np

from gnnviz.convergence.accelerators import anderson_rule
from gnnviz.convergence.arnoldi import LARGE_SIZE
from gnnviz.convergence.diagnosis.faults import escaped, overflowed
from gnnviz.convergence.diagnosis.finding import Case, Finding
from gnnviz.convergence.diagnosis.remedy import (
    AT_ROUNDING,
    FLOAT64,
    MORE_STEPS,
    MOST_POINTS,
    Remedy,
)
from gnnviz.convergence.diagnosis.replay import MAX_STEPS, extremes
from gnnviz.convergence.diagnosis.solvers import at_rest, trial
from gnnviz.convergence.diagnosis.starts import other_starts
from gnnviz.convergence.diagnosis.step import Step, largest

LONGER = 5
LEAST_STEPS = 200

# A remedy's result, and the fixed point if it came to one.
Tried = tuple[Remedy, np.ndarray | None]


def try_remedies(case: Case, finding: Finding, max_steps: int) -> Iterator[Tried]:
    """Those that could change this verdict, each from the user's start."""
    step, orbit, verdict = case.step, case.orbit, finding.verdict
    unstable = verdict == "start_dependent" and case.at_end.expands and not step.accelerator
    if verdict in ("converged", "stochastic", "start_dependent") and not unstable:
        return
    if finding.advice:  # The judge has found the cause, and no solver is to blame.
        return
    # Rounding can stop a remedy where the run itself was, which is no cure.
    to_beat = orbit.residuals[-1] / 2 if orbit.steps and not finding.at_rest else np.inf
    start, steps = step.start, max(max_steps, LEAST_STEPS)
    if orbit.steps and orbit.residuals[0] <= 1e-3 * orbit.start_size and _leaves(case, finding):
        # Any solver would seem to converge from a fixed point, stable or not.
        start = next(other_starts(start, orbit.start_size or 1.0))

    def run(name: str, change: str, solver: Step) -> Tried:
        patience = steps if start.size <= LARGE_SIZE / 10 else None
        # Strong damping takes short steps, so it gets more of them.
        limit = steps * (3 if solver.damping > 0.5 else 1)
        ended = trial(solver, start, limit, case.tolerance, patience)
        return _outcome(name, change, ended, to_beat)

    if verdict != "precision_floor" and orbit.steps:
        for damping in (0.5, 0.9)[step.damping > 0 : 1 if start.size > LARGE_SIZE else 2]:
            formula = f"iterate {damping:g} * z + {1 - damping:.1g} * step(z)"
            tried = run(f"Damping {damping:g}", formula, step.under(damping))
            yield tried
            if tried[1] is not None or verdict in ("slow", "drifting"):
                break
        if step.accelerator is not anderson_rule:
            yield run("Anderson", "solve with Anderson acceleration", step.under(0, anderson_rule))
    subtle = orbit.failure is not None or orbit.residuals[-1] < 0.1 * orbit.size
    if verdict == "diverging":  # More room helps only a growth that will pass.
        subtle = orbit.failure is not None and not case.at_end.expands
    if step.eps > 1e-12 and subtle and _widens(step, start):
        yield run(FLOAT64, "compute the state and the step in float64", step.widened())
    elif verdict == "precision_floor" and step.eps > 1e-12:
        yield Remedy(FLOAT64, "", False, 0, "could not be tried on this step"), None
    ran_out = orbit.failure is None and not finding.at_rest and orbit.settled_at is None
    hope = verdict == "slow" or not finding.firm
    if ran_out and (hope or (verdict == "irregular" and start.size <= LARGE_SIZE)):
        limit = min(LONGER * steps, MAX_STEPS)
        longer = trial(step, step.start, limit, case.tolerance, limit if hope else None)
        yield _outcome(MORE_STEPS, "allow more steps", longer, np.inf)


def _leaves(case: Case, finding: Finding) -> bool:
    """Whether a run that began nearly at rest is unstable there."""
    residuals = case.orbit.residuals
    return finding.verdict == "start_dependent" or residuals.max() > 10 * residuals[0]


def _widens(step: Step, state: np.ndarray) -> bool:
    """Whether it can be made to compute in float64, and is then still the same function."""
    wide, narrow = step.widened().under(), step.under().attempt(state)
    gap = largest(np.nan_to_num(wide.attempt(state) - narrow, posinf=0, neginf=0))
    size = largest(np.nan_to_num(narrow, posinf=0, neginf=0)) + largest(state)
    return gap <= max(64 * step.eps, 1e-3) * size and wide.output_bits(state) > 40


def _outcome(name: str, change: str, run: Case, to_beat: float) -> Tried:
    orbit, step = run.orbit, run.step
    rests = at_rest(run)
    residuals = orbit.residuals / (1 - step.damping)
    better = rests and largest(step.under().attempt(orbit.last) - orbit.last) <= to_beat
    converged = better and step.eps / 2 <= run.tolerance
    converged &= orbit.settled_at is not None or 8 * step.eps <= 2 * run.tolerance
    steps = orbit.settled_at or orbit.steps
    if converged:
        if orbit.settled_at is None:
            steps = int(np.argmax(residuals <= residuals[-16:].max())) + 1
        words = f"converged in {steps:,} steps"
    elif rests:
        words = AT_ROUNDING
    elif orbit.failure is not None:
        words = (
            f"{'overflowed' if overflowed(run) else 'gave NaN or infinity'} at step {steps + 1:,}"
        )
    elif escaped(run):
        words = f"ran off to a state of size {orbit.size:.2g}"
    else:
        falling = residuals[-1] <= min(1.01 * residuals.min(), 0.1 * residuals[0])
        how = "was still closing in" if falling else "had not converged"
        words = f"{how} after {steps:,} steps, with a residual of {residuals[-1]:.2g}"
    shown = extremes(residuals, MOST_POINTS)
    trace = tuple(zip((shown + 1).tolist(), residuals[shown].tolist(), strict=True))
    return Remedy(
        name, change, bool(converged), steps, words, trace
    ), orbit.last if better else None
