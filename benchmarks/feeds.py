"""A simulated visitor's end of the page's feeds. It does what assets/core/feed.js does."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import Any

from websockets.asyncio.client import ClientConnection

_REPEAT_SECONDS = 3


def header_of(message: bytes) -> tuple[dict[str, Any], bytes]:
    """And what follows it."""
    end = 4 + int.from_bytes(message[:4], "little")
    return json.loads(message[4:end]), message[end:]


class Feeds:
    def __init__(
        self,
        connected: Callable[[str], Awaitable[ClientConnection]],
        run_again: Callable[[str, str], Awaitable[None]],
    ) -> None:
        self._connected, self._run_again = connected, run_again
        self.frames, self.progress = 0, ""  # how many have come, and the toolbar's last text
        self.changed = asyncio.Event()
        self._socket: asyncio.Task[ClientConnection] | None = None
        self._tasks: dict[str, asyncio.Task[None]] = {}  # by widget
        self._inboxes: dict[int, asyncio.Queue[tuple[dict[str, Any], bytes]]] = {}
        self._frame = 0, b""  # the last, after its feed's number

    def follow(self, component: Any, fragment: str) -> None:
        if earlier := self._tasks.get(component.id):
            earlier.cancel()
        self._tasks[component.id] = asyncio.create_task(self._follow(component, fragment))

    def is_live(self, component: Any) -> bool:
        return component.id in self._tasks and not self._tasks[component.id].done()

    def latest(self, picture: bytes) -> bytes:
        """The last frame that followed this picture, or else the picture."""
        number, frame = self._frame
        return frame if frame and header_of(picture)[0].get("feed") == number else picture

    async def close(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        if self._socket:
            await (await self._socket).close()

    async def _follow(self, component: Any, fragment: str) -> None:
        self._socket = self._socket or asyncio.create_task(self._open())
        socket, given = await asyncio.shield(self._socket), json.loads(component.json)
        inbox = self._inboxes[given["feed"]] = asyncio.Queue()
        news: dict[str, Any] = {"count": 0}
        try:
            while not (news.get("again") or news.get("ended")):
                await socket.send(f"{given['ticket']} {news['count']}")
                news, frame = await inbox.get()
                self.progress = news.get("progress", {}).get("text", self.progress)
                if frame:
                    self.frames, self._frame = self.frames + 1, (given["feed"], frame)
                self.changed.set()
        finally:
            if self._inboxes.get(given["feed"]) is inbox:
                del self._inboxes[given["feed"]]
        while news.get("again"):
            await self._run_again(component.id, fragment)
            await asyncio.sleep(_REPEAT_SECONDS)

    async def _open(self) -> ClientConnection:
        socket = await self._connected("_gnnviz/feed")
        self._listening = asyncio.create_task(self._listen(socket))
        return socket

    async def _listen(self, socket: ClientConnection) -> None:
        async for message in socket:
            assert isinstance(message, bytes)
            news, frame = header_of(message)
            if inbox := self._inboxes.get(news["feed"]):
                inbox.put_nowait((news, frame))
