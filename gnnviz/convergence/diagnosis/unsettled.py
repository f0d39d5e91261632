"""The verdict on a run that was still moving when its steps ran out."""

import numpy as np

from gnnviz.convergence.diagnosis.finding import Case, Finding
from gnnviz.convergence.diagnosis.jacobian import linearise
from gnnviz.convergence.diagnosis.orbit import follow
from gnnviz.convergence.diagnosis.report import radius_text
from gnnviz.convergence.diagnosis.step import largest

STRAIGHT = 0.8
# Steps that fall like 1/t, whose bend is 1, add up to infinity.
SUMMABLE_BEND = 0.95


def judge_unsettled(case: Case) -> Finding:
    finding = judge_motion(case)
    if finding.verdict == "slow" and not (case.at_end.contracts and case.affine):
        return _hidden_trouble(case) or finding
    return finding


def judge_motion(case: Case) -> Finding:
    motion, trend = case.motion, case.motion.trend
    fading = trend.direction < 0 and case.at_end.contracts and case.affine
    if not fading and (period := motion.exact_period()):
        return _oscillating(case, period, exact=True)
    if case.at_end.contracts and case.affine and not _resets(case):
        return _front(case) or _slow(case)
    straight = motion.straightness > STRAIGHT
    # With a bend above 2 the steps grow more slowly than √t, so they are levelling off.
    if (trend.direction > 0 and trend.bend < 2) or _outgrows_its_past(case):
        return _slow(case) if case.at_end.contracts and straight else _diverging(case)
    if trend.direction < 0:
        if straight:
            return _drifting(case) if _never_arrives(case) else _slow(case)
        if _spirals_in(case):
            return _slow(case)
    if motion.holds_velocity() or (straight and trend.direction > 0):
        return _drifting(case)
    if period := motion.approached_period():
        return _oscillating(case, period, exact=False)
    return _front(case) or _irregular(case)


def _resets(case: Case) -> bool:
    """A sawtooth is affine wherever it is sampled. Its jumps give it away."""
    lengths = case.orbit.lengths[case.orbit.steps // 2 :]
    jumps = (lengths[1:-1] > 3 * lengths[:-2]) & (lengths[1:-1] > 3 * lengths[2:])
    return bool(jumps.any()) and case.motion.trend.direction == 0


def _outgrows_its_past(case: Case) -> bool:
    """Growth that a slow rotation hides from the trend."""
    lengths, half = case.orbit.lengths, case.orbit.steps // 2
    grown = lengths[half:].max() > 1.1 * lengths[half // 2 : half].max(initial=0)
    return bool(grown) and case.at_end.expands and case.affine and not _resets(case)


def _sublinear(case: Case) -> bool:
    """Whether the contraction fades as the run goes on. A mixture of rates only looks that way."""
    trend = case.motion.trend
    if trend.direction >= 0 or trend.bend < 0.1 or case.affine:
        return False
    gap, earlier = 1 - case.at_end.radius, 1 - linearise(case.step, case.orbit.middle).radius
    return gap < 0.8 * earlier or not case.at_end.contracts


def _never_arrives(case: Case) -> bool:
    if case.motion.trend.bend < SUMMABLE_BEND or (case.at_end.contracts and not _sublinear(case)):
        return False
    return case.motion.holds_velocity() or case.orbit.size > 1.02 * largest(case.orbit.middle)


def _spirals_in(case: Case) -> bool:
    """Shrinking steps end at the centre if it attracts, at about the rate that it attracts."""
    centre, trend = case.at_centre, case.motion.trend
    if trend.geometric or (not centre.eigenvalues.size and trend.bend < 2.5):
        return not centre.expands or trend.factor < 0.99
    if centre.contracts:
        return trend.rates[-1] < 0.3 * np.log(centre.radius + 1e-300) or trend.bend < 1
    return not centre.expands and trend.bend < 2.5


def _hidden_trouble(case: Case) -> Finding | None:
    """Judge on their own the entries that do not slow down, which the others may drown out."""
    orbit, step = case.orbit, case.step
    earlier, later = orbit.activity
    restless = (later >= 0.999 * earlier) & (later > 16 * step.eps * abs(orbit.last))
    restless &= later > step.eps * orbit.size
    if restless.all() or not restless.any():
        return None
    part = follow(step, step.start, orbit.steps, case.tolerance, watched=restless)
    if part.steps < orbit.steps:
        return None
    focus = Case(step, part, case.tolerance)
    focus.at_end, focus.affine = case.at_end, case.affine
    finding, motion = judge_motion(focus), focus.motion
    above_noise = part.residuals[-16:].max() > 300 * step.eps * orbit.size
    convincing = {
        "oscillating": above_noise and finding.firm,
        "drifting": not motion.trend.direction and motion.holds_velocity(1e-3),
        "diverging": motion.trend.geometric and case.at_end.expands,
        "irregular": above_noise and motion.straightness < 0.1 and not motion.trend.direction,
    }
    if not convincing.get(finding.verdict):
        return None
    finding.evidence.insert(0, "Part of the state is slowly settling; this is about the rest.")
    finding.blame = later * restless
    return finding


def _slow(case: Case) -> Finding:
    orbit, trend, local = case.orbit, case.motion.trend, case.at_end
    straight, shrinking = case.motion.straightness > STRAIGHT, trend.direction < 0
    sublinear = _sublinear(case) and trend.bend < (SUMMABLE_BEND if straight else np.inf)
    factor = trend.factor if shrinking else local.radius
    if local.contracts and not (shrinking and (trend.geometric or sublinear)):
        factor = max(factor, local.radius)
    rate = -np.log(np.clip(factor, 1e-3, 1 - 1e-15))

    # Under a power law the rate keeps falling: at this point it is 1/(bend·age).
    age = 1 / (trend.bend * rate) + trend.hop * 1.5 if sublinear else np.inf
    power = 1 / trend.bend - straight if sublinear else np.inf
    if straight:
        limit = orbit.last + (orbit.last - orbit.previous) * (
            age / power if sublinear else 1 / rate
        )
    else:
        limit = orbit.centre
    remaining = max(largest(orbit.last - limit), orbit.residuals[-1] / 2)
    to_zero = largest(limit) < 0.5 * orbit.size and case.step.fixes_zero
    target = case.tolerance * ((orbit.start_size if to_zero else largest(limit)) or orbit.peak)
    excess = np.log(max(remaining / target, 1))
    more = age * np.expm1(min(excess / power, 50)) if sublinear else excess / rate

    evidence = [f"After {orbit.steps:,} steps the state is about {remaining:.3g} from its limit."]
    if sublinear:
        evidence.append(
            "The steps shrink like a power of time, not geometrically, so the fixed point is "
            "barely stable and the number of steps is a rough guess."
        )
    elif shrinking:
        evidence.append(f"Each step is {radius_text(trend.factor)} times the one before.")
    else:
        evidence.append(
            "The steps are not shrinking steadily yet, but the Jacobian's eigenvalues lie inside "
            "the unit circle, so any growth should be transient. The number of steps is rough."
        )
    steps_needed = orbit.steps + int(np.clip(np.nan_to_num(np.ceil(more)), 1, 1e18))
    firm = local.contracts and (shrinking or case.affine) and not sublinear
    return Finding("slow", evidence, steps_needed=steps_needed, remaining=remaining, firm=firm)


def _oscillating(case: Case, period: int, exact: bool) -> Finding:
    swing = case.orbit.residuals[-period:].max()
    how = "repeats" if exact else "comes ever closer to repeating"
    evidence = [f"The state {how} every {period} steps, moving by up to {swing:.3g} a step."]
    firm = exact and case.orbit.steps >= 2 * period
    return Finding("oscillating", evidence, period=period, firm=firm)


def _drifting(case: Case) -> Finding:
    orbit = case.orbit
    travel = abs(orbit.last - orbit.middle)
    if case.motion.straightness > STRAIGHT:
        speed = orbit.residuals[-1]
    else:
        speed = travel.max() / (orbit.steps - orbit.steps // 2)
    steady = case.motion.holds_velocity()
    evidence = [f"The state keeps moving in one direction, by about {speed:.3g} a step."]
    if not steady:
        evidence.append("Its speed is changing, but not in a way that would bring it to rest.")
    if speed < 1e-2 * orbit.size:
        evidence.append(
            f"The relative residual, {speed / orbit.size:.1g}, is small only because the state is "
            "large."
        )
    return Finding("drifting", evidence, blame=travel, firm=steady)


def _diverging(case: Case) -> Finding:
    orbit, trend = case.orbit, case.motion.trend
    factor = trend.factor if trend.direction > 0 else case.at_end.radius
    evidence = [
        f"Each step is {radius_text(factor)} times the one before, and the state's size has gone "
        f"from {orbit.start_size:.3g} to {orbit.size:.3g}."
    ]
    polynomial = trend.direction > 0 and trend.bend > 0.1
    if polynomial:
        evidence.append("That factor is falling, so the growth may be polynomial, or may stop.")
    earlier, later = orbit.activity > 16 * case.step.eps * abs(orbit.last)
    passing = case.at_end.doubtful and (earlier & ~later).any()
    if passing:
        evidence.append(
            "But entries keep coming to rest behind the growth, so it may pass, as it does on a "
            "long one-way chain. The spectral radius would then be lower than measured."
        )
    large = orbit.lengths[-1] > 100 * orbit.lengths.min()
    firm = case.at_end.expands and (large or case.affine) and not (polynomial or passing)
    return Finding("diverging", evidence, firm=firm)


def _front(case: Case) -> Finding | None:
    """News that is still on its way down a chain longer than the run."""
    orbit = case.orbit
    earlier, later = orbit.activity > 0.01 * orbit.activity.max()
    if not earlier.any() or (earlier & later).sum() > 0.1 * later.sum():
        return None
    waiting = (orbit.last == case.step.start).mean()
    evidence = (
        "The change travels as a front: nodes come to rest as others begin to move. It should "
        "end when it has crossed the graph, so the number of steps is a rough guess."
    )
    steps_needed = int(orbit.steps * np.clip(1 / (1 - waiting + 1e-9), 2, 1000))
    return Finding("slow", [evidence], steps_needed=steps_needed, firm=False)


def _irregular(case: Case) -> Finding:
    orbit, half = case.orbit, case.orbit.steps // 2
    evidence = [
        f"In the last {orbit.steps - half:,} steps the state stays within "
        f"{orbit.sizes[half:].max():.3g} of zero and moves by up to "
        f"{orbit.residuals[half:].max():.3g} a step, without repeating. A period longer than "
        "the run would look the same."
    ]
    local = case.at_end
    if local.neutral and (angle := abs(np.angle(local.eigenvalues[0]))):
        evidence.append(f"It rotates, once in about {2 * np.pi / angle:.5g} steps.")
    firm = case.motion.straightness < 0.3 and not case.motion.trend.direction
    return Finding("irregular", evidence, firm=firm)
