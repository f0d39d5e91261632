"""A visitor's own graph and runs. They belong to the browser, and so outlive a reload."""

import time
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from gnnviz.datasets.files.imported import Imported
from gnnviz.datasets.sources import Source
from gnnviz.datasets.task import Task
from gnnviz.ui.state.desk import Desk
from gnnviz.ui.state.visitor import identity


@dataclass
class Workspace:
    own: Task | None = None  # drawn or loaded
    source: Source | None = None  # the file last offered
    loaded: Imported | None = None  # what it gave
    saved_run: Any = None  # a run file, read or as bytes, until `runs.open_saved` has shown it
    refusal: str = ""  # why the file could not be read
    earlier: Task | None = None  # the own graph that a link or a run file replaced
    runs: dict[Any, Any] = field(default_factory=dict)  # kept by `runs.run_of`, oldest first
    pins: list[Any] = field(default_factory=list)  # keys of `runs`
    sweep: Any = None  # kept by the comparing page
    answers: dict[tuple[str, int], Any] = field(default_factory=dict)  # by lesson and step
    report: dict[str, Any] | None = None  # of the debugger, opened from a file, as it is drawn
    studio: Any = None  # kept by the spectral page
    focus: Any = None  # kept by `focus.focus_on`
    reader: Any = None  # kept by `reader.reader_of`
    desk: Desk = field(default_factory=Desk)
    tabs: set[str] = field(default_factory=set)  # Streamlit's sessions; kept by `presence`
    seen: float = field(default_factory=time.monotonic)
    interrupted: list[Any] = field(default_factory=list)  # training that a closed tab stopped

    def take(self, task: Task, received: bool) -> None:
        self.earlier, self.own = self.own if received else None, task


FIRST = Workspace()  # what a new visitor starts with; `gnnviz --data` and `--open` fill it
ALL: dict[str, Workspace] = {}

_lock = Lock()


def current() -> Workspace:
    visitor = identity()
    with _lock:
        if visitor not in ALL:
            ALL[visitor] = Workspace(FIRST.own, FIRST.source, FIRST.loaded, FIRST.saved_run)
        return ALL[visitor]
