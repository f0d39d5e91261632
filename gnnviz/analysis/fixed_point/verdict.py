"""The debugger's report, held to a network's own step limit and tolerance."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gnnviz.analysis.fixed_point.equation import Equation
from gnnviz.analysis.network import Network
from gnnviz.convergence.diagnosis.advice import REMEDIES
from gnnviz.convergence.diagnosis.diagnose import diagnose
from gnnviz.convergence.diagnosis.layout import printable
from gnnviz.convergence.diagnosis.report import Report, radius_text
from gnnviz.convergence.outcome import FURTHER_STEPS, ROUNDING, Outcome
from gnnviz.convergence.solver import Solver, Status

_DEBUGGER_STEPS = 500
# Under a looser one, the debugger would take a small swing for a fixed point.
_DEBUGGER_TOLERANCE = 1e-3
_ARRIVING = ("converged", "slow", "precision_floor", "start_dependent")
_ADVICE = REMEDIES | {
    "slow": "Allow more steps, with a tolerance that lets the states arrive, or make F contract "
    "more."
}


@dataclass(frozen=True, eq=False, repr=False)
class NetworkReport(Report):
    """Its eigenvalues are of the damped step, at the last state of the network's own run."""

    outcome: Outcome
    stop: str  # what ended the network's own run
    needs: Solver | None  # under which a slow run would settle
    radii: str  # damped and undamped

    @property
    def radius_words(self) -> str:
        return self.radii


def judged(network: Network) -> NetworkReport:
    equation = Equation(network)
    outcome, damping = equation.outcome, equation.solver.damping
    edges = equation.spec.edges(network.graph)
    step = equation.transition.step
    found = diagnose(
        (lambda x: damping * x + (1 - damping) * step(x)) if damping else step,
        equation.transition.start,
        edges=np.stack([edges.senders, edges.receivers]),
        # It tries other starts only once it has arrived.
        max_steps=_DEBUGGER_STEPS + FURTHER_STEPS * (outcome is Outcome.SETTLED),
        tolerance=float(np.clip(equation.solver.tolerance, 1e-12, _DEBUGGER_TOLERANCE)),
        node_axis=0,
        # It runs on every change, and the page offers the model's own remedies.
        remedies=False,
        thorough=False,
    )
    verdict, stop = _verdict(equation, outcome, found.verdict), _stop(equation, outcome)
    needs = _needs(equation) if verdict == "slow" else None
    # The debugger's shorter run may have seen only the turmoil before the states arrive.
    agrees = verdict == found.verdict or found.verdict in _ARRIVING
    evidence = f"{stop}."
    if agrees:
        evidence += f" The debugger let it run on, by a stricter rule. {found.evidence}"
    eigenvalues = equation.damped_eigenvalues[np.isfinite(equation.damped_eigenvalues)]
    own = replace(
        found,
        verdict=verdict,
        evidence=evidence,
        advice=found.advice if verdict == found.verdict != "slow" else _ADVICE[verdict],
        period=found.period if verdict == found.verdict else None,
        steps_needed=needs.max_iterations if needs else None,
        spectral_radius=float(abs(eigenvalues[0])) if eigenvalues.size else None,
        eigenvalues=eigenvalues,
        equilibrium_eigenvalues=eigenvalues[:0],
        damping=damping,
        culprits=[] if verdict == "converged" else found.culprits,
    )
    shown = [*own.replay.nodes.tolist(), *own.culprits]
    own = replace(own, names={node: printable(network.label(node)) for node in shown})
    radii = _radii(equation, own, outcome)
    return NetworkReport(**vars(own), outcome=outcome, stop=stop, needs=needs, radii=radii)


def _verdict(equation: Equation, outcome: Outcome, debuggers: str) -> str:
    if debuggers == "start_dependent":
        return debuggers
    if outcome is Outcome.SETTLED:
        return "converged"
    if not (equation.sequel.approaches or debuggers in _ARRIVING):
        return debuggers
    run = equation.forward
    return "precision_floor" if run.residuals[-1] <= ROUNDING * abs(run.value).sum() else "slow"


def _stop(equation: Equation, outcome: Outcome) -> str:
    steps, solver = len(equation.forward.residuals), equation.solver
    tolerance, limit = f"{solver.tolerance:g}", solver.max_iterations
    closely = f"to {tolerance}" if solver.tolerance else "exactly"
    return {
        Outcome.SETTLED: f"The states settle {closely} at step {steps} of {limit}",
        Outcome.CUT_SHORT: f"The loose tolerance of {tolerance} stops it at step {steps}",
        Outcome.CAPPED: f"The step limit of {limit} stops it",
        Outcome.OVERFLOWED: f"The states overflow after step {steps} of {limit}",
    }[outcome]


def _needs(equation: Equation) -> Solver:
    """The network's tolerance, or the first tenth of it that ends near the fixed point."""
    own, step, state = equation.solver, equation.transition.step, equation.transition.start
    tolerance, steps = max(own.tolerance, ROUNDING), 0
    while True:
        run = Solver(tolerance, FURTHER_STEPS, own.damping).solve(step, state)
        state, steps = run.value, steps + len(run.residuals)
        if run.status is not Status.CONVERGED:
            steps += _steps_until(tolerance * abs(state).sum(), run.residuals)
        elif tolerance > ROUNDING and not equation.sequel.is_near(state):
            tolerance = float(f"{tolerance / 10:.3g}")
            continue
        return Solver(tolerance, steps, own.damping)


def _steps_until(residual: float, residuals: np.ndarray) -> int:
    """If the steps go on shrinking as they did at the end."""
    recent = residuals[-100:]
    if len(recent) < 2 or not recent[0] > recent[-1] > residual > 0:
        return 0
    rate = math.log(recent[0] / recent[-1]) / (len(recent) - 1)
    return math.ceil(math.log(recent[-1] / residual) / max(rate, 1e-15))


def _radii(equation: Equation, report: Report, outcome: Outcome) -> str:
    if report.spectral_radius is None:
        return report.radius_words
    words = radius_text(report.spectral_radius)
    if equation.solver.damping:
        words += f" damped, {radius_text(abs(equation.eigenvalues[0]))} undamped"
    # Away from a fixed point, the radius promises nothing.
    there = outcome is Outcome.SETTLED and report.spectral_radius < 1
    local = not (equation.transition.linear or there)
    return words + " at the last state" * local
