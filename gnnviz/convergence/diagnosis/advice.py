"""What to try, for each verdict."""

import numpy as np

from gnnviz.convergence.diagnosis.finding import Case, Finding
from gnnviz.convergence.diagnosis.jacobian import Linearisation
from gnnviz.convergence.diagnosis.remedy import AT_ROUNDING, FLOAT64, MORE_STEPS, Remedy
from gnnviz.convergence.diagnosis.report import radius_text

CONTRACT = (
    "Make the step a contraction: scale down or spectrally normalise the recurrent weights, and "
    "normalise the adjacency matrix by degree."
)
REMEDIES = {
    "converged": "Nothing needs mending. Diagnose again after training has changed the weights.",
    "slow": "Raise max_steps, use Anderson acceleration, or scale down the recurrent weights.",
    "oscillating": CONTRACT,
    "drifting": (
        "Look for a term that adds up without decay, such as a residual connection z + f(z). "
        "Give it a leak, as in 0.9 * z + f(z)."
    ),
    "diverging": CONTRACT,
    "irregular": CONTRACT,
    "start_dependent": (
        f"{CONTRACT} If several fixed points are intended, use the same start in training and in "
        "evaluation."
    ),
    "stochastic": (
        "Call model.eval(), or draw any dropout mask or noise once, outside the step. Check also "
        "for state that the step keeps between calls."
    ),
    "precision_floor": "Loosen the tolerance, or keep the state in a wider floating-point type.",
    "non_finite": (
        "At the blamed nodes, look for a root or logarithm of a negative number, a division by a "
        "zero degree or norm, or NaN in the features or weights."
    ),
}
# Without what the trials have already answered.
_CHANGES = {
    "slow": "Scale down the recurrent weights, or allow the steps that it needs.",
    "precision_floor": "Loosen the tolerance, or turn off autocast and half precision in the step.",
}


def advise(
    case: Case,
    finding: Finding,
    training_layers: list[str],
    tried: list[Remedy],
    equilibrium: Linearisation,
) -> str:
    usual, verdict, plain = REMEDIES[finding.verdict], finding.verdict, case.step.is_plain
    if finding.advice:
        return finding.advice
    if verdict == "stochastic" and training_layers:
        return f"A {training_layers[0]} layer is in training mode. {usual}"
    if verdict == "converged" and not plain and case.undamped.expands:
        return "Keep this solver, in the backward pass too: plain iteration would fail."
    advice = _from_trials(case, verdict, tried, equilibrium) if tried else usual
    if not plain or verdict not in ("oscillating", "irregular", "slow", "diverging"):
        return advice
    local = equilibrium if equilibrium.eigenvalues.size else case.at_end
    if local is not equilibrium and verdict in ("oscillating", "irregular"):
        local = case.at_centre
        if local is not case.at_end and local.expands:
            advice += f" At the orbit's centre the spectral radius is {radius_text(local.radius)}."
    if not tried and (share := _helpful_share(local.eigenvalues)):
        advice += (
            f" The leading eigenvalues suggest that damping may do instead: use "
            f"{1 - share:.3g} * z + {share:.3g} * step(z), which has the same fixed points."
        )
    return advice


def _from_trials(case: Case, verdict: str, tried: list[Remedy], equilibrium: Linearisation) -> str:
    """Only what worked, and otherwise a change to the step itself."""
    own = _CHANGES.get(verdict, REMEDIES[verdict])
    otherwise = f"Otherwise, {own[0].lower()}{own[1:]}"
    worked = sorted((remedy for remedy in tried if remedy.converged), key=lambda r: r.steps)
    rested = [remedy.change for remedy in tried if remedy.outcome == AT_ROUNDING]
    if rested and not worked and case.step.eps > case.tolerance and verdict != "drifting":
        return f"Loosen the tolerance or use a wider type, and {rested[0]}. {otherwise}"
    if not worked:
        return f"None of the remedies converged. {own}"
    ways = ", or ".join(f"{remedy.change} ({remedy.steps:,} steps)" for remedy in worked)
    advice = f"What worked here: {ways}."
    if equilibrium.expands and worked[0].name not in (FLOAT64, MORE_STEPS):
        advice += " The backward pass needs the same, as the equilibrium repels plain iteration."
    return f"{advice} {otherwise}"


def _helpful_share(eigenvalues: np.ndarray) -> float | None:
    """The share a of the step for which the eigenvalues 1 − a + aλ are smallest, if that helps."""
    if not eigenvalues.size:
        return None
    shares = np.array([0.5, 0.4, 0.3, 0.2, 0.1, 0.05])
    radii = abs(1 + shares[:, None] * (eigenvalues - 1)).max(axis=1)
    helps = radii.min() < min(0.99, abs(eigenvalues[0]) ** 2)
    return float(shares[radii.argmin()]) if helps else None
