"""A queue for work in other processes, where it can neither stall nor crash the server."""

import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress
from enum import IntEnum
from itertools import count
from threading import Condition, Thread
from typing import Any, TypeVar

import psutil
from cachetools import LRUCache
from loky import ProcessPoolExecutor

from gnnviz.errors import GnnvizError
from gnnviz.serving.limits import Limits
from gnnviz.serving.memory import collect_rarely

T = TypeVar("T")

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# loky would take the import of torch for a leak, and start the process again.
_ENVIRONMENT = _ONE_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
_KEPT_RESULTS = 500
_IDLE_SECONDS = 600  # after which a process gives its memory back
_UNWANTED_SECONDS = 15  # a shorter job is left to end, since a new process takes seconds to start
_WATCH_SECONDS = 0.25


class Size(IntEnum):
    QUICK = 0  # has a process of its own, so that it never waits for a long job
    LONG = 1
    BULK = 2  # one of many, which gives way to its visitor's other jobs


class Lost(GnnvizError):
    """A job's process died or was stopped. Unlike other failures, it may not happen again."""


class Job(Future[T]):
    def __init__(self, key: Hashable, call: tuple[Any, ...], size: Size) -> None:
        super().__init__()
        self.key, self.call, self.size = key, call, size
        self.visitors: set[str] = set()


class Workers:
    """Visitors take turns, and no one holds every process. Equal jobs are done once for all."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._changed = Condition()
        self._unfinished: dict[Hashable, Job[Any]] = {}  # oldest first
        self._finished: LRUCache[Hashable, Job[Any]] = LRUCache(_KEPT_RESULTS)
        self._served: LRUCache[str, float] = LRUCache(limits.visitors)
        self._idle: list[int] = []  # the lowest goes first, so that spare processes never start
        self._unstarted = [  # until the first job
            Thread(target=self._work, args=[number], name="worker", daemon=True)
            for number in range(limits.workers + 1)
        ]

    def submit(
        self, visitor: str, size: Size, key: Hashable, function: Callable[..., T], *arguments: Any
    ) -> Job[T]:
        key = (function, key)
        with self._changed:
            while self._unstarted:
                self._unstarted.pop(0).start()
            if key in self._finished:
                return self._finished[key]
            job = self._unfinished.setdefault(key, Job(key, (function, *arguments), size))
            job.visitors.add(visitor)
            self._changed.notify_all()
            return job

    def withdraw(self, visitor: str, *jobs: Job[Any]) -> None:
        """From these jobs, or else from all. A waiting job that nobody wants is cancelled."""
        with self._changed:
            for job in jobs or list(self._unfinished.values()):
                job.visitors.discard(visitor)
                if not job.visitors and not job.done() and job.cancel():
                    job.set_running_or_notify_cancel()
                    del self._unfinished[job.key]

    def forget(self, job: Job[Any]) -> None:
        with self._changed:
            self._finished.pop(job.key, None)

    def place(self, job: Job[Any]) -> int:
        """1 for the next to start; 0 once it has."""
        with self._changed:
            queue = self._queue(job.size is Size.QUICK)
            if job not in queue:
                return 0
            # Before a visitor's nth job, each of the others gets as many turns.
            turns: defaultdict[str, Iterator[int]] = defaultdict(count)
            rounds = {other: next(turns[min(other.visitors)]) for other in queue}
            return sorted(queue, key=rounds.__getitem__).index(job) + 1

    def _queue(self, quick: bool) -> list[Job[Any]]:
        def turn(job: Job[Any]) -> tuple[float, Size]:
            return min(self._served.get(visitor, 0) for visitor in job.visitors), job.size

        waiting = (job for job in self._unfinished.values() if not job.running())
        return sorted((job for job in waiting if (job.size is Size.QUICK) == quick), key=turn)

    def _next(self, number: int) -> Job[Any] | None:
        """Worker 0 is the quick one."""
        if number and number != min(filter(None, self._idle)):
            return None
        long = [job for job in self._unfinished.values() if job.running() and job.size]
        most = max(1, self.limits.workers - 1)
        for job in self._queue(quick=not number):
            held = min(sum(visitor in other.visitors for other in long) for visitor in job.visitors)
            if not number or held < most:
                return job
        return None

    def _work(self, number: int) -> None:
        process = _Process(self.limits, yielding=bool(number))
        while True:
            if not self._do_next(number, process):
                process.stop()

    def _do_next(self, number: int, process: "_Process") -> bool:
        with self._changed:
            self._idle.append(number)
            job = self._changed.wait_for(lambda: self._next(number), _IDLE_SECONDS)
            self._idle.remove(number)
            if job is None:
                return False
            job.set_running_or_notify_cancel()
            self._served.update(dict.fromkeys(job.visitors, time.monotonic()))
            self._changed.notify_all()
        result, failure = None, None
        try:
            result = process.run(job)
        except Exception as error:
            failure = error.with_traceback(None)
        with self._changed:
            del self._unfinished[job.key]
            if job.visitors or not failure:
                self._finished[job.key] = job
            job.call = ()
            job.set_exception(failure) if failure else job.set_result(result)
            self._changed.notify_all()
        return True


def _begin() -> None:
    """A server that is killed cannot stop its workers, so they watch for its end."""
    collect_rarely()
    # Importing it now fails: a job that needs the pages' code has been put in the wrong layer.
    sys.modules["streamlit"] = None  # type: ignore[assignment]

    def watch(parent: psutil.Process) -> None:
        while parent.is_running() and os.getppid() == parent.pid:
            time.sleep(1)
        os._exit(1)

    Thread(target=watch, args=[psutil.Process(os.getppid())], daemon=True).start()


class _Process:
    """A pool of one, since a death breaks the whole pool that it happens in."""

    def __init__(self, limits: Limits, yielding: bool) -> None:
        self.limits, self.yielding = limits, yielding
        self._pool: Any = None

    def run(self, job: Job[T]) -> T:
        try:
            if self._pool is None or not self._watched.is_running():
                self._start()
            future, began = self._pool.submit(*job.call), time.monotonic()
            while wait([future], _WATCH_SECONDS).not_done:
                self._check(job, time.monotonic() - began)
            if self._watched.memory_info().rss > self.limits.job_megabytes * 2**20 / 2:
                self.stop()  # what it holds on to would count against the next job
            return future.result()
        except (BrokenExecutor, psutil.Error, Lost) as error:
            self.stop()
            if isinstance(error, Lost):
                raise
            raise Lost(
                "A background job ended unexpectedly, perhaps for lack of memory. "
                "Reload the page to try again."
            ) from None

    def stop(self) -> None:
        if self._pool is not None:
            self._pool.shutdown(kill_workers=True)
        self._pool = None

    def _start(self) -> None:
        self.stop()
        self._pool = ProcessPoolExecutor(1, initializer=_begin, env=_ENVIRONMENT)
        self._watched = psutil.Process(self._pool.submit(os.getpid).result())
        if self.yielding:
            with suppress(psutil.Error):
                self._watched.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))

    def _check(self, job: Job[Any], seconds: float) -> None:
        advice = "Choose smaller data, or ask whoever runs the server to raise the limit."
        if seconds > self.limits.job_seconds:
            raise Lost(f"A job was stopped at the limit of {self.limits.job_seconds} s. {advice}")
        if self._watched.memory_info().rss > self.limits.job_megabytes * 2**20:
            raise Lost(
                f"A job was stopped at the limit of {self.limits.job_megabytes} MB. {advice}"
            )
        if not job.visitors and seconds > _UNWANTED_SECONDS:
            raise Lost("The job was stopped. Reload the page to try again.")
