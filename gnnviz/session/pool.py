"""The server's one pool of workers, and what they start with."""

from functools import cache
from threading import Lock

from gnnviz.serving.limits import limits
from gnnviz.serving.workers import Workers

_PRELOADED = ("gnnviz.session.pictures", "gnnviz.serving.remote_run:warm_up")
_once = Lock()


def pool() -> Workers:
    with _once:
        return _pool()


@cache
def _pool() -> Workers:
    return Workers(limits(), _PRELOADED)
