"""A visitor without a browser: Streamlit's own messages over a socket, on 127.0.0.1 only."""

import asyncio
import json
import time
from collections.abc import Callable
from secrets import token_hex
from typing import Any
from urllib.parse import parse_qsl

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from gnnviz.ui.state import COOKIE

PATIENCE_SECONDS = 240


class Visitor:
    """It refreshes live pages on the server's timers, as a browser does."""

    def __init__(self, port: int) -> None:
        self.port, self.cookie = port, token_hex()
        self.responses: list[float] = []  # seconds from each click until its page is complete
        self.errors: list[str] = []
        self.path = ""  # of the page that is open
        self.elements: dict[tuple[int, ...], Any] = {}
        self.containers: dict[tuple[int, ...], str] = {}  # their keys
        self.whole_runs = 0  # of a page, and not just of a fragment
        self._fragments: dict[tuple[int, ...], str] = {}  # that each element is in
        self._query = self._page = self._clicked = self._answering = ""
        self._timers: dict[str, asyncio.Task[None]] = {}
        self._complete, self._refreshing = asyncio.Event(), False
        self._cached: dict[str, ForwardMsg] = {}

    async def __aenter__(self) -> "Visitor":
        self._socket = await connect(
            f"ws://127.0.0.1:{self.port}/_stcore/stream",
            subprotocols=["streamlit"],  # type: ignore[list-item]
            additional_headers={"Cookie": f"{COOKIE}={self.cookie}"},
            max_size=None,
            ping_interval=None,
            proxy=None,
            open_timeout=PATIENCE_SECONDS,
        )
        self._listening = asyncio.create_task(self._listen())
        return self

    async def __aexit__(self, *_: object) -> None:
        self._stop_timers()
        if self._listening.done():
            self.errors.append(f"The connection ended: {self._listening.exception()!r}")
        self._listening.cancel()
        await self._socket.close()

    async def open(self, page: str, query: str = "") -> None:
        self._query, self._page = query, ""
        await self._act(self._message(page_name=page))

    async def press(self, key: str) -> None:
        await self._set(await self.until(lambda: self._widget("button", key)), trigger_value=True)

    async def pick(self, kind: str, key: str, **value: Any) -> None:
        await self._set(await self.until(lambda: self._widget(kind, key)), **value)

    async def until(self, look: Callable[[], Any]) -> Any:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not (self._complete.is_set() and (found := look())):
                await asyncio.sleep(0.05)
        return found

    async def settle(self) -> None:
        """Waits until the page has nothing more to wait for."""
        await self.until(lambda: not self._timers and not self._refreshing)

    @property
    def link(self) -> dict[str, str]:
        return dict(parse_qsl(self._query))

    def shown(self, kind: str) -> list[Any]:
        return [getattr(e, kind) for e in self.elements.values() if _kind(e) == kind]

    def view(self) -> dict[str, Any]:
        """The picture's data, with its arrays of floats."""
        if not (components := [each for each in self.shown("bidi_component") if each.bytes]):
            return {}
        data = components[-1].bytes
        end = 4 + int.from_bytes(data[:4], "little")

        def restored(entry: dict[str, Any]) -> Any:
            if entry.get("$array") != "float32":
                return entry
            return np.frombuffer(data[end + entry["from"] : end + entry["to"]], np.float32)

        return json.loads(data[4:end], object_hook=restored)

    def _widget(self, kind: str, key: str) -> Any:
        usable = (widget for widget in self.shown(kind) if not widget.disabled)
        return next((each for each in usable if f"-{key}" in each.id or key == each.label), None)

    async def _set(self, widget: Any, **value: Any) -> None:
        """A widget in a fragment runs only that fragment."""
        ids = {getattr(getattr(e, _kind(e)), "id", ""): p for p, e in self.elements.items()}
        path = ids[widget.id]
        message = self._message(fragment_id=self._fragments.get(path, ""))
        message.rerun_script.widget_states.widgets.add(id=widget.id, **value)
        await self._act(message)

    async def _act(self, message: BackMsg) -> None:
        if not (clicked := message.rerun_script.fragment_id):
            self._stop_timers()
        self._clicked, self._answering = clicked, ""
        self._complete.clear()
        began = time.perf_counter()
        await self._socket.send(message.SerializeToString())
        await asyncio.wait_for(self._complete.wait(), PATIENCE_SECONDS)
        self.responses.append(time.perf_counter() - began)

    def _message(self, **more: Any) -> BackMsg:
        state = {"query_string": self._query, "page_script_hash": self._page, **more}
        cached = list(self._cached)[-50:]
        return BackMsg(rerun_script=ClientState(**state, cached_message_hashes=cached))

    async def _listen(self) -> None:
        async for data in self._socket:
            message = ForwardMsg.FromString(data)
            path = tuple(message.metadata.delta_path)
            if message.metadata.cacheable and not message.ref_hash:
                self._cached[message.hash] = message
            self._take(self._cached.get(message.ref_hash, message), path)

    def _take(self, message: ForwardMsg, path: tuple[int, ...]) -> None:
        # A late refresh takes its picture out of the finished page, and sends it afresh.
        if (kind := message.WhichOneof("type")) in ("new_session", "script_finished"):
            self._refreshing = kind == "new_session"
        match kind:
            case "new_session" if not message.metadata.run.fragment_ids:
                self._stop_timers()
                self._complete.clear()
                self.elements, self.containers, self._clicked = {}, {}, ""
                self.whole_runs += 1
            case "new_session" if self._clicked in message.metadata.run.fragment_ids:
                self._answering = clicked = self._clicked
                kept = (p for p in self.elements if self._fragments[p] != clicked)
                self.elements = {p: self.elements[p] for p in kept}
            case "script_finished" if self._clicked and self._answering == self._clicked:
                if message.script_finished == ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY:
                    self._clicked = ""
                    self._complete.set()
            case "delta" if message.delta.HasField("add_block"):
                self.containers[path] = message.delta.add_block.id.split("-", 2)[-1]
            case "delta" if message.delta.HasField("new_element"):
                element = self.elements[path] = message.delta.new_element
                self._fragments[path] = message.delta.fragment_id
                if element.HasField("exception"):
                    self.errors.append(f"{element.exception.type}: {element.exception.message}")
            case "navigation":
                self._page = message.navigation.page_script_hash
                paths = {p.page_script_hash: p.url_pathname for p in message.navigation.app_pages}
                self.path = paths[self._page]
            case "page_info_changed":
                self._query = message.page_info_changed.query_string
            case "auto_rerun" if message.auto_rerun.fragment_id not in self._timers:
                timer = message.auto_rerun
                self._timers[timer.fragment_id] = asyncio.create_task(self._refresh(timer))
            case "stop_auto_rerun":
                for fragment in self._timers.keys() & message.stop_auto_rerun.fragment_ids:
                    self._timers.pop(fragment).cancel()
            case "script_finished" if message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                self._complete.set()

    async def _refresh(self, timer: Any) -> None:
        while True:
            await asyncio.sleep(timer.interval)
            message = self._message(fragment_id=timer.fragment_id, is_auto_rerun=True)
            await self._socket.send(message.SerializeToString())

    def _stop_timers(self) -> None:
        while self._timers:
            self._timers.popitem()[1].cancel()


def _kind(element: Any) -> str:
    return element.WhichOneof("type")
