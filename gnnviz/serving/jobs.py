"""A piece of work for a worker: its size, who waits for it, and how it can be lost."""

from collections.abc import Hashable
from concurrent.futures import Future
from enum import IntEnum
from typing import Any, TypeVar

from gnnviz.errors import GnnvizError

T = TypeVar("T")


class Size(IntEnum):
    """Each has a lane of its own, so that it never waits for a longer kind."""

    PAGE = 0  # a page cannot be drawn without it
    TURN = 1  # a moment of training
    QUICK = 2  # about a second
    LONG = 3
    BULK = 4  # one of many in LONG's lane, which gives way to its visitor's other jobs


class Job(Future[T]):
    def __init__(self, key: Hashable, call: tuple[Any, ...], size: Size) -> None:
        super().__init__()
        self.key, self.call, self.size, self.lane = key, call, size, min(size, Size.LONG)
        self.askers: set[tuple[str, Hashable]] = set()  # each a visitor, and which part of them
        self.not_before = self.withdrawn = 0.0
        self.overdue = False  # whether it has outlasted its place
        self.progress = 0.0  # what it last gave to `worker.report`
        self.seconds = 0.0  # on the processor
        self.result_bytes = self.tries = 0

    @property
    def visitors(self) -> set[str]:
        return {visitor for visitor, _ in self.askers}


class Lost(GnnvizError):
    """A job's process died or was stopped. Unlike other failures, it may not happen again."""


class PastLimit(Lost):
    """It took too long or too much memory, and would again."""


def unwanted() -> Lost:
    return Lost("The work was stopped while the page was away. Reload the page.")


def died() -> Lost:
    return Lost(
        "A background job ended unexpectedly, perhaps for lack of memory. "
        "Reload the page to try again."
    )
