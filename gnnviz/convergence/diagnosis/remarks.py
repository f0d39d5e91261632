"""Evidence that goes with any verdict: where the trouble is, and how sure the numbers are."""

import numpy as np

from gnnviz.convergence.diagnosis.finding import Case, Finding
from gnnviz.convergence.diagnosis.report import radius_text

SHORT_RUN = 50


def remarks(case: Case, finding: Finding, scores: np.ndarray, blamed: int) -> list[str]:
    local, layout, said = case.undamped, case.step.layout, []
    if blamed and layout.node_count > 1 and finding.verdict != "non_finite":
        said.append(f"This involves {blamed:,} of {layout.node_count:,} nodes.")
    if len(layout.parts) > 1 and scores.any():
        worst = np.argmax([part.max() for part in layout.split(scores)])
        said.append(f"It is worst in {layout.parts[worst].name}.")
    if case.step.damping and case.at_end.eigenvalues.size:
        said.append(f"Damped, the radius at the last state is {radius_text(case.at_end.radius)}.")
    if local.kinked:
        said.append(
            "The last state lies on a kink, such as ReLU's at 0, so the radius is the rate at "
            "which a small nudge grows on the worse side."
        )
    if local.autograd_disagrees:
        said.append(
            "Autograd disagrees with finite differences here, as it does after detach or no_grad, "
            "so the eigenvalues come from finite differences."
        )
    if local.error > 0.01 * local.radius:
        said.append(
            f"The spectral radius of {radius_text(local.radius)} is uncertain by about "
            f"{local.error:.1g}."
        )
    ran_out = finding.verdict in ("slow", "oscillating", "drifting", "diverging", "irregular")
    short = ran_out and case.orbit.failure is None and case.orbit.steps < SHORT_RUN
    if short or not finding.firm:
        said.append("The evidence is thin; a run with a larger max_steps may tell more.")
    return said
