"""How pages hand work to the worker processes, and wait for it."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import wait
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st
from scipy import sparse
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.serving import pace
from gnnviz.serving.limits import limits
from gnnviz.serving.workers import Job, Lost, Size, Workers
from gnnviz.ui.state.visitor import identity

T = TypeVar("T")

QUICK_NODES = 300  # dealt with in less time than a worker takes to start
WORKERS = Workers(limits())


def submit(
    key: Hashable, function: Callable[..., T], *arguments: Any, size: Size = Size.LONG
) -> Job[T]:
    """`function(*arguments)`, computed once for all who ask with this key. Keep results small."""
    return WORKERS.submit(identity(), size, key, function, *arguments)


def only(kind: Hashable, *wanted: Job[Any]) -> None:
    """Withdraws from this page's earlier jobs of the kind, so that scrubbing leaves no queue."""
    latest = st.session_state.setdefault("jobs", {})
    if earlier := set(latest.get(kind, ())) - set(wanted):
        WORKERS.withdraw(identity(), *earlier)
    latest[kind] = wanted


def result(job: Job[T]) -> T:
    """Wait for a job. If its process died, the job is forgotten so that it can be tried again."""
    wait([job])
    if job.cancelled():
        raise GnnvizError("The job was dropped while the page was away. Reload the page.")
    if isinstance(job.exception(), Lost):
        WORKERS.forget(job)
    return job.result()


def result_if_done(job: Job[T]) -> T | None:
    """None while the job runs or waits. The page is run again when it ends."""
    if job.done() and not job.cancelled():
        return result(job)
    watch(job)
    return None


def watch(*waited: Job[Any]) -> None:
    """Run the page again when one of these jobs ends, or at once if there are none."""
    began, visitor = time.monotonic(), identity()

    @st.fragment(run_every=pace.interval(0.3, visitor))
    @pace.refreshing(visitor, "job")
    def poll() -> None:
        # Not in the run that draws it, which would end before the browser has the picture.
        if time.monotonic() - began > 0.1 and (not waited or any(job.done() for job in waited)):
            st.rerun()
        if waited and time.monotonic() - began > 1 and (text := queued(*waited)):
            st.text(text)

    with st.container(key=f"queue-{id(waited[0]) if waited else 0}"):
        poll()


def queued(*waited: Job[Any]) -> str:
    place = min(map(WORKERS.place, waited))
    return f"Waiting for a free worker: number {place} in the queue" if place else ""


def prepared(
    title: str, work: Callable[..., T], graph: Graph, arguments: tuple[Any, ...], seconds: float
) -> T:
    """`work(graph, *arguments)`, for work that keeps its result on disk.

    A worker does it first, under a progress bar, so that the page only has to read it.
    """
    if graph.node_count > QUICK_NODES:
        key = (work, graph.fingerprint, arguments)
        awaited(title, key, _do, work, structure(graph), *arguments, seconds=seconds)
    return work(graph, *arguments)


def awaited(
    title: str, key: Hashable, function: Callable[..., T], *arguments: Any, seconds: float = 5
) -> T:
    """A job's result, under a progress bar. Outside a page, the work is done here."""
    if get_script_run_ctx(suppress_warning=True) is None:
        return function(*arguments)
    job, bar, began = submit(key, function, *arguments), st.empty(), time.monotonic()
    while wait([job], timeout=0.25).not_done:
        if text := queued(job):
            began = time.monotonic()
            bar.progress(0, f"{title}. {text}")
            continue
        passed = time.monotonic() - began
        expected = f" of about {seconds + 2:.0f}" if passed < seconds + 2 else ""
        bar.progress(passed / max(seconds + 2, 1.1 * passed), f"{title}: {passed:.0f}{expected} s")
    bar.empty()
    return result(job)


def _do(work: Callable[..., Any], *arguments: Any) -> None:
    work(*arguments)


def structure(graph: Graph) -> Graph:
    """The graph without features, names or cached operators: cheap to hand to a worker."""
    return replace(graph, features=sparse.csr_array((graph.node_count, 0)), names=None)
