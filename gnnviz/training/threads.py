"""The conditions under which torch gives the same numbers for the same seed."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import torch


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
        yield
    finally:
        torch.set_num_threads(before)
        torch.set_flush_denormal(flushing)
