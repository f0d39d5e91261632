"""This process's memory: how much it holds, and giving it back, for which glibc must be asked."""

import ctypes
import gc
import math
import platform
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

_LIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8
_LEAST_REST, _MOST_REST = 5, 60  # seconds between collections
_COLLECTING_SHARE = 0.01  # of the time, since every page waits meanwhile


def use_few_arenas() -> None:
    """Every click runs on a new thread, and each arena that these spread over keeps its peak."""
    if _LIBC:
        _LIBC.mallopt(_M_ARENA_MAX, 2)


def resident_bytes() -> int:
    return int(psutil.Process().memory_info().rss)


def give_back() -> None:
    gc.collect()
    if _LIBC:
        _LIBC.malloc_trim(0)


class Collector:
    """Gives memory back. Streamlit's collection after every refresh is off, as it is too slow."""

    def __init__(self) -> None:
        self._collected, self._took, self._owed = time.monotonic(), 0.0, False

    def after_round(self, freed: bool) -> None:
        self._owed |= freed
        # A full server frees a run in almost every round, and its collections are the longest.
        rest = max(_LEAST_REST, self._took / _COLLECTING_SHARE) if self._owed else math.inf
        if (began := time.monotonic()) - self._collected > min(rest, _MOST_REST):
            give_back()
            self._collected, self._owed = time.monotonic(), False
            self._took = self._collected - began


@contextmanager
def loading() -> Iterator[None]:
    """For imports. No collection walks through what they make, meanwhile or later: that is slow,
    and would write to the memory that a fork's copies share."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def collect_rarely() -> None:
    """For a process of our own. At the usual rate, collecting takes a fifth of the imports."""
    gc.set_threshold(50_000, 20, 20)


def collect_briefly() -> None:
    """For the server once it has loaded. A rare collection stops every page for 0.1 s."""
    gc.set_threshold(5_000, 10, 1_000)
