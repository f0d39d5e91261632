"""A run as a file. A user's own model cannot go into one, so what it gives is worked out first."""

from collections.abc import Callable

from gnnviz.analysis.network import Network
from gnnviz.models.own.model import OwnSpec
from gnnviz.training import run_file
from gnnviz.training.logged import LoggedRun
from gnnviz.training.run import Run
from gnnviz.training.snapshots import Recorded, Snapshots, size_of


def packed(run: Run, report: Callable[[int, int], None] = lambda *_: None) -> bytes:
    """`report` is told how many epochs are done, and of how many."""
    if not isinstance(run.experiment.model, OwnSpec):
        return run_file.packed(run)
    epochs, snapshots = _within_budget(run), {}
    for epoch in epochs:
        snapshots[epoch] = _recorded(Network.at(run, epoch))
        report(len(snapshots), len(epochs))
    if isinstance(run, LoggedRun):
        run.score(epochs)
    return run_file.packed_without_model(run, snapshots)


def _within_budget(run: Run) -> list[int]:
    """Activations take room too, so a file may keep fewer epochs than the run does."""
    kept = sorted(run.snapshots.by_epoch)
    if isinstance(run.snapshots.by_epoch[kept[0]], Recorded):
        return kept
    room = Snapshots().room(size_of(_recorded(Network.at(run, run.best_epoch))))
    return sorted({*kept[:: -(-len(kept) // room)], run.best_epoch, kept[-1]})


def _recorded(network: Network) -> Recorded:
    if isinstance(network.weights, Recorded):
        return network.weights
    return Recorded(network.weights, network.layers, {})
