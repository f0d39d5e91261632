"""The verdict on Anderson's or Broyden's method, when it has not arrived.

The step's eigenvalues do not govern these solvers, so only the run is judged.
"""

import numpy as np

from gnnviz.convergence.diagnosis.faults import escaped
from gnnviz.convergence.diagnosis.finding import Case, Finding
from gnnviz.convergence.diagnosis.report import radius_text


def judge_accelerated(case: Case) -> Finding | None:
    """None if it has reached a fixed point."""
    orbit, step = case.orbit, case.step
    blame = abs(step.attempt(orbit.last) - orbit.last)
    if escaped(case):
        evidence = (
            f"The solver leapt to a state of size {orbit.size:.3g}, beside which the residual only "
            "looks small. There seems to be no fixed point."
        )
        return Finding("drifting", [evidence], blame=abs(orbit.last), firm=False)
    if orbit.settled_at is not None:
        return None
    finding = _unsettled(case)
    finding.blame = np.nan_to_num(blame, posinf=0)
    return finding


def _unsettled(case: Case) -> Finding:
    orbit, half = case.orbit, case.orbit.steps // 2
    size, recent = orbit.size or 1.0, orbit.residuals[half:]
    best = np.minimum.accumulate(orbit.residuals)
    lowest = f"The residual, step(z) − z, is at best {best[-1]:.3g}"
    factor = (best[-1] / best[max(half - 1, 0)]) ** (1 / len(recent))
    falling = best[-1] < 0.9 * best[max(half - 1, 0)] and recent[-1] < 10 * best[-1]
    if np.median(recent) <= min(64 * case.step.eps, 0.1) * size and not falling:
        evidence = f"{lowest}, which is rounding error in {case.step.precision}."
        return Finding("precision_floor", [evidence], at_rest=True)
    grown = orbit.size > 1.2 * orbit.sizes[half // 2] and case.motion.straightness > 0.8
    if falling and not (grown and orbit.size > 1.5 * orbit.sizes[half]):
        more = np.log(min(case.tolerance * size / best[-1], 1)) / np.log(factor)
        evidence = (
            f"{lowest}, and falls by a factor of about {radius_text(factor)} a step. This solver's "
            "pace is uneven, so the number of steps is rough."
        )
        return Finding("slow", [evidence], steps_needed=orbit.steps + int(more) + 1, firm=False)
    if recent[-1] > 1000 * orbit.residuals[: half + 1].max():
        return Finding("diverging", [f"{lowest}, and has since grown to {recent[-1]:.3g}."])
    if grown or case.motion.holds_velocity():
        return Finding("drifting", [f"{lowest}, while the state keeps moving one way."])
    if period := case.motion.exact_period():
        evidence = f"{lowest}, and the solver's states repeat every {period} steps."
        return Finding("oscillating", [evidence], period=period)
    evidence = f"{lowest}. In the last {len(recent):,} steps the solver makes no headway."
    return Finding("irregular", [evidence], firm=orbit.steps >= 100)
