"""A run as a file. A user's own model cannot go into one, so what it gives is worked out first."""

from collections.abc import Callable
from contextlib import suppress

from gnnviz.analysis import depth, response
from gnnviz.analysis.network import Network
from gnnviz.errors import GnnvizError
from gnnviz.models.own.spec import OwnSpec
from gnnviz.training import run_file
from gnnviz.training.logged import LoggedRun
from gnnviz.training.run import Run
from gnnviz.training.snapshots import Recorded, Snapshots, size_of


def packed(run: Run, report: Callable[[int, int], None] = lambda *_: None) -> bytes:
    """`report` is told how many epochs are done, and of how many."""
    if not isinstance(run.experiment.model, OwnSpec):
        return run_file.packed(run)
    kept = run.snapshots.by_epoch
    snapshots = {e: weights for e, weights in kept.items() if isinstance(weights, Recorded)}
    measured = {
        ("depth", depth.measure): depth.sampled_epochs(run, run.best_epoch),
        ("response", response.measure): response.epochs_to_measure(run.task, kept, run.best_epoch),
    }
    epochs = [] if snapshots else sorted(_within_budget(run).union(*measured.values()))
    for epoch in epochs:
        network = Network.at(run, epoch)
        snapshots[epoch] = Recorded(network.weights, network.layers, {})
        for (kind, measure), wanted in measured.items():
            if epoch in wanted and network.outputs.isfinite().all():
                with suppress(GnnvizError):  # as for features that are whole numbers
                    snapshots[epoch].measures[kind] = measure(network)
        report(len(snapshots), len(epochs))
    if isinstance(run, LoggedRun):
        run.score(epochs)
    return run_file.packed_without_model(run, snapshots, Network.at(run, run.best_epoch).binary)


def _within_budget(run: Run) -> set[int]:
    """Activations take room too, so a file may keep fewer epochs than the run does."""
    kept, network = sorted(run.snapshots.by_epoch), Network.at(run, run.best_epoch)
    room = Snapshots().room(size_of(Recorded(network.weights, network.layers, {})))
    return {*kept[:: -(-len(kept) // room)], run.best_epoch, kept[-1]}
