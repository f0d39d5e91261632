"""Holds the workers to the limits on time and memory.

It has no lock or thread of its own: the queue calls it, and holds its own lock meanwhile.
"""

import time
from collections.abc import Sequence
from operator import attrgetter
from queue import SimpleQueue
from typing import Any

from gnnviz.serving.jobs import Job, Lost, PastLimit, Size, unwanted
from gnnviz.serving.limits import Limits
from gnnviz.serving.memory import resident_bytes
from gnnviz.serving.processes import FORKS, Process

WATCH_SECONDS = 0.1
_CROWDED_SECONDS = 0.02
IDLE_SECONDS = 600  # after which a process gives its memory back
# How long a job holds its place in the lane, on the processor. Then it goes on beside the lane.
_PLACE_SECONDS = {Size.PAGE: 0.25, Size.TURN: 0.25, Size.QUICK: 3, Size.LONG: 15}
_STALLED = 12  # times as long by the clock, for a job that sleeps
_YIELD_SECONDS = 1  # on the processor, after which a job has a low priority
# For a page that is run again to ask again. Where workers are slow to start, for a job to end.
_UNWANTED_SECONDS = 0.5 if FORKS else 5
_CROWDED = 0.6  # the share of the pool's memory above which jobs wait for others to end
_BLOATED = 0.05  # and the share above which an idle process is then ended
_LEAST_TOTAL, _LEAST_POOL = 1.5, 0.5  # times the limit of one job's memory
_ADVICE = (
    "Choose a smaller model, smaller batches or less data, or ask whoever runs the server to "
    "raise the limit."
)


class Worker:
    """A process, and the thread that talks to it."""

    def __init__(self, lane: Size, generation: int) -> None:
        self.lane, self.generation = lane, generation
        self.inbox: SimpleQueue[Job[Any] | None] = SimpleQueue()
        self.process: Process | None = None
        self.job: Job[Any] | None = None
        self.since = time.monotonic()  # it has been busy, or idle
        self.used_bytes = 0
        self.killed_for: Lost | None = None

    def kill(self, reason: Lost) -> None:
        if self.process:
            self.killed_for = reason
            self.process.kill()


class Watcher:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._server_bytes = 0

    def is_crowded(self, workers: Sequence[Worker]) -> bool:
        return sum(w.used_bytes for w in workers if w.job) > _CROWDED * self._most_bytes

    def period(self, workers: Sequence[Worker]) -> float:
        """Between checks. In the usual one, a job can take hundreds of megabytes more."""
        return _CROWDED_SECONDS if self.is_crowded(workers) else WATCH_SECONDS

    def check(self, workers: Sequence[Worker], generation: int, now: float) -> list[Worker]:
        """Kills the busy workers that are past a limit, and returns the idle ones that must end."""
        self._server_bytes = resident_bytes()
        stale = []
        for worker in workers:
            if worker.job:
                self._check_job(worker, worker.job, now - worker.since)
            elif now - worker.since > IDLE_SECONDS or worker.generation != generation:
                stale.append(worker)
        alive = [worker for worker in workers if not worker.killed_for and worker not in stale]
        return stale + self._check_memory(alive)

    @property
    def _most_bytes(self) -> float:
        """For all workers: what the server's own process leaves, which grows with its runs."""
        job = self._limits.job_megabytes * 2**20
        total = max(self._limits.total_megabytes * 2**20, _LEAST_TOTAL * job)
        return max(total - self._server_bytes, _LEAST_POOL * job)

    def _check_job(self, worker: Worker, job: Job[Any], seconds: float) -> None:
        if worker.process is None or worker.killed_for or seconds < WATCH_SECONDS / 2:
            return
        limits, place = self._limits, _PLACE_SECONDS[worker.lane]
        busy, worker.used_bytes = worker.process.busy_seconds(), worker.process.used_bytes()
        job.seconds, job.overdue = busy, busy > place or seconds > _STALLED * place
        if busy > _YIELD_SECONDS:
            worker.process.give_way()
        stopped = "The work was stopped at the limit of"
        if seconds > limits.job_seconds:
            worker.kill(PastLimit(f"{stopped} {limits.job_seconds} s. {_ADVICE}"))
        elif worker.used_bytes > limits.job_megabytes * 2**20:
            worker.kill(PastLimit(f"{stopped} {limits.job_megabytes} MB. {_ADVICE}"))
        elif not job.askers and time.monotonic() - job.withdrawn > _UNWANTED_SECONDS:
            worker.kill(unwanted())

    def _check_memory(self, alive: list[Worker]) -> list[Worker]:
        """At most one worker goes at a time: an idle one if there is any, and the largest."""
        used = sum(worker.used_bytes for worker in alive)
        idle = [worker for worker in alive if not worker.job]
        bloated = [worker for worker in idle if worker.used_bytes > _BLOATED * self._most_bytes]
        size = attrgetter("used_bytes")
        if bloated and used > _CROWDED * self._most_bytes:
            return [max(bloated, key=size)]
        if used > self._most_bytes:
            if idle:
                return [max(idle, key=size)]
            reason = Lost("The server is short of memory. Try again soon, or with a smaller model.")
            max(alive, key=size).kill(reason)
        return []
