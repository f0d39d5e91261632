"""A student's voting page and the lecturer's, without a browser, on 127.0.0.1 only."""

import asyncio
import json
import re
import time
from http.client import HTTPConnection
from secrets import token_hex
from typing import Any, Self

from websockets.asyncio.client import connect

from gnnviz.classroom.api import LECTURER_COOKIE
from gnnviz.ui.state import COOKIE

PATIENCE_SECONDS = 240


class Refused(Exception):
    def __init__(self, status: int, problem: str) -> None:
        super().__init__(f"{status}: {problem}")
        self.status = status


class Client:
    def __init__(self, port: int, cookie: str, root: str = "") -> None:
        self.port, self.api, self._headers = port, f"{root}/class/api", {"Cookie": cookie}

    def fetch(self, name: str, sent: object = None) -> bytes:
        """It waits. Raises Refused."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        method, body = ("GET", None) if sent is None else ("POST", json.dumps(sent).encode())
        try:
            headers = self._headers | {"Content-Type": "application/json"}
            connection.request(method, f"{self.api}/{name}", body, headers)
            content = (response := connection.getresponse()).read()
        finally:
            connection.close()
        if response.status != 200:
            raise Refused(response.status, content.decode())
        return content

    async def ask(self, name: str, sent: object = None) -> Any:
        return json.loads(await asyncio.to_thread(self.fetch, name, sent))


class Lecturer(Client):
    def __init__(self, port: int, log: str, root: str = "") -> None:
        """`log` is what the server has printed."""
        self.secret = re.findall(r"/class/lecturer#(\w+)", log)[-1]
        super().__init__(port, f"{LECTURER_COOKIE}={self.secret}", root)
        self._key = ""

    async def steer(self, action: str, **details: object) -> Any:
        """As in `steer("go", lesson="network", step=4)` or `steer("open", round=1)`."""
        screen = await self.ask("steer", {"action": action, "key": self._key, **details})
        self._key = screen["step"]["key"] if screen["step"] else ""
        return screen


class Voter(Client):
    """Inside `async with`, it has joined and follows the lecturer, as the page does."""

    def __init__(self, port: int, name: str = "", cookie: str = "", root: str = "") -> None:
        """Give it a `Visitor`'s cookie to make the two one student."""
        self.name, self.cookie = name, cookie or token_hex()
        super().__init__(port, f"{COOKIE}={self.cookie}", root)
        self.state: Any = None
        self.responses: list[float] = []  # seconds from each vote until it is acknowledged
        self._changed = asyncio.Condition()

    async def __aenter__(self) -> Self:
        self.state = await self.ask("join", {"name": self.name})
        self._socket = await connect(
            f"ws://127.0.0.1:{self.port}{self.api}/changes",
            additional_headers=self._headers,
            ping_interval=None,
            proxy=None,
            open_timeout=PATIENCE_SECONDS,
        )
        self._following = asyncio.create_task(self._follow())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._following.cancel()
        await self._socket.close()

    async def until_open(self, round: int) -> None:
        def is_open() -> bool:
            poll = self.state.get("poll")
            return bool(poll and poll["open"] and poll["round"] == round)

        async with asyncio.timeout(PATIENCE_SECONDS), self._changed:
            await self._changed.wait_for(is_open)

    async def vote(self, answer: str | int) -> Any:
        """A text is sent as it is. A whole number picks among the choices, or is the estimate."""
        step, poll = self.state["step"], self.state["poll"]
        if isinstance(answer, int) and (choices := step["choices"]):
            answer = choices[answer % len(choices)][0]
        sent = {"key": step["key"], "round": poll["earlier"] + poll["round"], "answer": str(answer)}
        began = time.perf_counter()
        reply = await self.ask("vote", sent)
        self.responses.append(time.perf_counter() - began)
        return reply

    async def _follow(self) -> None:
        async for word in self._socket:
            if word == "changed":
                self.state = await self.ask("state")
                async with self._changed:
                    self._changed.notify_all()
