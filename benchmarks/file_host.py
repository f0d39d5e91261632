"""A plain file host on 127.0.0.1, which compresses nothing and counts what it sends."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any


class Host(ThreadingHTTPServer):
    request_queue_size = 64  # a page asks for its modules all at once

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=str(folder)))
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.sent: list[tuple[str, int]] = []  # paths, with their bytes
        self.missing: list[str] = []

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A browser that leaves a page drops its connections."""


class _Handler(SimpleHTTPRequestHandler):
    server: Host

    def send_header(self, keyword: str, value: str) -> None:
        if keyword == "Content-Length":
            self.server.sent.append((self.path, int(value)))
            super().send_header("Cache-Control", "no-store")  # so every visit is a first one
        super().send_header(keyword, value)

    def log_error(self, format: str, *args: Any) -> None:
        self.server.missing.append(self.path)

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def hosting(folder: Path) -> Iterator[Host]:
    with Host(folder) as host:
        Thread(target=host.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()
