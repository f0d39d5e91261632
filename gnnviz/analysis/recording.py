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
    kept, best = run.snapshots.by_epoch, Network.at(run, run.best_epoch)
    recorded = {e: weights for e, weights in kept.items() if isinstance(weights, Recorded)}
    return run_file.packed_without_model(run, recorded or _recorded(run, best, report), best.binary)


def _recorded(run: Run, best: Network, report: Callable[[int, int], None]) -> dict[int, Recorded]:
    kept, snapshots = sorted(run.snapshots.by_epoch), {}
    measured = {
        ("depth", depth.measure): depth.sampled_epochs(run, best.epoch),
        ("response", response.measure): response.epochs_to_measure(run.task, kept, best.epoch),
    }
    # Activations take room too, so a file may keep fewer epochs than the run does.
    room = Snapshots().room(size_of(Recorded(best.weights, best.layers, {})))
    spaced = {*kept[:: -(-len(kept) // room)], best.epoch, kept[-1]}
    epochs = sorted(spaced.union(*measured.values()))
    for epoch in epochs:
        network = best if epoch == best.epoch else Network.at(run, epoch)
        snapshots[epoch] = Recorded(network.weights, network.layers, {})
        for (kind, measure), wanted in measured.items():
            # The depth of a network that has overflowed says at which layer it did.
            if epoch in wanted and (kind == "depth" or network.outputs.isfinite().all()):
                with suppress(GnnvizError):  # as for features that are whole numbers
                    snapshots[epoch].measures[kind] = measure(network)
        report(len(snapshots), len(epochs))
    if isinstance(run, LoggedRun):
        run.score(epochs)
    return snapshots
