"""One visitor asks for too much, in each way that is known, while another trains a GCN on Cora.

    python -m benchmarks.hostile [ACT ...]

Everything goes to a server of its own on 127.0.0.1.
"""

import asyncio
import gzip
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from itertools import count
from typing import Any

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Common_pb2 import FileUploaderState, FileURLsRequest, UploadedFileInfo
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from urllib3 import encode_multipart_formdata

from benchmarks.server import own_bytes, serving
from benchmarks.visitor import Visitor

NONLINEAR = "max_iterations=500", "tolerance=0", "state=16", "hidden=128"
_WATCHED_SECONDS = 20
_XSRF = "_streamlit_xsrf"
_seeds = count(1)


class Hostile(Visitor):
    """It can upload too, as a browser does."""

    def __init__(self, port: int) -> None:
        super().__init__(port)
        self._session_id = ""
        self._places: asyncio.Queue[Any] = asyncio.Queue()

    async def upload(self, name: str, content: bytes) -> None:
        await self.open("graph", "view=load")
        field = await self.until(lambda: self._widget("file_uploader", "graph-file"))
        request = FileURLsRequest(request_id="1", file_names=[name], session_id=self._session_id)
        await self._socket.send(BackMsg(file_urls_request=request).SerializeToString())
        place = await self._places.get()
        await asyncio.to_thread(self._put, place.upload_url, name, content)
        file = UploadedFileInfo(
            name=name, size=len(content), file_id=place.file_id, file_urls=place
        )
        await self._set(
            field, file_uploader_state_value=FileUploaderState(uploaded_file_info=[file])
        )

    def said(self) -> str:
        """The refusal, or else what it read or drew."""
        texts = [text.body for text in self.shown("text")]
        found = (text for word in ("limit", "nodes") for text in texts if word in text)
        return " ".join(next(found, f"It draws {self.view().get('view')}.").split())

    def _put(self, path: str, name: str, content: bytes) -> None:
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request("GET", "/_stcore/health")
        (answer := connection.getresponse()).read()
        token = SimpleCookie(answer.headers["Set-Cookie"])[_XSRF].value
        body, kind = encode_multipart_formdata({"file": (name, content)})
        headers = {"Content-Type": kind, "Cookie": f"{_XSRF}={token}", "X-Xsrftoken": token}
        connection.request("PUT", path, body, headers)
        if (status := connection.getresponse().status) >= 300:
            self.errors.append(f"The upload got status {status}.")
        connection.close()

    def _take(self, message: ForwardMsg, path: tuple[int, ...]) -> None:
        self._session_id = message.new_session.initialize.session_id or self._session_id
        for place in message.file_urls_response.file_urls:
            self._places.put_nowait(place)
        super()._take(message, path)


def edge_list(edges: int) -> bytes:
    pairs = np.random.default_rng(0).integers(200_000, size=(edges, 2)).tolist()
    return "".join(["source,target\n", *(f"{a},{b}\n" for a, b in pairs)]).encode()


def gzip_bomb() -> bytes:
    return gzip.compress(b"0,1\n" * 2**18) * 511


def link(page: str, query: str) -> Callable[[Hostile], Awaitable[None]]:
    """It waits for the page no longer than a person would, and stays a while."""

    async def act(visitor: Hostile) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_WATCHED_SECONDS):
                await visitor.open(page, query)
                await visitor.settle()

    return act


async def quick_changes(visitor: Hostile) -> None:
    """Each is small enough to pass the estimate."""
    for layers in range(36, 45):
        query = f"data=pubmed&model=gcn&model.hidden=256&model.layers={layers}"
        with suppress(TimeoutError):
            await asyncio.wait_for(visitor.open("inspect", query), 0.7)
    await link("inspect", query)(visitor)


FILES = {
    "large": cache(lambda: edge_list(2_000_000)),
    "too-large": cache(lambda: edge_list(5_000_001)),
    "bomb": cache(gzip_bomb),
}


def uploading(name: str) -> Callable[[Hostile], Awaitable[None]]:
    return lambda visitor: visitor.upload(name, FILES[name]())


ACTS: dict[str, Callable[[Hostile], Awaitable[None]]] = {
    "nothing": lambda visitor: asyncio.sleep(10),
    "deep": link("inspect", "data=pubmed&model=gcn&model.layers=64&model.hidden=256"),
    "changes": quick_changes,
    "one-batch": link("inspect", "data=sst&model=treelstm-nary&batch=0"),
    "slow": link("inspect", "&model.".join(["data=cora&model=gnn-nonlinear", *NONLINEAR])),
    **{name: uploading(name) for name in FILES},
}


def _workers_seconds(server: psutil.Process) -> dict[int, float]:
    used = {}
    for worker in server.children(recursive=True):
        with suppress(psutil.Error):
            used[worker.pid] = sum(worker.cpu_times()[:2])
    return used


async def _measured(name: str, server: psutil.Process, port: int) -> str:
    own, everyone = [0], [0]

    def sample() -> None:
        own.append(own_bytes(server))
        everyone.append(own[-1] + sum(map(own_bytes, server.children(recursive=True))))

    async def watch() -> None:
        while True:
            await asyncio.to_thread(sample)
            await asyncio.sleep(0.3)

    async def click(visitor: Visitor) -> None:
        while True:
            await visitor.open("graph", "data=karate")
            await asyncio.sleep(0.3)

    async with Visitor(port) as training, Visitor(port) as clicking:
        await training.open("train", f"data=cora&model=gcn&epochs=10000&seed={next(_seeds)}")
        await training.press("play")
        began, tasks = time.monotonic(), [*map(asyncio.create_task, (watch(), click(clicking)))]
        async with (hostile := Hostile(port)):
            await ACTS[name](hostile)
            seconds, said = time.monotonic() - began, hostile.said()
        for task in tasks:
            task.cancel()
        await training.press("play")
        epochs = int(training.link["pause"])
    await asyncio.sleep(2)
    before = _workers_seconds(server)
    await asyncio.sleep(1)
    busy = sum(used - before.get(pid, 0) for pid, used in _workers_seconds(server).items())
    errors = hostile.errors + training.errors + clicking.errors
    return (
        f"| {name} | {seconds:.0f} s | {max(own) >> 20:,} MB | {max(everyone) >> 20:,} MB | "
        f"{epochs / seconds:.0f} | {max(clicking.responses, default=0):.2f} s | {busy:.2f} s | "
        f"{said} {' '.join(errors)}|"
    )


def main() -> None:
    names = sys.argv[1:] or list(ACTS)
    for name in FILES.keys() & names:
        FILES[name]()  # ahead of the clock
    print(
        "| Act | Took | Server | In all | Other's epochs a second | Other's slowest page | "
        "Work in the third second after closing | Told |"
    )
    with serving() as (server, port, faults):
        for name in names:
            print(asyncio.run(_measured(name, server, port)), flush=True)
    print(*faults, sep="\n")


if __name__ == "__main__":
    main()
