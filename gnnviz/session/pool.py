"""The server's one pool of workers, and what they start with."""

from functools import cache
from threading import Lock

from gnnviz.serving.limits import limits
from gnnviz.serving.workers import Workers

_FIGURES = ("training", "inspect", "diagram", "embeddings", "filters", "fixed_point", "compare")
_PRELOADED = (
    "gnnviz.serving.remote_run:warm_up",
    "gnnviz.session.pictures",
    *(f"gnnviz.figures.{name}" for name in _FIGURES),
)
_once = Lock()


def pool() -> Workers:
    with _once:
        return _pool()


@cache
def _pool() -> Workers:
    return Workers(limits(), _PRELOADED)
