"""Verdicts that blame the arithmetic and not the dynamics: noise, NaN, overflow and rounding."""

import numpy as np

from gnnviz.convergence.diagnosis.finding import Case, Finding
from gnnviz.convergence.diagnosis.step import largest


def judge_noise(case: Case) -> Finding | None:
    """Repeat the step at several states, since dropout does nothing to a start of zeros."""
    step, orbit = case.step, case.orbit
    # Dropout can leave a handful of numbers alone many times running.
    repeats = int(np.clip(1000 // step.start.size, 1, 60))
    second = step(step.start, 1)
    spread, worst = np.zeros_like(step.start), 0.0
    for state, iteration in ((step.start, 1), (second, 2), (orbit.moderate, orbit.steps + 1)):
        if not np.isfinite(state).all():
            continue
        # The last state's image lies beyond the run that the user asked for.
        images = (
            step(state, iteration) if iteration == 1 else step.attempt(state)
            for _ in range(repeats + 1)
        )
        first = next(images)
        size = max(largest(state), largest(np.nan_to_num(first, posinf=0, neginf=0))) or 1
        for image in images:
            gap = np.nan_to_num(abs(image - first), posinf=0) / size
            np.maximum(spread, gap, out=spread)
        worst = spread.max()
    rounding = min(64 * step.eps, 0.02)
    if worst <= rounding:
        step.allow_for(worst)
        return None
    evidence = f"Calls with the same input differ by up to {worst:.2g} of the state's size."
    return Finding("stochastic", [evidence], blame=np.where(spread > rounding, spread, 0))


def judge_failure(case: Case) -> Finding | None:
    orbit, failure = case.orbit, case.orbit.failure
    if failure is None:
        return None
    broken, layout = ~np.isfinite(failure), case.step.layout
    when = f"iteration {orbit.steps + 1:,}"
    if overflowed(case):
        evidence = (
            f"The state's size grew from {orbit.start_size:.3g} to {orbit.size:.3g}, and {when} "
            f"{'overflowed' if broken.any() else 'took it beyond any use'}."
        )
        if case.at_end.contracts and not case.step.accelerator and case.affine:
            evidence += " Its eigenvalues lie inside the unit circle, so the growth would pass."
        moves = abs(orbit.last - orbit.previous)
        return Finding("diverging", [evidence], blame=moves if moves.any() else broken * 1.0)
    counts = layout.by_node(layout.split(broken)).sum(axis=1)
    evidence = (
        f"{'NaN' if np.isnan(failure).any() else 'Infinity'} first appeared at {when}, in "
        f"{np.count_nonzero(counts):,} of {len(counts):,} nodes, from a state no larger than "
        f"{orbit.size:.3g}."
    )
    # The more of a node's channels are broken, the worse it is.
    blame = broken * 1.0
    for part, scores in zip(layout.parts, layout.split(blame), strict=True):
        if part.node_axis is not None and scores.ndim:
            np.moveaxis(scores, part.node_axis, -1)[...] *= 1 + counts / max(counts.max(), 1)
    return Finding("non_finite", [evidence], blame=blame)


def overflowed(case: Case) -> bool:
    orbit, ceiling, failure = case.orbit, case.step.ceiling, case.orbit.failure
    if failure is None:
        return False
    if np.isfinite(failure).all():
        return True
    infinite = np.isinf(failure).any()
    sizes = np.concatenate([[orbit.start_size], orbit.sizes])
    grown = orbit.size > 10 * sizes.min() and orbit.size >= 0.1 * orbit.peak
    if orbit.size > np.sqrt(ceiling) / 4 and (infinite or (grown and orbit.size > 1000)):
        return True
    if grown and orbit.size > 1e8 * max(orbit.start_size, 1):
        return True
    # Under exp, a few leaps lead from a moderate number straight to infinity.
    return bool(infinite and grown and orbit.size > np.log(ceiling) and sizes[-1] > 2 * sizes[-2])


def escaped(case: Case) -> bool:
    """Whether an accelerator has only leapt so far out that the step is lost in rounding."""
    orbit, step = case.orbit, case.step
    if not step.accelerator or orbit.size <= 20 * max(orbit.start_size, orbit.sizes[0]):
        return False
    further = 2 * orbit.last
    lost = largest(step.attempt(further) - further) <= max(16 * step.eps, 1e-9) * orbit.size
    return lost and not case.at_end.contracts


def jitters(case: Case) -> bool:
    """Whether an unsettled run only trembles, within rounding error or within the tolerance."""
    orbit, eps, span = case.orbit, case.step.eps, _span(case)
    tremble = orbit.residuals[-span:].max() / (orbit.size or 1)
    if orbit.steps < 2 * span or tremble > max(min(2000 * eps, 0.1), case.tolerance):
        return False
    moves = orbit.moves[-span:]
    if np.linalg.norm(moves.sum(axis=0)) > 0.5 * np.linalg.norm(moves, axis=1).sum():
        # Small entries creep on by their own last bits long after the large ones have stopped.
        return tremble <= eps and largest(orbit.last - orbit.middle) <= 2 * eps * orbit.size
    falling = orbit.residuals[-span:].max() < orbit.residuals[-2 * span : -span].max()
    if falling and case.motion.trend.direction < 0 and tremble > 16 * eps:
        return False
    band = 4 * eps
    if case.at_end.contracts:
        band = max(min(4 * eps / (1 - case.at_end.radius) + 16 * eps, 0.1), case.tolerance)
    return tremble <= band


def _span(case: Case) -> int:
    return max(case.orbit.steps // 16, 4)


def judge_rounding(case: Case) -> Finding | None:
    """For a run that has come to rest: did rounding stop it short of the tolerance?"""
    orbit, step, tolerance = case.orbit, case.step, case.tolerance
    if case.vanished:
        return None
    if orbit.settled_at is None:
        # The fixed point lies between the two ends of a step.
        tremble = orbit.residuals[-_span(case) :].max() / 2 / orbit.size
        typical = orbit.lengths[-8:].mean() / np.linalg.norm(orbit.last)
        if min(tremble, typical) > tolerance:
            evidence = (
                f"The steps stop shrinking at {2 * tremble:.1e} of the state's size, above the "
                f"tolerance of {tolerance:g}. One rounding in {step.precision} is up to "
                f"{step.eps:.1e}."
            )
            return Finding("precision_floor", [evidence], at_rest=True)
    if orbit.residuals[-1] > 8 * step.eps * orbit.size or not orbit.size:
        return None
    gap = 1 - case.at_end.radius if case.at_end.contracts else 1
    # An accelerator stops a few roundings short.
    blur = max(step.eps / 2, orbit.residuals[-1] / orbit.size * bool(step.accelerator)) / gap
    if step.eps / 2 <= tolerance and blur <= max(min(100 * tolerance, 0.1), tolerance):
        return None
    errors = step.eps * abs(orbit.last)
    if step.eps > 1e-12 and step.widens:
        errors = abs(step.attempt(orbit.last, wide=True) - orbit.last)
        blur = errors.max() / gap / orbit.size
    if blur <= tolerance:
        return None
    evidence = (
        f"The state stops changing because {step.precision} rounds its steps away. It may be "
        f"{blur:.1e} of its size from a fixed point, above the tolerance of {tolerance:g}."
    )
    return Finding("precision_floor", [evidence], blame=errors, at_rest=True)
