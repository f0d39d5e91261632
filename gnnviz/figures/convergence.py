"""A watched run's checks of convergence: over the epochs, and one epoch's iteration."""

import math
from typing import Any

import numpy as np

from gnnviz.convergence.diagnosis.report import radius_text
from gnnviz.convergence.monitor.check import Check, Pass
from gnnviz.convergence.monitor.checks import NEAR, Checks
from gnnviz.errors import GnnvizError
from gnnviz.figures.payload import Payload, Quantised
from gnnviz.figures.report import replayed
from gnnviz.figures.scene import Scene, scene_of
from gnnviz.figures.tabs import TABS, Tab
from gnnviz.training.logged import LOGGED, LoggedRun

_OF_OURS = TABS["fixed-point"]
CHECK_TABS = {
    "contraction": _OF_OURS["contraction"]._replace(
        caption="Plain iteration converges while the spectral radius ρ is below 1, and slows down "
        "as ρ nears it. Click an epoch to replay its iteration.",
        equation=r"z \leftarrow F(z),\quad \rho\left(\partial F / \partial z\right) < 1",
    ),
    "forward": _OF_OURS["forward"]._replace(
        caption="From the start, every node updates its state again and again. Near the fixed "
        "point, each step is about ρ times the last.",
        equation=r"z \leftarrow F(z)",
    ),
    "adjoint": _OF_OURS["adjoint"]._replace(
        caption="A gradient goes back by an iteration of its own. This one is a test, along the "
        "direction that fades slowest.",
        equation=r"\bar z \leftarrow \bar z J + v",
        symbols={
            "v": ("values", "The test direction, which stands in for the gradient of the loss.")
        },
    ),
    "report": _OF_OURS["report"],
}
_MOST_COLUMNS = 300
_MOST_VALUES = 1_500_000  # in the replays that one picture holds
_SCALE = {"scale": "log", "low": -4, "high": 1}  # of a step over the first, at every epoch


def drawn(run: LoggedRun, tab: Tab, epoch: int) -> Payload:
    """Of the checked epoch that is nearest."""
    checks, scene = run.checks, scene_of(run.task)
    check = checks.by_epoch[epoch := checks.nearest(epoch)]
    if tab.name == "contraction":
        return _over_training(run, scene, epoch)
    if tab.name != "report":
        return _iteration(check, tab.name == "forward", scene, epoch)
    if (reported := checks.report_for(epoch)) is None:
        raise GnnvizError("Every checked epoch converged, so the debugger had nothing to report.")
    payload = replayed(checks.reports[reported])
    payload.values["rows"] = [("Epoch", str(reported)), *payload.values["rows"]]
    return payload


def findings(checks: Checks, epoch: int) -> list[tuple[str, str]]:
    """When convergence was lost, at which nodes, and what mends it."""
    if (reported := checks.report_for(epoch)) is None:
        highest = max(checks.by_epoch, key=lambda e: np.nan_to_num(checks.by_epoch[e].radius))
        radius = checks.by_epoch[highest].radius
        near = " That is close to 1." * (radius >= NEAR)
        words = f"At most {radius_text(radius)}, at epoch {highest}.{near}"
        return [("Verdict", "converged at every checked epoch"), ("Spectral radius", words)]
    check, rows = checks.by_epoch[reported], checks.reports[reported].rows()
    lost = "first lost" if reported == checks.first_failure else "lost again"
    before = [other for e, other in checks.by_epoch.items() if e < reported]
    if before and not before[-1].converged:
        lost = f"first lost at epoch {checks.first_failure}, and ρ passed 1"
    way = "" if not check.forward.settled else ", in the backward iteration"
    rows.sort(key=lambda row: row[0] == "Evidence")  # which would push the remedies out of sight
    return [("Convergence", f"{lost} at epoch {reported}{way}"), *rows]


def _over_training(run: LoggedRun, scene: Scene, epoch: int) -> Payload:
    checks = run.checks
    every, marked = list(checks.by_epoch), {epoch, *checks.reports}
    columns = sorted({*every[:: len(every) // _MOST_COLUMNS + 1], every[-1], *marked})
    shown = [checks.by_epoch[e] for e in columns]
    losses = [run.history[e][LOGGED].get("loss", math.nan) for e in columns]
    replayable = [e for e in columns if checks.by_epoch[e].forward.codes.size]
    size = sum(len(checks.by_epoch[e].forward.codes) for e in replayable) * len(scene.nodes)
    held = {*replayable[:: size // _MOST_VALUES + 1], *marked.intersection(replayable)}
    values = {
        "epoch": epoch,
        "epochs": np.array(columns),
        "radius": [check.radius for check in shown],
        "loss": losses if np.isfinite(losses).any() else None,
        "failure": checks.first_failure,
        "states": [_state(check) for check in shown],
        "forward": _grid([check.forward for check in shown]),
        "backward": _grid([check.backward for check in shown]),
        "replays": [
            _replay(checks.by_epoch[e].forward, scene) | {"epoch": e} for e in sorted(held)
        ],
        "scale": _SCALE,
        "rows": findings(checks, epoch),
    }
    each = checks.by_epoch.values()
    data = {
        "epochs": every,
        "radius": [check.radius for check in each],
        "steps_needed": [float(check.steps_needed) for check in each],
        "converged": [check.converged for check in each],
        "forward": _padded([check.forward for check in each]),
        "backward": _padded([check.backward for check in each]),
    }
    return Payload(
        "convergence", values, (scene,), data | _replay_data(checks.by_epoch[epoch].forward, scene)
    )


def _iteration(check: Check, forward: bool, scene: Scene, epoch: int) -> Payload:
    found = check.forward if forward else check.backward
    if found is None:
        raise GnnvizError("Autograd cannot follow this step, so it has no backward iteration.")
    if not found.codes.size:
        raise GnnvizError(f"Epoch {epoch} has no replay. Choose another, or see its Contraction.")
    residuals, radius = found.residuals.astype(float), check.radius
    with np.errstate(over="ignore"):
        rate = radius ** np.arange(len(residuals), dtype=float)
    values = {
        "tab": "State" if forward else "Adjoint",
        "iterations": found.iterations,
        "fields": [
            _SCALE | {"name": "Residual", "frames": Quantised(found.logarithms[:, scene.nodes])}
        ],
        "ending": f"Epoch {epoch}: {_ending(found)}",
        "norm": "‖·‖, relative to the first",
        "remark": f"The spectral radius ρ is {radius_text(radius)} at the fixed point.",
        "boundName": "Shrinking by ρ",
        "residuals": residuals.tolist(),
        "bound": rate.tolist(),
        "errors": None,
    }
    return Payload(
        "iteration", values, (scene,), {"residuals": residuals} | _replay_data(found, scene)
    )


def _ending(found: Pass) -> str:
    steps = len(found.residuals)
    return (
        f"{'settled in' if found.settled else 'not settled after'} {steps} step{'s' * (steps != 1)}"
    )


def _state(check: Check) -> str:
    ending = _ending(check.forward)
    if check.converged != check.forward.settled:
        ending = (
            "settled as far as rounding allows"
            if check.converged
            else f"{ending}, but not backward"
        )
    radius = "not measurable" if math.isnan(check.radius) else f"= {radius_text(check.radius)}"
    return f"ρ {radius}, {ending}"


def _replay(found: Pass, scene: Scene) -> dict[str, Any]:
    frames = found.logarithms[:, scene.nodes]
    return {"iterations": found.iterations, "frames": Quantised(frames)}


def _replay_data(found: Pass, scene: Scene) -> dict[str, Any]:
    if not found.codes.size:
        return {}
    steps = 10 ** found.logarithms[:, scene.nodes]
    return {"nodes": scene.nodes, "iterations": found.iterations, "steps": steps}


def _padded(passes: list[Pass | None]) -> np.ndarray:
    """[epochs, iterations], with NaN once an iteration has ended."""
    lengths = [len(each.residuals) if each else 0 for each in passes]
    grid = np.full((len(passes), max(1, *lengths)), np.nan, dtype=np.float32)
    for row, each in zip(grid, passes, strict=True):
        if each:
            row[: len(each.residuals)] = each.residuals
    return grid


def _grid(passes: list[Pass | None]) -> dict[str, Any] | None:
    """Rows are iterations on a logarithmic axis, so that short runs show beside long ones."""
    if not any(passes):
        return None
    grid = _padded(passes)
    most = max(2, grid.shape[1])
    rows = np.geomspace(1, most, 64).round().astype(int).clip(max=grid.shape[1]) - 1
    cells = grid[:, rows].T[::-1]
    return {
        "most": most,
        "cells": np.log10(np.nan_to_num(cells).clip(1e-12)),
        "ended": np.isnan(cells),
    }
