"""An analysis of one epoch, by a worker."""

from collections.abc import Callable, Hashable
from copy import copy
from typing import Any, TypeVar

from gnnviz.analysis.network import Network
from gnnviz.serving.jobs import Job, Size
from gnnviz.serving.transport import digest
from gnnviz.session.live import LiveRun
from gnnviz.session.session import Session

T = TypeVar("T")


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
    return session.submit(
        (live.identity, network.epoch, key), analyse, network, *arguments, size=size
    )


def each_epoch(
    session: Session, live: LiveRun, analyse: Callable[[Network], T], epochs: list[int]
) -> dict[int, T]:
    """For a page that waits."""
    networks = {epoch: Network.at(live.run, epoch) for epoch in epochs}
    return session.compute(_each, analyse, networks, key=(live.identity, analyse, *epochs))


def _each(analyse: Callable[[Network], T], networks: dict[int, Network]) -> dict[int, T]:
    return {epoch: analyse(copy(network)) for epoch, network in networks.items()}


def fact(session: Session, live: LiveRun, read: Callable[[Network], T]) -> T:
    """Something that is the same at every epoch, such as the layers' names."""
    return session.compute(read, Network.at(live.run, 0), key=digest(live.run.setup))
