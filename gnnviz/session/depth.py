"""Gets a run's measures by layer: at once if it is small, and else an epoch at a time."""

from typing import Any

from gnnviz.analysis.depth import depth, sampled_epochs
from gnnviz.analysis.depth_verdict import Depth
from gnnviz.analysis.recordable import nearest_measured
from gnnviz.figures.depth import by_layer
from gnnviz.figures.payload import Payload
from gnnviz.serving.jobs import Job, Size
from gnnviz.session.live import LiveRun
from gnnviz.session.network_jobs import each_epoch, job_for
from gnnviz.session.session import Session

_QUICK_EDGES = 2000
_QUICK_WEIGHTS = 20_000


def picture(
    session: Session, live: LiveRun, playing: bool
) -> tuple[Payload | None, list[Job[Any]]]:
    """Of the epochs that are ready, if any; and the jobs for the others."""
    run, shown = live.run, nearest_measured(live.run, "depth", live.epoch)
    small = len(run.setup.graph.senders) <= _QUICK_EDGES and run.parameters <= _QUICK_WEIGHTS
    epochs = sampled_epochs(run, None if playing else shown)
    known: dict[int, Depth] = live.remember(depth, dict)
    jobs = {}
    if small and (missing := sorted(set(epochs) - set(known))):
        known.update(each_epoch(session, live, depth, missing))
    for epoch in sorted(set(epochs) - set(known), key=lambda other: other != shown):
        if (job := job_for(session, live, depth, epoch, Size.LONG)).done() and not job.cancelled():
            known[epoch] = session.result(job)
        else:
            jobs[epoch] = job
    session.only(depth, *jobs.values())
    found = [known[epoch] for epoch in epochs if epoch in known]
    return by_layer(found, run.task, shown) if found else None, list(jobs.values())
