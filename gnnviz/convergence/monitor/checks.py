"""A run's checks by epoch, with the debugger's report wherever convergence was lost."""

from dataclasses import dataclass, field, replace

from gnnviz.convergence.diagnosis.report import Report, radius_text
from gnnviz.convergence.monitor.check import Check, Pass

BUDGET_BYTES = 24 * 2**20  # for the replays
MOST_REPORTS = 4
NEAR = 0.95  # a radius from which a warning is due
_RISING, _AHEAD = 0.85, 5  # or a lower one that will reach 1 within so many checks


@dataclass(eq=False)
class Checks:
    by_epoch: dict[int, Check] = field(default_factory=dict)
    reports: dict[int, Report] = field(default_factory=dict)
    _stride: int = 1
    _bytes: int = 0

    @property
    def first_failure(self) -> int | None:
        return next((epoch for epoch, check in self.by_epoch.items() if not check.converged), None)

    def nearest(self, epoch: int) -> int:
        return min(self.by_epoch, key=lambda checked: abs(checked - epoch))

    def report_for(self, epoch: int) -> int | None:
        """The epoch of the latest report up to this one, or else of the first."""
        return max((e for e in self.reports if e <= epoch), default=min(self.reports, default=None))

    def wants_report(self, check: Check) -> bool:
        """Whether this next check loses convergence, or is past the help of more steps."""
        last = next(reversed(self.by_epoch.values()), None)
        lost = not check.converged and (last is None or last.converged)
        slow = bool(self.reports) and self.reports[max(self.reports)].verdict == "slow"
        worse = slow and not check.converged and check.radius >= 1 > self._reported_radius
        return (lost or worse) and len(self.reports) < MOST_REPORTS

    @property
    def _reported_radius(self) -> float:
        return self.by_epoch[max(self.reports)].radius

    def add(self, epoch: int, check: Check) -> None:
        """Every check keeps its curves. Past the budget, only some keep their replays."""
        self.by_epoch[epoch] = check
        self._bytes += replay_bytes(check)
        while self._bytes > BUDGET_BYTES and self._stride < 2 * len(self.by_epoch):
            self._stride *= 2
            self._thin(epoch)
        if self._bytes > BUDGET_BYTES:
            self._thin(epoch)

    def warning(self) -> str:
        """If the latest check gives cause for one."""
        latest = [*zip(range(_AHEAD + 1), reversed(self.by_epoch.items()), strict=False)]
        (_, (epoch, check)), (back, (_, earlier)) = latest[0], latest[-1]
        see = 'See run.show("convergence").'
        if not check.converged:
            return f"At epoch {epoch} the fixed-point iteration does not converge. {see}"
        rise = (check.radius - earlier.radius) / max(1, back)
        if not (
            check.radius >= NEAR or (check.radius >= _RISING and check.radius + _AHEAD * rise >= 1)
        ):
            return ""
        return (
            f"At epoch {epoch} the spectral radius is {radius_text(check.radius)}. From 1 on, the "
            f"fixed-point iteration will not converge, even if the loss is still falling. {see}"
        )

    def _thin(self, latest: int) -> None:
        kept = {*list(self.by_epoch)[:: self._stride], *self.reports, latest}
        for epoch in self.by_epoch.keys() - kept:
            self.by_epoch[epoch] = without_replay(self.by_epoch[epoch])
        self._bytes = sum(map(replay_bytes, self.by_epoch.values()))


def replay_bytes(check: Check) -> int:
    return sum(each.codes.nbytes for each in (check.forward, check.backward) if each)


def without_replay(check: Check) -> Check:
    def bare(found: Pass) -> Pass:
        return replace(found, codes=found.codes[:, :0].copy())

    return replace(
        check, forward=bare(check.forward), backward=check.backward and bare(check.backward)
    )
