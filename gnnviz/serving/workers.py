"""The queue for all work that a visitor can make large. It is done in other processes, where it
can neither stall nor crash the server, and can be stopped."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future
from enum import IntEnum
from itertools import count
from queue import SimpleQueue
from threading import Condition, Thread
from typing import Any, TypeVar

import psutil
from cachetools import LRUCache

from gnnviz.errors import GnnvizError
from gnnviz.serving.limits import Limits
from gnnviz.serving.memory import resident_bytes
from gnnviz.serving.processes import FORKS, Process, Starter

T = TypeVar("T")

_KEPT_BYTES = 150 * 2**20  # of results
_LEAST_KEPT_BYTES = 2**16
_WATCH_SECONDS = 0.1
_IDLE_SECONDS = 600  # after which a process gives its memory back
_YIELD_SECONDS = 1  # on the processor, after which a job has a low priority
# For a page that is run again to ask again. Where workers are slow to start, for a job to end.
_UNWANTED_SECONDS = 0.5 if FORKS else 5
_CROWDED = 0.6  # the share of the pool's memory above which jobs wait for others to end
_BLOATED = 0.05  # and the share above which an idle process is then ended
_LEAST_TOTAL, _LEAST_POOL = 1.5, 0.5  # times the limit of one job's memory
_TRIES = 3
_ADVICE = (
    "Choose a smaller model, smaller batches or less data, or ask whoever runs the server to "
    "raise the limit."
)


class Size(IntEnum):
    """Each has a lane of its own, so that it never waits for a longer kind."""

    PAGE = 0  # a page cannot be drawn without it
    TURN = 1  # a moment of training
    QUICK = 2  # about a second
    LONG = 3
    BULK = 4  # one of many in LONG's lane, which gives way to its visitor's other jobs


# How long a job holds its place in the lane, on the processor. Then it goes on beside the lane.
_PLACE_SECONDS = {Size.PAGE: 0.25, Size.TURN: 0.25, Size.QUICK: 3, Size.LONG: 15}
_STALLED = 12  # times as long by the clock, for a job that sleeps


class Lost(GnnvizError):
    """A job's process died or was stopped. Unlike other failures, it may not happen again."""


class PastLimit(Lost):
    """It took too long or too much memory, and would again."""


class Job(Future[T]):
    def __init__(self, key: Hashable, call: tuple[Any, ...], size: Size) -> None:
        super().__init__()
        self.key, self.call, self.size, self.lane = key, call, size, min(size, Size.LONG)
        self.askers: set[tuple[str, Hashable]] = set()  # each a visitor, and which part of them
        self.not_before = self.withdrawn = 0.0
        self.overdue = False  # whether it has outlasted its place
        self.progress = 0.0  # what it last gave to `worker.report`
        self.seconds = 0.0  # on the processor
        self.result_bytes = self.tries = 0

    @property
    def visitors(self) -> set[str]:
        return {visitor for visitor, _ in self.askers}


class _Worker:
    """A process, and the thread that talks to it."""

    def __init__(self, lane: Size, generation: int) -> None:
        self.lane, self.generation = lane, generation
        self.inbox: SimpleQueue[Job[Any] | None] = SimpleQueue()
        self.process: Process | None = None
        self.job: Job[Any] | None = None
        self.since = time.monotonic()  # it has been busy, or idle
        self.used_bytes = 0
        self.killed_for: Lost | None = None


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
        self._workers: list[_Worker] = []
        self._generation = 0  # grows with what is preloaded
        self._watcher: Thread | None = None  # from the first job on
        self._wakes = 0.0
        self._server_bytes = 0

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
            if self._watcher is None:
                self._watcher = Thread(target=self._watch, name="workers", daemon=True)
                self._watcher.start()
            elif self._wakes > max(job.not_before, time.monotonic()) + _WATCH_SECONDS * (not delay):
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
            job.set_running_or_notify_cancel() if job.cancel() else job.set_exception(_unwanted())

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
        crowded = sum(w.used_bytes for w in self._workers if w.job) > _CROWDED * self._most_bytes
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

    @property
    def _most_bytes(self) -> float:
        """For all workers: what the server's own process leaves, which grows with its runs."""
        job = self.limits.job_megabytes * 2**20
        total = max(self.limits.total_megabytes * 2**20, _LEAST_TOTAL * job)
        return max(total - self._server_bytes, _LEAST_POOL * job)

    def _idle(self, lane: Size) -> list[_Worker]:
        return [w for w in self._workers if w.job is None and w.lane is lane]

    def _new_worker(self, lane: Size) -> _Worker:
        self._workers.append(worker := _Worker(lane, self._generation))
        Thread(target=self._work, args=[worker], name="worker", daemon=True).start()
        return worker

    def _retire(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        worker.inbox.put(None)

    def _work(self, worker: _Worker) -> None:
        while job := worker.inbox.get():
            self._do(worker, job)
            del job  # a waiting thread must keep nothing alive
        if worker.process:
            worker.process.end()

    def _do(self, worker: _Worker, job: Job[Any]) -> None:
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
            kind, value = "death", worker.killed_for or _died()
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

    def _is_worth_keeping(self, worker: _Worker) -> bool:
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
                if (now := time.monotonic()) - checked >= _WATCH_SECONDS:
                    checked = now
                    self._check_all(now)
                for lane in self._places:
                    self._dispatch(lane)
                self._wakes = min(
                    [now + (_WATCH_SECONDS if self._unfinished else _IDLE_SECONDS / 100)]
                    + [j.not_before for j in self._unfinished.values() if j.not_before > now]
                )
                self._changed.wait(self._wakes - time.monotonic())

    def _check_all(self, now: float) -> None:
        self._server_bytes = resident_bytes()
        for worker in self._workers[:]:
            if worker.job:
                self._check(worker, worker.job, now - worker.since)
            elif now - worker.since > _IDLE_SECONDS or worker.generation != self._generation:
                self._retire(worker)
        alive = [worker for worker in self._workers if not worker.killed_for]
        used = sum(worker.used_bytes for worker in alive)
        idle = [worker for worker in alive if not worker.job]
        bloated = [worker for worker in idle if worker.used_bytes > _BLOATED * self._most_bytes]
        if bloated and used > _CROWDED * self._most_bytes:
            self._retire(max(bloated, key=_used_bytes))
        elif used > self._most_bytes:
            reason = Lost("The server is short of memory. Try again soon, or with a smaller model.")
            largest = max(idle or alive, key=_used_bytes)
            _kill(largest, reason) if largest.job else self._retire(largest)

    def _check(self, worker: _Worker, job: Job[Any], seconds: float) -> None:
        if worker.process is None or worker.killed_for or seconds < _WATCH_SECONDS / 2:
            return
        limits, place = self.limits, _PLACE_SECONDS[worker.lane]
        busy, worker.used_bytes = worker.process.busy_seconds(), worker.process.used_bytes()
        job.seconds, job.overdue = busy, busy > place or seconds > _STALLED * place
        if busy > _YIELD_SECONDS:
            worker.process.give_way()
        stopped = "The work was stopped at the limit of"
        if seconds > limits.job_seconds:
            _kill(worker, PastLimit(f"{stopped} {limits.job_seconds} s. {_ADVICE}"))
        elif worker.used_bytes > limits.job_megabytes * 2**20:
            _kill(worker, PastLimit(f"{stopped} {limits.job_megabytes} MB. {_ADVICE}"))
        elif not job.askers and time.monotonic() - job.withdrawn > _UNWANTED_SECONDS:
            _kill(worker, _unwanted())


def _kill(worker: _Worker, reason: Lost) -> None:
    if worker.process:
        worker.killed_for = reason
        worker.process.kill()


def _used_bytes(worker: _Worker) -> int:
    return worker.used_bytes


def _kept_bytes(job: Job[Any]) -> int:
    return min(_KEPT_BYTES, _LEAST_KEPT_BYTES + job.result_bytes)


def _unwanted() -> Lost:
    return Lost("The work was stopped while the page was away. Reload the page.")


def _died() -> Lost:
    return Lost(
        "A background job ended unexpectedly, perhaps for lack of memory. "
        "Reload the page to try again."
    )
