"""Live pages refresh less often when there are many, so that clicks are still answered at once."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from cachetools import TTLCache

_SHARE = 0.2  # of a core, for all refreshes together
_OVERHEAD_SECONDS = 0.008  # Streamlit's own, for each refresh
_SLOWEST_SECONDS = 3
_BUSY_SECONDS = 0.1

_lock = Lock()
_costs: TTLCache[tuple[str, str], float] = TTLCache(10_000, ttl=_SLOWEST_SECONDS + 1)


@contextmanager
def refreshing(visitor: str, part: str) -> Iterator[None]:
    began = time.thread_time()
    try:
        yield
    finally:
        with _lock:
            _costs[visitor, part] = _OVERHEAD_SECONDS + time.thread_time() - began


def interval(wanted: float, visitor: str) -> float:
    """A visitor who is alone gets what they want."""
    with _lock:
        others = sum(cost for (other, _), cost in _costs.items() if other != visitor)
    return max(wanted, min(_SLOWEST_SECONDS, others / _SHARE))


def is_busy(visitor: str) -> bool:
    """Whether others' refreshes leave no room for an analysis in this one's."""
    return interval(0, visitor) > _BUSY_SECONDS
