"""What the judges share: the case before them, and the form of their answer."""

from dataclasses import dataclass, field

import numpy as np
from propcache.api import cached_property

from gnnviz.convergence.diagnosis.jacobian import Linearisation, linearise
from gnnviz.convergence.diagnosis.motion import Motion
from gnnviz.convergence.diagnosis.orbit import Orbit
from gnnviz.convergence.diagnosis.step import Step, largest


@dataclass
class Finding:
    verdict: str
    evidence: list[str]
    blame: np.ndarray | None = None
    """A score for each entry of the state. By default, how much it moved at the end."""
    period: int | None = None
    steps_needed: int | None = None
    remaining: float = np.inf
    """For a slow run, the estimated distance to its limit."""
    firm: bool = True
    at_rest: bool = False
    """Whether the run ended at a fixed point, to within the tolerance or rounding."""
    advice: str = ""
    """In place of the verdict's usual advice."""
    others: list[Orbit] = field(default_factory=list)


@dataclass
class Case:
    """One run, with the measurements that are made only if they are asked for."""

    step: Step
    orbit: Orbit
    tolerance: float
    noisy: bool = False
    thorough: bool = False

    @property
    def vanished(self) -> bool:
        """Whether the run has ended at a fixed point of zero, judged by the start's size."""
        orbit = self.orbit
        if orbit.size > self.tolerance * orbit.start_size:
            return False
        # A huge start dwarfs any fixed point, but a run that rests at another one is not moving.
        moving = orbit.residuals[-1] > 2 * self.tolerance * orbit.size
        return not orbit.size or ((moving or orbit.size <= self.tolerance) and self.step.fixes_zero)

    @cached_property
    def motion(self) -> Motion:
        return Motion(self.orbit, self.step.eps)

    @cached_property
    def at_end(self) -> Linearisation:
        return linearise(self.step, self.orbit.moderate, self.noisy, self.thorough)

    @cached_property
    def undamped(self) -> Linearisation:
        """At the end, of the user's own step."""
        if not self.step.damping:
            return self.at_end
        return linearise(self.step.under(), self.orbit.moderate, self.noisy, self.thorough)

    @cached_property
    def at_centre(self) -> Linearisation:
        """Inside a cycle or a spiral, which is about where its fixed point lies."""
        return self.at_end if self.affine else linearise(self.step, self.orbit.centre)

    @cached_property
    def affine(self) -> bool:
        """Whether the step is affine where the run ends, so that its eigenvalues tell all."""
        orbit, step = self.orbit, self.step
        image = step.attempt(orbit.last)
        for other in (orbit.previous, orbit.middle, orbit.centre):
            far = step.attempt(other)
            rounding = 8 * step.eps * max(orbit.size, largest(other))
            # Off-centre, because odd functions such as tanh are exact at a midpoint.
            for share in (0.37, 0.89):
                between = step.attempt(orbit.last + share * (other - orbit.last))
                if not largest(between - image - share * (far - image)) <= rounding:
                    return False
        return True
