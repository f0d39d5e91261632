"""The conditions under which torch gives the same numbers for the same seed."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

import torch
from threadpoolctl import threadpool_limits


class _Float32:
    """The default type belongs to the whole process, so the last thread to leave puts it back."""

    def __init__(self) -> None:
        self._lock, self._inside, self._before = Lock(), 0, torch.float32

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._before = torch.get_default_dtype()
                torch.set_default_dtype(torch.float32)
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                torch.set_default_dtype(self._before)


_FLOAT32 = _Float32()


@contextmanager
def usual_modes() -> Iterator[None]:
    """torch as it is after its import, whatever the library's caller has set."""
    with ExitStack() as modes:
        modes.enter_context(_FLOAT32)
        if torch.is_inference_mode_enabled():
            modes.enter_context(torch.inference_mode(False))
        if torch.is_autocast_enabled("cpu"):
            modes.enter_context(torch.autocast("cpu", enabled=False))
        if torch.get_default_device().type != "cpu":
            modes.enter_context(torch.device("cpu"))
        modes.enter_context(torch.enable_grad())
        yield


def one_thread_for_good() -> None:
    """For a server. Idle threads of torch and BLAS spin, and take the cores from its pages."""
    torch.set_num_threads(1)
    threadpool_limits(1)


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums depend on how they are shared out, so equal seeds need equal thread counts.

    Denormal numbers count as zero meanwhile. Weights that only decay end up among them, and
    some processors then take three times as long.
    """
    before, flushing = torch.get_num_threads(), math.ulp(0) * 2 == 0
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    try:
        with usual_modes():
            yield
    finally:
        torch.set_num_threads(before)
        torch.set_flush_denormal(flushing)
