"""Measures that a run file holds for some epochs, for want of the model."""

from collections.abc import Callable
from functools import wraps

from gnnviz.analysis.network import Network
from gnnviz.errors import GnnvizError
from gnnviz.training.run import Run
from gnnviz.training.snapshots import Arrays, Recorded

Measure = Callable[[Network], Arrays]


def recordable(kind: str, read: Callable[[Arrays], object]) -> Callable[[Measure], Measure]:
    """`read` must raise on arrays that the measure could not have given."""

    def decorate(measure: Measure) -> Measure:
        @wraps(measure)
        def recorded_or_measured(network: Network) -> Arrays:
            if not isinstance(weights := network.weights, Recorded):
                return measure(network)
            if kind not in weights.measures:
                raise GnnvizError(
                    f"The run file does not hold the {kind} of epoch {network.epoch}, and "
                    "measuring it needs the live model. A file has it, where it can be measured, "
                    "for the last epoch and a few powers of two."
                )
            try:
                read(weights.measures[kind])
            except Exception:
                raise GnnvizError(
                    f"The run file is damaged at its {kind}. Get a fresh copy."
                ) from None
            return weights.measures[kind]

        return recorded_or_measured

    return decorate


def nearest_measured(run: Run, kind: str, epoch: int) -> int:
    """This epoch itself, if the model is at hand."""
    kept = run.snapshots.by_epoch.items()
    held = [e for e, weights in kept if isinstance(weights, Recorded) and kind in weights.measures]
    return min(held, key=lambda other: abs(other - epoch), default=epoch)
