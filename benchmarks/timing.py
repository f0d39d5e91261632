"""Time our code beside a peer's: one thread, in CPU seconds, so that other load matters little."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from threadpoolctl import threadpool_limits

T = TypeVar("T")


def measure(work: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The least CPU seconds that `work` takes, and its result. Import libraries beforehand."""
    if "torch" in sys.modules:
        sys.modules["torch"].set_num_threads(1)
    seconds = []
    with threadpool_limits(1):
        for _ in range(repeats):
            started = time.process_time()
            result = work()
            seconds.append(time.process_time() - started)
    return min(seconds), result


def cost(work: Callable[[], T]) -> tuple[float, float, T]:
    """CPU seconds, the megabytes that `work` adds to a fresh process (Linux), and its result."""
    before = _megabytes("VmRSS")
    seconds, result = measure(work)
    return seconds, _megabytes("VmHWM") - before, result


def _megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) / 1024


def header() -> None:
    _print("work", "ours", "peer", "ratio", "target", "")


def row(work: str, ours: float, peer: float, target: float) -> bool:
    """Print two times in seconds, and return whether ours is `target` times as fast."""
    met = peer / ours >= target
    verdict = "met" if met else "NOT MET"
    _print(
        work,
        _duration(ours),
        _duration(peer),
        f"{peer / ours:.{1 + (peer < ours)}f}x",
        f"{target:.3g}x",
        verdict,
    )
    return met


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.2f} ms"


def _print(work: str, ours: str, peer: str, ratio: str, target: str, verdict: str) -> None:
    print(f"{work:<52}{ours:>11}{peer:>11}{ratio:>9}{target:>8}  {verdict}".rstrip(), flush=True)
