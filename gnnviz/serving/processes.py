"""Worker processes as the server sees them: how one is started, called, measured and ended."""

import os
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import Any
from weakref import WeakValueDictionary

import psutil

from gnnviz.serving.transport import Channel

# Elsewhere there is no fork, or the system's libraries do not survive one.
FORKS = sys.platform == "linux"
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_LEAST_BYTES = 30 * 2**20  # the shared memory that a copy writes to, which no quick measure shows


class Process:
    """One thread calls it, while another may measure or kill it."""

    def __init__(self, channel: Channel, child: subprocess.Popen[bytes] | None = None) -> None:
        self._channel, self._child = channel, child
        self._process = psutil.Process(channel.receive()[1])
        self._held: WeakValueDictionary[int, Any] = WeakValueDictionary()
        self._numbers: set[int] = set()
        self._first_bytes = self._resident_bytes()
        self._idle_since = sum(self._process.cpu_times()[:2])  # in seconds on the processor
        self.last_seconds, self.last_bytes = 0.0, 0  # of the last job, and of its result
        self.yielding = False

    def call(self, call: tuple[Any, ...], most_bytes: int, told: Callable[[float], None]) -> Any:
        """The result or the exception, each after its kind. If this raises, end the process."""
        channel = self._channel
        # Alive until the answer has come, which may name them. Another thread may drop one at any
        # moment, so a key and its value are taken together.
        channel.held.update(self._held.items())
        channel.send((self._numbers - channel.held.keys(), most_bytes, call))
        while (message := channel.receive())[0] in ("fetch", "progress"):
            kind, content = message
            channel.send(content[0][content[1]]) if kind == "fetch" else told(content)
        kind, (value, clock) = message
        self.last_seconds, self._idle_since = max(0, clock - self._idle_since), clock
        self.last_bytes = channel.received_bytes
        self._numbers = set(channel.held)
        self._held.update({n: v for n, v in channel.held.items() if n not in self._held})
        channel.held.clear()
        return kind, value

    def busy_seconds(self) -> float:
        """On the processor, since its last job ended."""
        with suppress(psutil.Error):
            return float(sum(self._process.cpu_times()[:2]) - self._idle_since)
        return 0

    def used_bytes(self) -> int:
        """Beyond what it began with."""
        return _LEAST_BYTES + max(0, self._resident_bytes() - self._first_bytes)

    def give_way(self) -> None:
        """For good, since only an administrator can raise a priority again."""
        if not self.yielding:
            self.yielding = True
            with suppress(psutil.Error):
                self._process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 17))

    def stand_back(self, steps: int) -> None:
        """Behind the server, which answers everyone, but ahead of those that have given way."""
        if psutil.POSIX:
            with suppress(psutil.Error):
                self._process.nice(self._process.nice() + steps)

    def kill(self) -> None:
        with suppress(psutil.Error):
            self._process.kill()

    def end(self) -> None:
        self.kill()
        self._channel.close()
        if self._child:
            self._child.wait()

    def _resident_bytes(self) -> int:
        with suppress(psutil.Error):
            used = self._process.memory_info()
            return int(used.rss - getattr(used, "shared", 0))
        return 0


class Starter:
    """Starts workers: as copies of a fork server that has loaded everything, where that can be.

    multiprocessing's own fork server would run the page's script again, as the main module.
    """

    def __init__(self, preloaded: Sequence[str] = ()) -> None:
        self.preloaded = list(preloaded)
        self._lock = Lock()
        self._server: subprocess.Popen[bytes] | None = None

    def start(self) -> Process:
        if not FORKS:
            child = self._python("-", stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            assert child.stdin and child.stdout
            return Process(Channel(child.stdout, child.stdin, in_worker=False), child)
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                self._ask("fork", theirs.fileno())
            return Process(Channel(ours.makefile("rb"), ours.makefile("wb"), in_worker=False))

    def preload(self, name: str) -> None:
        """Workers that start after this has returned have it already."""
        if FORKS:
            with suppress(OSError, EOFError):
                self._ask(name)

    def _ask(self, request: str, *sockets: int) -> None:
        with self._lock:
            if self._server is None or self._server.poll() is not None:
                self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
                with theirs:
                    number = theirs.fileno()
                    self._server = self._python(
                        str(number), stdin=subprocess.DEVNULL, pass_fds=[number], process_group=0
                    )
            socket.send_fds(self._socket, [request.encode()], sockets)
            if not self._socket.recv(1):
                self._server.wait()
                raise EOFError

    def _python(self, role: str, **options: Any) -> subprocess.Popen[bytes]:
        path = os.pathsep.join([*map(os.path.abspath, sys.path), str(Path(__file__).parents[2])])
        start = "from gnnviz.serving.worker import main; main()"
        return subprocess.Popen(
            [sys.executable, "-P", "-c", start, role, *self.preloaded],
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": path},
            **options,
        )
