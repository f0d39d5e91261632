"""A fixed-point network's iterations, its starts, its contraction, and its solvers."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, cast

import numpy as np

from gnnviz.analysis.fixed_point import iteration
from gnnviz.analysis.fixed_point.contraction import FINAL_ITERATION, Contraction, Starts
from gnnviz.analysis.fixed_point.iteration import Iteration
from gnnviz.analysis.fixed_point.solvers import Solvers
from gnnviz.analysis.network import Network
from gnnviz.convergence.diagnosis.report import radius_text
from gnnviz.convergence.outcome import Outcome
from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.figures import fields
from gnnviz.figures.payload import Payload
from gnnviz.figures.predictions import predicted
from gnnviz.figures.scene import Scene, scene_of
from gnnviz.figures.tabs import Tab
from gnnviz.models.parts.recurrent import FixedPointSpec
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.training.run import Run

_QUICK_EDGES = 1500
_MOST_EPOCHS = 40
_MOST_VALUES = 1_000_000  # of the states' entries, beyond the first few
_FEW_ENTRIES = 8

_ENDINGS = {
    Outcome.SETTLED: "settled in {}",
    Outcome.CUT_SHORT: "stopped by the tolerance after {}",
    Outcome.CAPPED: "not settled after {}",
    Outcome.OVERFLOWED: "overflowed after {}",
}


def forward(network: Network) -> Payload:
    return _iteration(iteration.forward(network, scene_of(network.task).nodes), network.task)


def adjoint(network: Network) -> Payload:
    return _iteration(iteration.adjoint(network, scene_of(network.task).nodes), network.task)


def with_condition(tab: Tab, spec: ModelSpec) -> Tab:
    """Contraction draws each model's own condition, so its words follow the model."""
    condition = cast(FixedPointSpec, spec).condition
    if tab.name != "contraction" or not condition.meaning:
        return tab
    return tab._replace(
        caption=f"With {condition.symbol} below 1 there is exactly one solution. Near it, the "
        "spectral radius sets the pace. Click an epoch to go there.",
        equation=tab.equation.replace(r"\|J\|_1", condition.latex),
        symbols=spec.symbols,
    )


def is_quick(run: Run) -> bool:
    """Whether every analysis is quick enough to follow training."""
    return len(run.setup.graph.senders) <= _QUICK_EDGES


def starts(found: Starts, scene: Scene) -> Payload:
    iterations = np.arange(found.gaps.shape[1])
    values = {
        "iterations": iterations,
        "trajectories": found.trajectories,
        "gaps": found.gaps.tolist(),
        "fields": [fields.logarithmic("Distance between the runs", found.node_gaps)],
        "final": {"iteration": FINAL_ITERATION, "gap": found.final_gap},
    }
    data = vars(found) | {"iterations": iterations, "nodes": scene.nodes}
    return Payload("starts", values, (scene,), data)


def sampled_epochs(run: Run, quick: bool) -> list[int]:
    """Those chosen early stay chosen as training goes on, so that their work is kept."""
    recorded, most = sorted(run.snapshots.by_epoch), _MOST_EPOCHS if quick else _MOST_EPOCHS // 2
    stride = 2 ** max(0, int(np.ceil(np.log2((recorded[-1] + 1) / most))))
    kept = {recorded[-1], run.best_epoch} if run.ending else {recorded[-1]}
    return [epoch for epoch in recorded if epoch % stride == 0 or epoch in kept]


def contraction(found: Sequence[Contraction], run: Run, epoch: int) -> Payload:
    epochs, lengths = np.array([each.epoch for each in found]), [len(e.residuals) for e in found]
    residuals = np.zeros((max(1, *lengths), len(found)))
    for column, each in enumerate(found):
        residuals[: len(each.residuals), column] = each.residuals
    curves = {
        "norm": np.array([each.norm for each in found]),
        "condition": np.array([each.condition for each in found]),
        "radius": np.array([each.radius for each in found]),
    }
    spec = cast(FixedPointSpec, run.experiment.model)
    damping, (symbol, _, meaning, limit) = spec.damping, spec.condition
    if damping:
        curves["damped_radius"] = np.array([each.damped_radius for each in found])
    values = curves | {
        "damping": damping,
        "epochs": epochs,
        "epoch": epoch,
        "symbol": symbol,
        "meaning": meaning,
        "limit": limit and {"name": limit[0], "value": spec.values()[limit[1]]},
        "lengths": lengths,
        "lost": {name: next(iter(epochs[~(curve < 1)]), None) for name, curve in curves.items()},
        "eigenvalues": [_pairs(each.eigenvalues) for each in found],
        "dampedEigenvalues": [_pairs(each.damped_eigenvalues) for each in found if damping],
        "residuals": fields.logarithmic("Relative residual", residuals),
    }
    shown = found[int(np.abs(epochs - epoch).argmin())]
    data = curves | {"epochs": epochs, "residuals": residuals.T, "eigenvalues": shown.eigenvalues}
    return Payload("contraction", values, data=data)


def solvers(found: Solvers) -> Payload:
    titles = {name: name.title() for name in found.residuals}
    titles["damped"] = f"Damped by {found.damping:g}"
    gradients = asdict(found.gradients) if found.gradients else {}
    values = {
        "race": _lists({titles[name]: trace for name, trace in found.residuals.items()}),
        "gradients": gradients or None,
        "iterations": found.iterations,
    }
    return Payload("solvers", values, data=found.residuals | gradients)


def _iteration(found: Iteration, task: Task) -> Payload:
    scene, states, guesses = scene_of(task), found.states, found.predictions
    noun, end = "Adjoint" if guesses is None else "State", found.errors is not None
    name = "fixed point" if end else "last state"
    distance = fields.logarithmic(f"Distance to the {name}", found.distances)
    if found.reached is not None and end:
        # A signal fades by many powers of ten on its way, which one scale could not show.
        shares = found.distances / np.where(found.distances[0], found.distances[0], 1)
        distance = fields.logarithmic("Relative error", shares)
    residual = fields.logarithmic("Residual", found.step_sizes)
    colours = [distance, residual] if end else [residual, distance]
    if guesses is None:
        colours.insert(0, fields.logarithmic("Size of the adjoint", abs(states).sum(axis=2)))
    elif (
        len(guesses) and found.reached is not None and task.level == "node" and task.values is None
    ):
        heard = np.where(found.reached, guesses[:, scene.nodes], UNLABELLED)
        own = fields.classes("Prediction", heard, task.class_names)
        colours.insert(0, own | {"none": "Not reached"})
    elif len(guesses):
        colours.append(predicted(task, guesses, scene.nodes))
    entries = min(states.shape[2], max(_FEW_ENTRIES, _MOST_VALUES // states[..., 0].size))
    colours += [fields.signed(f"{noun} {i + 1}", states[..., i]) for i in range(entries)]
    kind = "certificate" if found.proven else "estimate"
    a_priori, a_posteriori = found.error_bounds or (None, None)
    curves = {"residuals": found.residuals, "bound": found.bound, "errors": found.errors}
    ending = _ENDINGS[found.outcome].format(f"{found.steps} step{'s' * (found.steps != 1)}")
    values = {
        "tab": noun,
        "iterations": found.iterations,
        "fields": colours,
        # The verdict beside it is on the states, which may settle where the adjoint does not.
        "ending": f"Adjoint {ending}" if guesses is None else ending.capitalize(),
        "norm": found.norm,
        "kind": kind,
        "remark": _remark(found),
        "boundName": f"Banach's bound ({kind})",
    } | _lists(curves | {"aPriori": a_priori, "aPosteriori": a_posteriori})
    data = curves | {"a_priori": a_priori, "a_posteriori": a_posteriori, "predictions": guesses}
    data |= {"nodes": scene.nodes, "iterations": found.iterations, "states": states}
    return Payload("iteration", values, (scene,), data)


def _pairs(eigenvalues: np.ndarray) -> np.ndarray:
    return np.column_stack([eigenvalues.real, eigenvalues.imag])


def _lists(curves: dict[str, Any]) -> dict[str, list[float] | None]:
    """Curves may pass the range of the 32 bits that arrays are sent in."""
    return {name: None if curve is None else curve.tolist() for name, curve in curves.items()}


def _remark(found: Iteration) -> str:
    if found.stops_short and found.reached is not None:
        heard, count = found.reached[-1].sum(), found.reached.shape[1]
        mend = "Allow more steps" if found.outcome is Outcome.CAPPED else "Lower the tolerance"
        return f"The signal has reached only {heard:,} of the {count:,} nodes. {mend} to go on."
    if found.outcome is not Outcome.CUT_SHORT:
        return _prospect(found)
    where = (
        "far from a fixed point"
        if found.approaches
        else "beside the state, which has not come to rest"
    )
    return f"A step counted as small {where}. {_prospect(found)}"


def _prospect(found: Iteration) -> str:
    q, settled = f"q = {radius_text(found.constant)}", found.outcome is Outcome.SETTLED
    if not found.approaches:
        return "Further steps find no fixed point, so there is no error to bound."
    if found.errors is None:
        proof = found.proven and found.constant < 1
        there = f"{q} proves that there is" if proof else "Further steps head for"
        it = "it exactly" if settled else "it"
        return f"{there} a fixed point, but the iteration is too slow to reach {it}."
    if found.error_bounds is None:
        how = "It settles" if settled else "Further steps reach a fixed point"
        return f"{q} is not below 1, so the error has no bound. {how} all the same."
    if not found.proven:
        return f"{q} is measured at the last state only, and may be larger elsewhere."
    return f"{q} holds at every state, so the bounds are proven."
