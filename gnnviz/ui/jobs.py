"""How pages wait for the worker processes."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import wait
from typing import Any, TypeVar

import streamlit as st

from gnnviz.analysis.runner import QUICK_NODES, Runner, discarding, structure
from gnnviz.graphs.graph import Graph
from gnnviz.serving.jobs import Job
from gnnviz.ui import feeds
from gnnviz.ui.state import VISITORS, current

T = TypeVar("T")


def watch(*waited: Job[Any]) -> None:
    """Run the page again when one of these jobs ends, or at once if there are none."""
    feed = feeds.PageFeed()
    feed.page_jobs = waited
    feeds.run_again_on(f"job-{id(waited[0]) if waited else 0}", feed)


def result_if_done(job: Job[T], wait_for: Callable[[Job[T]], None] = watch) -> T | None:
    """None while the job runs or waits. The page is run again when it ends."""
    if job.done() and not job.cancelled():
        return current().result(job)
    wait_for(job)
    return None


class _InWorker(Runner):
    """Under a progress bar."""

    def run(
        self, title: str, key: Hashable, work: Callable[..., T], *arguments: Any, seconds: float = 5
    ) -> T:
        job, bar, began = current().submit(key, work, *arguments), st.empty(), time.monotonic()
        while wait([job], timeout=0.25).not_done:
            if text := _queued(job):
                began = time.monotonic()
                bar.progress(0, f"{title}. {text}")
                continue
            passed = time.monotonic() - began
            expected = f" of about {seconds + 2:.0f}" if passed < seconds + 2 else ""
            share = passed / max(seconds + 2, 1.1 * passed)
            bar.progress(share, f"{title}: {passed:.0f}{expected} s")
        bar.empty()
        return current().result(job)

    def ahead(
        self, title: str, work: Callable[..., Any], graph: Graph, *arguments: Any, seconds: float
    ) -> None:
        """The worker that needs it then only has to read it from the disk."""
        if graph.node_count > QUICK_NODES:
            key = (work, graph.fingerprint, arguments)
            self.run(title, key, discarding, work, structure(graph), *arguments, seconds=seconds)


IN_WORKER = _InWorker()


def _queued(job: Job[Any]) -> str:
    place = VISITORS.workers.place(job)
    return f"Waiting for a free worker: number {place} in the queue" if place else ""
