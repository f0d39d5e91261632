"""The server's side of a visitor's drawing. assets/editor/sync.js is the browser's."""

import json
from dataclasses import dataclass, replace
from hashlib import blake2b
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache

from gnnviz.datasets.drawing import drawing_of, lost_by_editing, summary, task_of, why_too_large
from gnnviz.datasets.drawing_state import LONGEST_NAME, Drawing, blank, checked
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.figures.scene import scene_of
from gnnviz.graphs.layout import layout

_KEPT_SOURCES = 4  # so that Undo can return to a drawing that another graph has replaced
_EMPTY = "An empty drawing is not used: other pages keep the last graph."


@dataclass(frozen=True, eq=False)
class Revision:
    """What the editor shows while `task` is the chosen data."""

    task: Task
    drawing: str  # as JSON
    author: str  # the browser tab that sent it or, for a graph as it was opened, its hash
    number: int = 0
    summary: str = ""
    problem: str = ""  # why this revision was refused
    tidied: np.ndarray | None = None


class Editor:
    def __init__(self) -> None:
        self._lock = Lock()
        self._shown: Revision | None = None
        self._drawn: Revision | None = None  # the last that became a task
        self._sources: LRUCache[str, Task] = LRUCache(_KEPT_SOURCES)
        self._source_in_use: dict[str, Task] = {}

    def open(self, task: Task) -> Revision | None:
        """None for a task that is too large to edit, until `start_blank`."""
        with self._lock:
            known = [shown for shown in (self._shown, self._drawn) if shown and shown.task is task]
            self._shown = known[0] if known else self._fresh(task)
            return self._shown

    def start_blank(self, task: Task) -> None:
        with self._lock:
            self._shown = _opened(task, blank(), _EMPTY)

    def receive(self, message: Any, chosen: Task) -> Task | None:
        """Take a browser's whole drawing. Gives the task to adopt, if it makes one."""
        before = self.open(chosen) or _opened(chosen, blank(), _EMPTY)
        with self._lock:
            match message:
                case {"author": str(author), "revision": int(revision), "drawing": drawing} if (
                    len(author) <= LONGEST_NAME and 0 < revision < 2**53
                ):
                    shown = replace(before, author=author, number=revision, tidied=None)
                case _:
                    self._shown = replace(before, problem="The edit lacks an author or a revision.")
                    return None
            # Reruns can overtake each other, and a browser repeats what it has no answer to.
            for known in (self._shown, self._drawn):
                if known and known.author == author and known.number >= revision:
                    return known.task if known is self._drawn else None
            try:
                self._shown = self._accepted(shown, checked(drawing), message.get("tidy") is True)
            except GnnvizError as error:
                self._shown = replace(shown, problem=str(error))
            return None if self._shown.task is chosen else self._shown.task

    def _accepted(self, shown: Revision, drawing: Drawing, tidy: bool) -> Revision:
        shown = replace(shown, drawing=json.dumps(drawing), problem="", summary=_EMPTY)
        if not drawing["nodes"]:
            return shown
        key = drawing["source"]
        source = self._sources.get(key, self._source_in_use.get(key))
        task, notes = task_of(drawing, source)
        self._source_in_use = {} if source is None else {key: source}
        self._drawn = replace(
            shown,
            task=task,
            summary=" ".join([summary(task, drawing), *notes]),
            tidied=layout(task.graph, task.graph.positions) if tidy else None,
        )
        return self._drawn

    def _fresh(self, task: Task) -> Revision | None:
        if why_too_large(task):
            return None
        drawing = drawing_of(task, scene_of(task).points)
        if drawing["source"]:
            self._sources[drawing["source"]] = task
        return _opened(task, drawing, summary(task, drawing) + lost_by_editing(task))


def _opened(task: Task, drawing: Drawing, said: str) -> Revision:
    text = json.dumps(drawing)
    return Revision(task, text, blake2b(text.encode(), digest_size=12).hexdigest(), summary=said)
