"""The verdict on a run that converged: is its fixed point stable, and the only one?"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gnnviz.convergence.diagnosis.faults import escaped, jitters, overflowed
from gnnviz.convergence.diagnosis.finding import Case, Finding
from gnnviz.convergence.diagnosis.lookalikes import SIGN, ignores_scale, up_to_sign
from gnnviz.convergence.diagnosis.orbit import Orbit, follow
from gnnviz.convergence.diagnosis.step import largest
from gnnviz.convergence.diagnosis.unsettled import judge_motion

MIN_STEPS = 200
FATES = {
    "same": "came to the same point",
    "elsewhere": "settled elsewhere",
    "astray": "blew up or never settled",
    "unfinished": "had not arrived when the steps ran out",
    "undefined": "left the step's domain and did not count",
}


def other_starts(point: np.ndarray, scale: float) -> Iterator[np.ndarray]:
    """A nudge, a far start and its mirror image, and positive starts for steps that need them."""
    rng = np.random.default_rng(0)
    yield point + 0.02 * scale * rng.uniform(0.5, 1, point.shape) * rng.choice([-1, 1], point.shape)
    far = scale * rng.uniform(1.5, 3, point.shape) * rng.choice([-1, 1], point.shape)
    yield far
    yield -far
    yield scale * rng.uniform(0.05, 1, point.shape)
    if not 0.2 < scale < 20:
        yield rng.uniform(0.5, 3, point.shape) * rng.choice([-1, 1], point.shape)


def judge_starts(case: Case, max_steps: int) -> Finding:
    orbit, local = case.orbit, case.at_end
    vanished = case.vanished
    scale = (orbit.start_size if vanished else orbit.size) or 1.0
    gap = 1 - local.radius if local.contracts else 1e-3
    # An accelerator reaches a fixed point whether it attracts or not.
    accelerated = case.step.accelerator is not None
    same = min(10 * case.tolerance + 4 * case.step.eps / gap, 0.2) * scale
    if accelerated and local.eigenvalues.size:
        # It stops on a small residual, which an eigenvalue near 1 magnifies.
        blur = 10 * (case.tolerance + case.step.eps) / max(abs(1 - local.eigenvalues).min(), 1e-9)
        same = max(same, min(blur, 0.01) * scale)
    if vanished:
        same = max(same / max(scale, 1), 2 * orbit.size)

    fates, others, blame, mirrors = [], [], np.zeros_like(orbit.last), []
    for start in other_starts(orbit.last, scale):
        fate, other = _try_start(case, start, same, max(max_steps, MIN_STEPS))
        if fate in ("elsewhere", "astray"):
            apart = abs(other.last - orbit.last)
            np.maximum(blame, np.where(apart > same, apart / apart.max(), 0), out=blame)
            mirrors.append(up_to_sign(case, other.last, same))
        fates.append(fate)
        others.append(without_states(other))

    counts = Counter(fates)
    tally = ", ".join(f"{counts[fate]} {text}" for fate, text in FATES.items() if counts[fate])
    evidence = [_arrival(case, vanished), f"Of {len(fates)} other starts, {tally}."]
    if swallowed := _swallowed(case, counts):
        return swallowed
    returned = fates[0] == "same" or (local.doubtful and fates[0] == "unfinished")
    repels = local.expands and not (returned or accelerated)
    if counts["elsewhere"] or counts["astray"] or repels:
        if repels:
            evidence.append("This fixed point is unstable: the run stays only if it is exact.")
        elif local.neutral:
            evidence.append("An eigenvalue of modulus 1 means that part of the start is kept.")
        finding = Finding("start_dependent", evidence, blame=blame, others=others, at_rest=True)
        if mirrors and all(mirrors) and not repels:
            evidence.append("Those differ only in sign, so the fixed point is unique up to sign.")
            finding.advice = SIGN if ignores_scale(case) else ""
        return finding
    wanders = others[0].peak > orbit.size + 0.5 * scale
    if wanders and not (local.contracts or local.neutral or local.doubtful or accelerated):
        evidence.append(
            "But a nudge sends the state wandering, and it returns only by an exact hit, as "
            "rounding makes the doubling map do."
        )
        return Finding("irregular", evidence, blame=np.ones_like(blame), others=others)
    if local.expands and accelerated:
        evidence.append("This fixed point repels plain iteration, forward and backward.")
    elif local.expands:
        evidence.append(
            "The Jacobian there seems to expand, yet a nudged start came back. Growth that "
            "passes, as on a long one-way chain, makes the measured radius too high."
        )
    evidence.append("A few starts cannot prove that there is no other fixed point.")
    firm = counts["same"] >= 2 and (accelerated or not local.expands)
    return Finding("converged", evidence, blame=blame, firm=firm, others=others, at_rest=True)


def without_states(orbit: Orbit) -> Orbit:
    """Only what the replay needs, so that several large runs fit in memory."""
    none = np.zeros(1)
    states = ("last", "previous", "middle", "moderate", "centre", "activity", "failure")
    return replace(orbit, **dict.fromkeys(states, none))  # type: ignore[arg-type]


def _arrival(case: Case, vanished: bool) -> str:
    orbit = case.orbit
    if not orbit.residuals.any():
        return "The start is already a fixed point."
    when = f"in {orbit.settled_at:,} steps" if orbit.settled_at else "to within rounding"
    if vanished:
        return f"The state shrank to zero {when}, with the tolerance taken relative to the start."
    return f"The run reached a fixed point {when}, at a tolerance of {case.tolerance:g}."


def _swallowed(case: Case, counts: Counter[str]) -> Finding | None:
    """z + 1 stands still in float32 from 1e8 on, and that is no fixed point."""
    orbit, step, local = case.orbit, case.step, case.at_end
    if not (local.neutral and counts["astray"] + counts["unfinished"] and orbit.size > 20):
        return None
    push = abs(step.attempt(np.zeros_like(orbit.last)))
    if not (0 < push.max() < step.eps * orbit.size and not counts["same"]):
        return None
    evidence = (
        f"The state is so large that {step.precision} rounds away steps of {push.max():.3g}. "
        "It stands still, but smaller starts keep moving, so this is no fixed point."
    )
    return Finding("precision_floor", [evidence], blame=push)


def _try_start(case: Case, start: np.ndarray, same: float, steps: int) -> tuple[str, Orbit]:
    distances: list[float] = []
    # A nudge can start inside the radius that counts as the same point.
    near = min(same, 0.1 * largest(start - case.orbit.last))

    def arrived(_: int, state: np.ndarray, __: np.ndarray) -> bool:
        distances.append(largest(state - case.orbit.last))
        return distances[-1] <= near

    orbit = follow(case.step, start, steps, case.tolerance, observer=arrived)
    other = Case(case.step, orbit, case.tolerance)
    if orbit.failure is not None:
        if not overflowed(other):
            return "undefined", orbit
        return "astray", orbit
    repels = case.at_end.expands and not case.step.accelerator
    if distances[-1] <= (near if repels else same):
        return "same", orbit
    if other.vanished and case.vanished and not repels:
        return "same", orbit
    # Rounding adds up along a chain, but a contraction has no second fixed point so close by.
    close = distances[-1] <= min(1000 * case.step.eps, 1e-3) * case.orbit.size
    if close and case.at_end.radius + case.at_end.error < 0.99:
        return "same", orbit
    if case.step.accelerator:
        if orbit.settled_at and not escaped(other):
            return "elsewhere", orbit
        return "unfinished" if distances[-1] < 0.1 * distances[0] else "astray", orbit
    if orbit.settled_at or jitters(other):
        return "elsewhere", orbit
    middle, end = np.array_split(distances[steps // 2 :], 2)
    closing = end.max() < middle.max() - 4 * case.step.eps * orbit.size
    if closing and end.max() < 0.9 * middle.max():
        return "unfinished", orbit
    finding = judge_motion(other)
    if finding.verdict == "slow":
        return "elsewhere" if 5 * finding.remaining < distances[-1] else "unfinished", orbit
    inbound = closing and other.motion.straightness > 0.5
    return "unfinished" if inbound else "astray", orbit
