"""What an open page is told between its runs: frames, progress, and that it must run again.

The browser asks for each message once it has drawn the last, so nothing piles up for a slow one.
assets/core/feed.js is the other end.
"""

import asyncio
import json
import logging
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from secrets import token_urlsafe
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from gnnviz.serving.jobs import Job
from gnnviz.serving.workers import Workers

_SHARE = 0.25  # of the time, in which some page's frame is being drawn
_COUNTED_SECONDS = 0.1  # of a frame, so that one slow picture does not slow everyone's
_SLOWEST_SECONDS = 3
_LOOK_SECONDS = 0.25
_QUEUED_SECONDS = 1  # after which a page is told its place in the queue

Waited = Sequence[Job[Any]] | None  # an empty one waits for nothing, and so is over at once
News = dict[str, Any]

_numbers = count(1)
_by_ticket: WeakValueDictionary[str, "Feed"] = WeakValueDictionary()
_costs: WeakKeyDictionary["Feed", tuple[float, float]] = WeakKeyDictionary()  # when, and seconds
_threads = ThreadPoolExecutor(1000, "feed")  # they wait for workers, and start only when needed


class Feed:
    """It lasts until its part of the page is run again. Only its tab knows its `ticket`."""

    def __init__(self, workers: Workers, cookie: str | None) -> None:
        self._workers, self._cookie = workers, cookie
        self.page_jobs: Waited = None  # the page runs again when one of these ends
        self.ticket, self.number = token_urlsafe(), next(_numbers)
        self.jobs: Waited = None  # `look` is called when one of these ends,
        self.seconds: float | None = None  # and this often
        self.closed = self.outdated = False
        self._began = self._looked = time.monotonic()
        self._rest, self._place = 0.0, 0
        self._sent, self._last = 0, b""
        self._listeners = 0
        self._preparing: asyncio.Task[None] | None = None
        self._wake: Callable[..., None] = lambda *_: None
        self._heard: set[Job[Any]] = set()
        _by_ticket[self.ticket] = self

    @property
    def is_live(self) -> bool:
        return any(part is not None for part in (self.page_jobs, self.jobs, self.seconds))

    def is_outdated(self) -> bool:
        """Whether the whole page must run again. It must not wait for anything."""
        return self.outdated or _is_over(self.page_jobs)

    def look(self) -> tuple[News, bytes]:
        """What has changed, and the new frame if there is one. It has a thread to wait in."""
        return {}, b""

    def close(self) -> None:
        self.closed = True
        _by_ticket.pop(self.ticket, None)
        self._wake()

    async def after(self, seen: int) -> bytes | None:
        """The message that follows this many, or None once there will be no more."""
        if seen >= self._sent:  # or else the last was lost with its connection
            if self._preparing is None or self._preparing.done():
                self._preparing = asyncio.create_task(self._prepare())
            self._listeners += 1
            try:
                await asyncio.shield(self._preparing)  # a frame that is begun is kept
            finally:
                self._listeners -= 1
        return None if self.closed else self._last

    async def _prepare(self) -> None:
        if found := await self._news():
            self._sent += 1
            header = json.dumps(found[0] | {"feed": self.number, "count": self._sent}).encode()
            self._last = len(header).to_bytes(4, "little") + header + found[1]

    async def _news(self) -> tuple[News, bytes] | None:
        loop, woken = asyncio.get_running_loop(), asyncio.Event()

        def wake(*_: object) -> None:
            with suppress(RuntimeError):  # the server has stopped
                loop.call_soon_threadsafe(woken.set)

        self._wake = wake
        while self._listeners and not self.closed:
            woken.clear()
            if self.is_outdated():
                self.outdated = True
                return {"again": True}, b""
            waited = [*(self.page_jobs or ()), *(self.jobs or ())]
            for job in set(waited) - self._heard:
                job.add_done_callback(_waker(self.ticket))
            self._heard = set(waited)
            if (left := self._due() - time.monotonic()) <= 0:
                news, frame = await self._looked_at()
                news |= {} if self.is_live else {"ended": True}
                if (news or frame) and not self.closed:
                    return news, frame
                continue
            if time.monotonic() - self._began > _QUEUED_SECONDS:
                place = min(map(self._workers.place, waited), default=0)
                if place != self._place:
                    self._place = place
                    return {"place": place}, b""
            with suppress(TimeoutError):
                async with asyncio.timeout(min(left, _LOOK_SECONDS if self.seconds else 1)):
                    await woken.wait()
        return None

    def _due(self) -> float:
        if _is_over(self.jobs):
            return self._looked + self._rest
        return self._looked + max(self.seconds or math.inf, self._rest)

    async def _looked_at(self) -> tuple[News, bytes]:
        began = time.monotonic()
        try:
            found = await asyncio.get_running_loop().run_in_executor(_threads, self.look)
        except Exception:
            logging.getLogger(__name__).exception("A frame could not be drawn")
            found, self.outdated = ({"again": True}, b""), True
        now = time.monotonic()
        _costs[self] = now, min(now - began, _COUNTED_SECONDS)
        others = sum(
            cost
            for feed, (when, cost) in list(_costs.items())
            if feed is not self and not feed.closed and now - when <= _SLOWEST_SECONDS + 1
        )
        self._looked, self._rest = began, min(_SLOWEST_SECONDS, max(0.1, others / _SHARE))
        return found


class Connection:
    """One tab's. Each request names a feed's ticket, and how many of its messages have come."""

    def __init__(self, cookie: str | None, send: Callable[[bytes], Awaitable[None]]) -> None:
        self._cookie, self._send = cookie, send
        self._answering: dict[str, asyncio.Task[None]] = {}
        self._sending = asyncio.Lock()

    async def ask(self, request: str) -> None:
        """A ticket that is unknown, or another visitor's, gets no answer."""
        ticket, _, seen = request[:100].partition(" ")
        feed = _by_ticket.get(ticket)
        if feed and feed._cookie in (None, self._cookie) and seen.isascii() and seen.isdigit():
            async with self._sending:  # a client that does not read is not heard either
                if ticket not in self._answering:
                    self._answering[ticket] = asyncio.create_task(self._answer(feed, int(seen)))

    def close(self) -> None:
        for task in self._answering.values():
            task.cancel()

    async def _answer(self, feed: Feed, seen: int) -> None:
        message = await feed.after(seen)
        async with self._sending:
            del self._answering[feed.ticket]
            if message:
                await self._send(message)


def _is_over(waited: Waited) -> bool:
    return waited is not None and (not waited or any(job.done() for job in waited))


def _waker(ticket: str) -> Callable[[object], None]:
    """A job keeps its callbacks, and must not keep a page alive."""

    def wake(job: object) -> None:
        if feed := _by_ticket.get(ticket):
            feed._wake()

    return wake
