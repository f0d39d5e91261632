"""Checks what a user hands to the debugger."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from gnnviz.convergence.diagnosis.replay import MAX_STEPS
from gnnviz.convergence.diagnosis.solvers import SOLVERS
from gnnviz.errors import GnnvizError


def check(step: Any, max_steps: Any, tolerance: Any, solver: Any, budget: Any) -> None:
    if not callable(step):
        raise GnnvizError(
            f"step must be a function from a state to the next, not {type(step).__name__}."
        )
    _check_steps("max_steps", max_steps)
    if budget is not None:
        _check_steps("budget", budget)
    if not (isinstance(tolerance, Real) and 0 < float(tolerance) < 1):
        raise GnnvizError(
            "tolerance is relative to the state's size, so it must be a number above 0 and "
            f"below 1, not {tolerance!r}."
        )
    if not (isinstance(solver, str) and solver in SOLVERS):
        raise GnnvizError(f"solver must be one of {', '.join(SOLVERS)}, not {solver!r}.")


def _check_steps(name: str, steps: Any) -> None:
    whole = isinstance(steps, Integral) and not isinstance(steps, bool)
    if not (whole and 1 <= steps <= MAX_STEPS):
        raise GnnvizError(f"{name} must be a whole number from 1 to {MAX_STEPS:,}, not {steps!r}.")


def edge_array(edges: Any) -> np.ndarray:
    if edges is None:
        return np.zeros((2, 0), np.int64)
    wanted = "edges must be a graph, or 2×M node indices with senders above receivers"
    try:
        pairs = np.asarray(edges.detach().cpu() if hasattr(edges, "detach") else edges)
    except (TypeError, ValueError, RuntimeError) as error:
        raise GnnvizError(f"{wanted}: {error}") from error
    if not pairs.size:
        return np.zeros((2, 0), np.int64)
    if pairs.ndim != 2 or len(pairs) != 2:
        hint = " Transpose it." if pairs.shape[1:] == (2,) else ""
        raise GnnvizError(f"{wanted}, but its shape is {pairs.shape}.{hint}")
    whole = pairs.dtype.kind in "iu" or (pairs.dtype.kind == "f" and (pairs % 1 == 0).all())
    if not whole:
        raise GnnvizError(f"{wanted}, but it holds values that are not whole numbers.")
    if pairs.min() < 0:
        raise GnnvizError(f"edges names node {pairs.min()}, but nodes are numbered from 0.")
    return pairs.astype(np.int64, copy=False)
