"""The checks of a watched model's fixed point, as `log` makes them."""

import warnings
from functools import partial
from typing import Any, cast

from gnnviz.convergence.monitor.monitor import Monitor
from gnnviz.errors import GnnvizError
from gnnviz.models.own.equilibrium import is_solver
from gnnviz.models.own.model import OwnModel
from gnnviz.training.logged import LoggedRun
from gnnviz.training.snapshots import Weights


class Monitoring:
    def __init__(self, run: LoggedRun, module: Any) -> None:
        self._monitor, self._warned = Monitor(run.setup.graph), False
        self._has_solver = any(map(is_solver, module.modules()))
        self._copy: OwnModel | None = None

    def check(self, run: LoggedRun, weights: Weights, fixed_point: Any) -> dict[str, float]:
        """Of the epoch that is about to be logged. Nothing, if there is no step to check."""
        epoch, checks = run.epoch + 1, self._monitor.checks
        if fixed_point is not None:
            if not (
                isinstance(fixed_point, tuple | list)
                and len(fixed_point) == 2
                and callable(fixed_point[0])
            ):
                raise GnnvizError(
                    "fixed_point must be a pair: the function z → F(z), and the first z."
                )
            self._monitor.check(epoch, *fixed_point)
        elif self._has_solver:
            self._copy = self._copy or cast(OwnModel, run.setup.model_with(weights))
            self._copy.load(weights)
            self._copy.at_its_solver(run.setup.pieces[0], partial(self._monitor.check, epoch))
        if (found := checks.by_epoch.get(epoch)) is None:
            return {}
        run.checks = checks
        return {
            "radius": found.radius,
            "steps_needed": found.steps_needed,
            "converged": int(found.converged),
        }

    def warn(self) -> None:
        """Once. It comes after the epoch is logged, since a warning may be set to raise."""
        checks = self._monitor.checks
        if not self._warned and checks.by_epoch and (text := checks.warning()):
            self._warned = True
            warnings.warn(text, RuntimeWarning, stacklevel=3)
