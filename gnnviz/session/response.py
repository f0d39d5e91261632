"""Has a run's frequency response measured in the background, one job for each epoch."""

from collections.abc import Callable
from typing import Any

from gnnviz.analysis import response
from gnnviz.analysis.network import Network
from gnnviz.analysis.recordable import nearest_measured
from gnnviz.figures.payload import Payload
from gnnviz.figures.response import measured
from gnnviz.serving.jobs import Job, Size
from gnnviz.session.live import LiveRun
from gnnviz.session.network_jobs import fact, job_for
from gnnviz.session.session import Session
from gnnviz.spectral.response import EXACT_NODES


def measured_so_far(
    session: Session, live: LiveRun, playing: bool, collect: Callable[[Job[Any]], Any]
) -> Payload | None:
    """None until an epoch is ready. `collect` gives a job's result, or None if it has not ended."""
    run = live.run
    shown, last = (nearest_measured(run, "response", epoch) for epoch in (live.epoch, run.epoch))
    epochs = response.epochs_to_measure(run.task, run.snapshots.by_epoch, last)
    if playing:  # only the epochs that will still be wanted when it stops
        epochs = epochs[: -1 if response.is_cheap(run.task) else 1]
    else:
        epochs = [*(epoch for epoch in epochs if epoch != shown), shown]
    # The epoch that is shown goes first, and on a small graph it waits for no long job.
    first = Size.QUICK if run.setup.graph.node_count <= EXACT_NODES else Size.LONG
    sizes = dict.fromkeys(reversed(epochs), Size.BULK) | dict.fromkeys(epochs[-1:], first)
    jobs = {e: job_for(session, live, response.measure, e, size) for e, size in sizes.items()}
    session.only(response.measure, *jobs.values())
    done = {epoch: found for epoch, job in jobs.items() if (found := collect(job)) is not None}
    if not done:
        return None
    status = f"Measuring: {len(done)} of {len(epochs)} epochs are done." * (len(done) < len(epochs))
    if playing:
        status = "The latest epoch follows when training stops."
    names = fact(session, live, _layer_names)
    return measured(done, run.task, names, status)


def _layer_names(network: Network) -> list[str]:
    return network.layer_names
