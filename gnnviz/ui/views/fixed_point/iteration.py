"""One epoch's forward or adjoint iteration, frame by frame."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gnnviz.convergence.bounds import a_posteriori, a_priori, residual_bound
from gnnviz.convergence.solver import Solution, Status
from gnnviz.figures import fields
from gnnviz.training.probe import Probe
from gnnviz.ui.views.predictions import predicted

MOST_FRAMES = 60

_ENDINGS = {
    Status.CONVERGED: "Settled in {} steps",
    Status.CAPPED: "Not settled after {} steps",
    Status.OVERFLOWED: "Overflowed after {} steps",
}


def forward(probe: Probe, nodes: np.ndarray) -> dict[str, Any]:
    solution, iterations = probe.forward, shown_iterations(len(probe.forward.states))
    frames = np.array([probe.predictions(solution.states[t]) for t in iterations])
    data = _iteration(solution, probe.fixed_point, nodes, "State")
    data["fields"].insert(2, predicted(probe.setup.task, frames, nodes))
    return data | _norms(probe, solution, probe.fixed_point, np.sum, "‖·‖₁")


def adjoint(probe: Probe, nodes: np.ndarray) -> dict[str, Any]:
    """z → zJ contracts in the max-norm by as much as x → Jx does in the 1-norm."""
    solution, limit = probe.adjoint, probe.adjoint_limit
    data = _iteration(solution, limit, nodes, "Adjoint")
    sizes = [abs(solution.states[t][nodes]).sum(axis=1) for t in data["iterations"]]
    data["fields"].insert(0, fields.logarithmic("Size of the adjoint", np.array(sizes)))
    return data | _norms(probe, solution, limit, np.max, "‖·‖∞", linear=True)


def shown_iterations(count: int) -> np.ndarray:
    """Every one at first, when most happens, and then fewer and fewer."""
    early = np.arange(min(count, MOST_FRAMES))
    if count <= MOST_FRAMES:
        return early
    half = MOST_FRAMES // 2
    return np.union1d(early[:half], np.geomspace(half, count - 1, half).round().astype(int))


def _iteration(
    solution: Solution, limit: np.ndarray | None, nodes: np.ndarray, noun: str
) -> dict[str, Any]:
    iterations = shown_iterations(len(solution.states))
    states = np.array([solution.states[t][nodes] for t in iterations])
    before = np.array([solution.states[max(0, t - 1)][nodes] for t in iterations])
    end, name = (states[-1], "last state") if limit is None else (limit[nodes], "fixed point")
    distance = fields.logarithmic(f"Distance to the {name}", abs(states - end).sum(axis=2))
    residual = fields.logarithmic("Residual", abs(states - before).sum(axis=2))
    return {
        "iterations": iterations,
        "fields": [
            *([residual, distance] if limit is None else [distance, residual]),
            *(fields.signed(f"{noun} {i + 1}", states[..., i]) for i in range(states.shape[2])),
        ],
        "ending": _ENDINGS[solution.status].format(len(solution.residuals)),
    }


def _norms(
    probe: Probe,
    solution: Solution,
    limit: np.ndarray | None,
    total: Callable[[np.ndarray], Any],
    norm: str,
    linear: bool = False,
) -> dict[str, Any]:
    """Curves from iteration 1 on, as lists: they may pass the range of 32 bits."""
    later, q = solution.states[1:], probe.constant
    residuals = np.array([total(abs(x - y)) for x, y in zip(later, solution.states, strict=False)])
    kind = "certificate" if linear or probe.transition.linear else "estimate"
    bounded = limit is not None and q < 1
    if limit is None:
        remark = "Further steps find no fixed point, so there is no error to bound."
    elif not bounded:
        remark = f"q = {q:.3g} is not below 1, so the error has no bound. It settles all the same."
    elif kind == "estimate":
        remark = f"q = {q:.3g} is measured at the last state only, and may be larger elsewhere."
    else:
        remark = f"q = {q:.3g} holds at every state, so the bounds are proven."
    return {
        "norm": norm,
        "kind": kind,
        "remark": remark,
        "residuals": residuals.tolist(),
        "bound": residual_bound(residuals, q).tolist(),
        "boundName": f"Banach's bound ({kind})",
        "errors": None if limit is None else [total(abs(x - limit)) for x in later],
        "aPriori": a_priori(residuals, q).tolist() if bounded else None,
        "aPosteriori": a_posteriori(residuals, q).tolist() if bounded else None,
    }
