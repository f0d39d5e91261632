"""A server of its own for a script or a test, on 127.0.0.1, with its own cache."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

COMMAND = (sys.executable, "-m", "gnnviz")
LOG = "server.log"


@contextmanager
def running(
    folder: Path,
    *arguments: str,
    command: Sequence[str] = COMMAND,
    patience: float = 60,
    port: int = 0,
) -> Iterator[tuple[psutil.Process, int]]:
    """The process and its port, once it answers. Its cache and its log are in the folder."""
    with socket.create_server(("127.0.0.1", port)) as spare:
        port = spare.getsockname()[1]
    with (folder / LOG).open("wb") as log:
        server = psutil.Popen(
            [*command, "--port", str(port), *arguments],
            cwd=folder,
            env=_environment(folder),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    try:
        deadline = time.monotonic() + patience
        while not _is_healthy(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start.\n{logged(folder)}")
            time.sleep(0.1)
        yield server, port
    finally:
        _stop(server)


@contextmanager
def serving(
    kept: Path | None = None, *fetched: str
) -> Iterator[tuple[psutil.Process, int, list[str]]]:
    """With Cora fetched: the process, its port and, afterwards, the tracebacks in its log.

    Runs are freed ten seconds after a tab closes, to show within minutes what a day does.
    """
    with TemporaryDirectory() as name:
        folder, faults = kept or Path(name), list[str]()
        fetch = [*COMMAND, "fetch", "cora", *fetched]
        subprocess.run(fetch, env=_environment(folder), check=True, capture_output=True)
        with running(folder, "--limit", "run_minutes=0.16") as (server, port):
            yield server, port, faults
            faults += logged(folder).split("Traceback")[1:]


def kill(server: psutil.Process) -> None:
    """With no warning, as a power cut would."""
    for member in [server, *server.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            member.kill()
    server.wait()


def own_bytes(process: psutil.Process) -> int:
    """Memory that workers share is split between them, where the system can tell."""
    with suppress(psutil.Error):
        used = process.memory_full_info()
        return int(getattr(used, "pss", used.rss))
    return 0


def logged(folder: Path) -> str:
    return (folder / LOG).read_text(encoding="utf-8", errors="replace")


def _environment(folder: Path) -> dict[str, str]:
    return os.environ | {"GNNVIZ_CACHE": str(folder / "cache")}


def _is_healthy(port: int) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        base = os.environ.get("STREAMLIT_SERVER_BASE_URL_PATH")
        connection.request("GET", f"/{base}/_stcore/health" if base else "/_stcore/health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


def _stop(server: psutil.Popen) -> None:
    """End it and its worker processes."""
    if server.poll() is not None:
        return
    family = [server, *server.children(recursive=True)]
    server.terminate()
    psutil.wait_procs([server], timeout=5)
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.kill()
