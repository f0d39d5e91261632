"""What runs in a worker process, and in the fork server from which workers are copied."""

import os
import signal
import socket
import sys
import time
import traceback
from collections.abc import Iterable
from contextlib import suppress
from pkgutil import resolve_name
from threading import Thread
from typing import Any

import psutil

from gnnviz.errors import GnnvizError
from gnnviz.serving import memory
from gnnviz.serving.transport import Channel

_REPORT_SECONDS = 0.2

_channel: Channel | None = None
_reported = 0.0


def report(progress: float) -> None:
    """Tell the server how far the job is. Outside a worker it does nothing."""
    global _reported
    if _channel and time.monotonic() - _reported > _REPORT_SECONDS:
        _reported = time.monotonic()
        _channel.send(("progress", progress))


def main() -> None:
    """The arguments are the fork server's socket, or "-" for a worker, and what to preload."""
    memory.collect_rarely()
    # Importing it now fails: a job that needs the pages' code has been put in the wrong layer.
    sys.modules["streamlit"] = None  # type: ignore[assignment]
    if sys.argv[1] != "-":
        _preload(sys.argv[2:])
        _fork_on_request(socket.socket(fileno=int(sys.argv[1])))
        return
    reading, writing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)  # what a job prints must not pass for a message
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with, args=[psutil.Process(os.getppid())], daemon=True).start()
    _preload(sys.argv[2:])
    _serve(Channel(reading, writing, in_worker=True))


def _preload(names: Iterable[str]) -> None:
    """Each is a module to import, or a "module:function" to call."""
    with memory.loading():
        for name in names:
            with suppress(Exception):  # the job that needs it will say what is wrong
                if callable(found := resolve_name(name)):
                    found()


def _fork_on_request(server: socket.socket) -> None:
    """A request is a new worker's socket, or else a name to preload."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with suppress(OSError):
        while (request := socket.recv_fds(server, 1000, 1))[0]:
            name, sockets = request[0].decode(), request[1]
            if not sockets:
                _preload([name])
            elif os.fork():
                os.close(sockets[0])
            else:
                server.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                own = socket.socket(fileno=sockets[0])
                _serve(Channel(own.makefile("rb"), own.makefile("wb"), in_worker=True))
            server.send(b".")
    os.killpg(0, signal.SIGKILL)  # the server has gone, and this group is all its workers


def _end_with(parent: psutil.Process) -> None:
    while parent.is_running() and os.getppid() == parent.pid:
        time.sleep(1)
    os._exit(1)


def _serve(channel: Channel) -> None:
    """Never returns."""
    global _channel
    _channel = channel
    try:
        channel.send(("ready", os.getpid()))
        while True:
            _do_next(channel)
    except (EOFError, OSError):
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _do_next(channel: Channel) -> None:
    global _reported
    forgotten, most_bytes, (function, *arguments) = channel.receive()
    for number in forgotten:
        del channel.held[number]
    _reported = time.monotonic()
    try:
        pieces = channel.packed(("result", (function(*arguments), time.process_time())))
        if (size := sum(map(len, pieces))) > most_bytes:
            raise GnnvizError(
                f"The result takes {size >> 20:,} MB, past the limit of {most_bytes >> 20:,} MB. "
                "Choose a smaller model or less data."
            )
    except Exception as error:
        pieces = channel.packed(("failure", (_portable(error), time.process_time())))
    sys.stdout.flush()
    channel.write(pieces)


def _portable(error: Exception) -> Any:
    """An exception's traceback cannot travel, and some exceptions cannot be made again."""
    if isinstance(error, MemoryError) or "can't allocate memory" in str(error):
        return GnnvizError("This needs more memory than there is. Choose a smaller model or data.")
    if isinstance(error, GnnvizError):
        return GnnvizError(str(error))
    plain = error if type(error).__module__ == "builtins" else RuntimeError(repr(error))
    plain.add_note("In a worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
    return plain
