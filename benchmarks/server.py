"""A server of its own for a script, on 127.0.0.1, with an empty cache."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory, TemporaryFile

import psutil


@contextmanager
def serving() -> Iterator[tuple[psutil.Process, int, list[str]]]:
    """The process, its port and, afterwards, the tracebacks in its log.

    Runs are freed ten seconds after a tab closes, to show within minutes what a day does.
    """
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command, faults = [sys.executable, "-m", "gnnviz"], list[str]()
    with TemporaryDirectory() as cache_folder, TemporaryFile("w+") as log:
        environment = os.environ | {"GNNVIZ_CACHE": cache_folder}
        subprocess.run([*command, "fetch", "cora"], env=environment, check=True, stdout=log)
        options = ["--port", str(port), "--limit", "run_minutes=0.16"]
        server = psutil.Popen([*command, *options], env=environment, stdout=log, stderr=log)
        try:
            while server.poll() is None and not _listens(port):
                time.sleep(0.2)
            yield server, port, faults
        finally:
            for process in [*server.children(recursive=True), server]:
                process.kill()
            log.seek(0)
            faults += log.read().split("Traceback")[1:]


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
