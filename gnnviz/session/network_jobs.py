"""An analysis of one epoch in the background: by a worker, or a thread for an own model."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from gnnviz.analysis.network import Network
from gnnviz.serving.workers import Job, Size
from gnnviz.session.live import LiveRun
from gnnviz.session.session import Session

T = TypeVar("T")

_here = ThreadPoolExecutor(1, "analysis")  # its thread starts with its first job


def job_for(
    session: Session, live: LiveRun, analyse: Callable[[Network], T], epoch: int, size: Size
) -> Job[T]:
    """The same job for all who ask for this analysis of this run and epoch."""
    network = Network.at(live.run, epoch)
    if network.spec.portable:
        return session.submit((live.identity, epoch), analyse, network, size=size)
    begun: dict[int, Job[T]] = live.remember((job_for, analyse), dict)
    job = Job[T](epoch, (), size)
    if begun.setdefault(epoch, job) is job:
        job.set_running_or_notify_cancel()  # so that withdrawing from it does not cancel it
        _here.submit(_fill, job, analyse, network)
    return begun[epoch]


def _fill(job: Job[T], analyse: Callable[[Network], T], network: Network) -> None:
    try:
        job.set_result(analyse(network))
    except Exception as error:
        job.set_exception(error)
