"""A visitor without a browser: Streamlit's own messages over a socket, on 127.0.0.1 only."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from secrets import token_hex
from typing import Any
from urllib.parse import parse_qsl

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.feeds import Feeds
from gnnviz.ui.state import COOKIE

PATIENCE_SECONDS = 240


class Visitor:
    """It follows the page's feeds, as a browser does."""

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
        self.feeds = Feeds(self._connected, self._run_again)
        self._complete, self._refreshing = asyncio.Event(), False
        self._cached: dict[str, ForwardMsg] = {}

    async def __aenter__(self) -> "Visitor":
        self._socket = await self._connected("_stcore/stream", subprotocols=["streamlit"])
        self._listening = asyncio.create_task(self._listen())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.feeds.close()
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
            while not (self._complete.is_set() and not self._refreshing and (found := look())):
                self.feeds.changed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(0.5):
                        await self.feeds.changed.wait()
        return found

    async def settle(self) -> None:
        """Waits until the page has nothing more to wait for."""
        await self.until(lambda: not any(map(self.feeds.is_live, self.shown("bidi_component"))))

    @property
    def link(self) -> dict[str, str]:
        return dict(parse_qsl(self._query))

    def shown(self, kind: str) -> list[Any]:
        return [getattr(e, kind) for e in self.elements.values() if _kind(e) == kind]

    def view(self) -> dict[str, Any]:
        """The picture's data, with its arrays of floats."""
        if not (data := self.picture()):
            return {}
        end = 4 + int.from_bytes(data[:4], "little")

        def restored(entry: dict[str, Any]) -> Any:
            if entry.get("$array") != "float32":
                return entry
            return np.frombuffer(data[end + entry["from"] : end + entry["to"]], np.float32)

        return json.loads(data[4:end], object_hook=restored)

    def picture(self) -> bytes:
        """The last that the page has sent or pushed."""
        components = [each for each in self.shown("bidi_component") if each.bytes]
        return self.feeds.latest(components[-1].bytes) if components else b""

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
        self._clicked, self._answering = message.rerun_script.fragment_id, ""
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
        if (kind := message.WhichOneof("type")) in ("new_session", "script_finished"):
            early = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
            self._refreshing = kind == "new_session" or early
            self.feeds.changed.set()
        match kind:
            case "new_session" if not message.metadata.run.fragment_ids:
                self._complete.clear()
                self.elements, self.containers, self._clicked = {}, {}, ""
                self.whole_runs += 1
            case "new_session":
                run = message.metadata.run.fragment_ids
                self._answering = self._clicked if self._clicked in run else self._answering
                kept = (path for path in self.elements if self._fragments[path] not in run)
                self.elements = {path: self.elements[path] for path in kept}
            case "script_finished" if self._clicked and self._answering == self._clicked:
                if message.script_finished == ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY:
                    self._clicked = ""
                    self._complete.set()
            case "delta" if message.delta.HasField("add_block"):
                self.containers[path] = message.delta.add_block.id.split("-", 2)[-1]
            case "delta" if message.delta.HasField("new_element"):
                element = self.elements[path] = message.delta.new_element
                self._fragments[path] = message.delta.fragment_id
                if element.bidi_component.component_name == "gnnviz_feed":
                    self.feeds.follow(element.bidi_component, message.delta.fragment_id)
                if element.HasField("exception"):
                    self.errors.append(f"{element.exception.type}: {element.exception.message}")
            case "navigation":
                self._page = message.navigation.page_script_hash
                paths = {p.page_script_hash: p.url_pathname for p in message.navigation.app_pages}
                self.path = paths[self._page]
            case "page_info_changed":
                self._query = message.page_info_changed.query_string
            case "script_finished" if message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                self._complete.set()

    async def _run_again(self, widget: str, fragment: str) -> None:
        if any(each.id == widget for each in self.shown("bidi_component")):
            message = self._message(fragment_id=fragment)
            state = json.dumps({"again": time.time()})
            message.rerun_script.widget_states.widgets.add(id=widget, json_value=state)
            await self._socket.send(message.SerializeToString())

    async def _connected(self, path: str, **options: Any) -> ClientConnection:
        return await connect(
            f"ws://127.0.0.1:{self.port}/{path}",
            additional_headers={"Cookie": f"{COOKIE}={self.cookie}"},
            max_size=None,
            ping_interval=None,
            proxy=None,
            open_timeout=PATIENCE_SECONDS,
            **options,
        )


def _kind(element: Any) -> str:
    return element.WhichOneof("type")
