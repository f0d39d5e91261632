"""An analysis of one epoch in the background: by a worker, or a thread for an own model."""

from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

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
    return job_on(session, live, Network.at(live.run, epoch), analyse, (), size=size)


def job_on(
    session: Session,
    live: LiveRun,
    network: Network,
    analyse: Callable[..., T],
    key: Hashable,
    *arguments: Any,
    size: Size,
) -> Job[T]:
    """`analyse(network, *arguments)`. `key` stands for the arguments and the network's graph."""
    key = network.epoch, key
    if network.spec.portable:
        return session.submit((live.identity, key), analyse, network, *arguments, size=size)
    begun: dict[Hashable, Job[T]] = live.remember((job_on, analyse), dict)
    job = Job[T](key, (), size)
    if begun.setdefault(key, job) is job:
        job.set_running_or_notify_cancel()  # so that withdrawing from it does not cancel it
        _here.submit(_fill, job, partial(analyse, network, *arguments))
    return begun[key]


def _fill(job: Job[T], work: Callable[[], T]) -> None:
    try:
        job.set_result(work())
    except Exception as error:
        job.set_exception(error)
