"""The queue for all work that a visitor can make large. It is done in other processes, where it
can neither stall nor crash the server, and can be stopped."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count
from threading import Condition, Thread
from typing import Any, TypeVar

import psutil
from cachetools import LRUCache

from gnnviz.serving.jobs import Job, Lost, Size, died, unwanted
from gnnviz.serving.limits import Limits
from gnnviz.serving.processes import FORKS, Starter
from gnnviz.serving.watcher import IDLE_SECONDS, WATCH_SECONDS, Watcher, Worker

T = TypeVar("T")

_KEPT_BYTES = 150 * 2**20  # of results
_LEAST_KEPT_BYTES = 2**16
_TRIES = 3


class Workers:
    """Visitors take turns, and no one holds every place. Equal jobs are done once for all."""

    def __init__(self, limits: Limits, preloaded: Sequence[str] = ()) -> None:
        """`preloaded` names modules to import, or "module:function" to call, before any job."""
        self.limits, self._starter = limits, Starter(preloaded)
        spare = max(1, limits.workers - 1)
        self._places = {Size.PAGE: 2, Size.TURN: spare, Size.QUICK: 1, Size.LONG: limits.workers}
        self._changed = Condition()
        self._unfinished: dict[Hashable, Job[Any]] = {}
        self._waiting: dict[Size, list[Job[Any]]] = {lane: [] for lane in self._places}
        self._finished: LRUCache[Hashable, Job[Any]] = LRUCache(_KEPT_BYTES, _kept_bytes)
        self._due: LRUCache[tuple[Size, str], float] = LRUCache(len(self._places) * limits.visitors)
        self._workers: list[Worker] = []
        self._generation = 0  # grows with what is preloaded
        self._watcher = Watcher(limits)
        self._watching: Thread | None = None  # from the first job on
        self._wakes = 0.0

    def submit(
        self,
        visitor: str,
        size: Size,
        key: Hashable,
        function: Callable[..., T],
        *arguments: Any,
        asker: Hashable = None,
        delay: float = 0,
    ) -> Job[T]:
        """A job whose key is None is like no other, and its result is not kept."""
        key = None if key is None else (function, key)
        with self._changed:
            if key in self._finished:
                return self._finished[key]
            if (job := self._unfinished.get(key)) is None:
                job = Job(key, (function, *arguments), size)
                job.not_before = time.monotonic() + delay
                self._unfinished[key or job] = job
                self._waiting[job.lane].append(job)
            job.askers.add((visitor, asker))
            self._dispatch(job.lane)
            if self._watching is None:
                self._watching = Thread(target=self._watch, name="workers", daemon=True)
                self._watching.start()
            elif self._wakes > max(job.not_before, time.monotonic()) + WATCH_SECONDS * (not delay):
                self._changed.notify()
            return job

    def withdraw(self, visitor: str, *jobs: Job[Any], asker: Hashable = None) -> None:
        """From these jobs, or else from all. A job that nobody wants is cancelled or stopped.

        Without an `asker`, for all of the visitor's.
        """
        dropped = []
        with self._changed:
            for job in jobs or self._unfinished.values():
                leaving = {a for a in job.askers if a[0] == visitor and asker in (None, a[1])}
                job.askers -= leaving
                if leaving and not job.askers:
                    job.withdrawn = time.monotonic()
                    dropped += [job] * (job in self._waiting[job.lane])
            for job in dropped:
                self._waiting[job.lane].remove(job)
                del self._unfinished[job.key or job]
        for job in dropped:  # outside the lock, since callbacks run now
            job.call = ()
            job.set_running_or_notify_cancel() if job.cancel() else job.set_exception(unwanted())

    def forget(self, job: Job[Any]) -> None:
        with self._changed:
            self._finished.pop(job.key, None)

    def start(self) -> None:
        """Ahead of the first job, which then need not wait for the imports."""
        for lane in (Size.PAGE, Size.TURN):
            self.submit("", lane, lane, int)

    def preload(self, name: str) -> None:
        """Have workers start with this module from now on, so that they share it."""

        def load() -> None:
            self._starter.preload(name)
            with self._changed:
                self._generation += FORKS

        with self._changed:
            if name not in self._starter.preloaded:
                self._starter.preloaded.append(name)
                Thread(target=load, name="preload", daemon=True).start()

    def place(self, job: Job[Any]) -> int:
        """1 for the next to start; 0 once it has."""
        with self._changed:
            if job not in (waiting := self._waiting[job.lane]):
                return 0
            # Before a visitor's nth job, each of the others gets as many turns.
            queue = sorted(waiting, key=self._turn)
            turns: defaultdict[str, Iterator[int]] = defaultdict(count)
            rounds = {other: next(turns[min(other.visitors)]) for other in queue}
            return sorted(queue, key=rounds.__getitem__).index(job) + 1

    def _turn(self, job: Job[Any]) -> tuple[float, Size]:
        return min(self._due.get((job.lane, visitor), 0) for visitor, _ in job.askers), job.size

    def _dispatch(self, lane: Size) -> None:
        while self._waiting[lane] and (job := self._next(lane)):
            self._waiting[lane].remove(job)
            if not job.running():
                job.set_running_or_notify_cancel()
            now = time.monotonic()
            self._due.update({(lane, visitor): now for visitor in job.visitors})
            worker = next(iter(self._idle(lane)), None) or self._new_worker(lane)
            worker.job, worker.since = job, now
            worker.inbox.put(job)

    def _next(self, lane: Size) -> Job[Any] | None:
        running = [w.job for w in self._workers if w.job and w.lane is lane]
        placed = [job for job in running if not job.overdue]
        crowded = self._watcher.is_crowded(self._workers)
        if len(placed) >= self._places[lane] or (
            crowded and (running if lane is Size.LONG else placed)
        ):
            return None
        # A visitor leaves a place to others, and has at most one job more that has lost its place.
        most, now = max(1, self._places[lane] - 1), time.monotonic()
        places, jobs = (Counter(v for j in some for v in j.visitors) for some in (placed, running))
        ready = (
            job
            for job in self._waiting[lane]
            if job.not_before <= now
            and any(places[v] < most and jobs[v] <= most for v, _ in job.askers)
        )
        return min(ready, key=self._turn, default=None)

    def _idle(self, lane: Size) -> list[Worker]:
        return [w for w in self._workers if w.job is None and w.lane is lane]

    def _new_worker(self, lane: Size) -> Worker:
        self._workers.append(worker := Worker(lane, self._generation))
        Thread(target=self._work, args=[worker], name="worker", daemon=True).start()
        return worker

    def _retire(self, worker: Worker) -> None:
        self._workers.remove(worker)
        worker.inbox.put(None)

    def _work(self, worker: Worker) -> None:
        while job := worker.inbox.get():
            self._do(worker, job)
            del job  # a waiting thread must keep nothing alive
        if worker.process:
            worker.process.end()

    def _do(self, worker: Worker, job: Job[Any]) -> None:
        most_bytes = self.limits.job_megabytes * 2**20 // 4
        try:
            if worker.process is None:
                process = self._starter.start()
                worker.since, worker.process = time.monotonic(), process
                process.stand_back(6 if worker.lane is Size.PAGE else 11)
            if worker.lane is Size.LONG:
                worker.process.give_way()
            kind, value = worker.process.call(
                job.call, most_bytes, lambda share: setattr(job, "progress", share)
            )
            job.seconds, job.result_bytes = worker.process.last_seconds, worker.process.last_bytes
            worker.used_bytes = worker.process.used_bytes()
        except (EOFError, OSError, psutil.Error):
            kind, value = "death", worker.killed_for or died()
        except Exception as error:  # the job or its result could not be sent
            kind, value = "unsent", error
        with self._changed:
            worker.job, worker.since = None, time.monotonic()
            if kind in ("death", "unsent") or not self._is_worth_keeping(worker):
                self._retire(worker)
            job.tries += 1
            # The process may have died for no fault of this job's.
            again = kind == "death" and type(value) is Lost and job.tries < _TRIES
            if again := again and bool(job.askers):
                job.overdue = False
                self._waiting[job.lane].append(job)
            else:
                self._close(job, keep=kind == "result" or bool(job.askers))
            self._dispatch(job.lane)
        if not again:
            job.set_result(value) if kind == "result" else job.set_exception(value)

    def _close(self, job: Job[Any], keep: bool) -> None:
        del self._unfinished[job.key or job]
        job.call = ()
        if keep and job.key is not None:
            self._finished[job.key] = job
        # Visitors get equal time: each rests while those who wait have as much as this job took.
        others = {v for other in self._waiting[job.lane] for v, _ in other.askers} - job.visitors
        due = time.monotonic() + job.seconds * len(others)
        self._due.update({(job.lane, visitor): due for visitor in job.visitors})

    def _is_worth_keeping(self, worker: Worker) -> bool:
        """What it holds on to would count against the next job."""
        assert worker.process
        return (
            worker.killed_for is None
            and worker.used_bytes < self.limits.job_megabytes * 2**20 / 2
            and worker.process.yielding == (worker.lane is Size.LONG)
            and len(self._idle(worker.lane)) <= self._places[worker.lane]
        )

    def _watch(self) -> None:
        checked = 0.0
        with self._changed:
            while True:
                period = self._watcher.period(self._workers)
                if (now := time.monotonic()) - checked >= period:
                    checked = now
                    for worker in self._watcher.check(self._workers, self._generation, now):
                        self._retire(worker)
                for lane in self._places:
                    self._dispatch(lane)
                self._wakes = min(
                    [now + (period if self._unfinished else IDLE_SECONDS / 100)]
                    + [j.not_before for j in self._unfinished.values() if j.not_before > now]
                )
                self._changed.wait(self._wakes - time.monotonic())


def _kept_bytes(job: Job[Any]) -> int:
    return min(_KEPT_BYTES, _LEAST_KEPT_BYTES + job.result_bytes)
