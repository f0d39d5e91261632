"""The server's side of a visitor's drawing. assets/editor/sync.js is the browser's."""

import json
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from cachetools import LRUCache

from gnnviz.datasets.drawing import drawing_of, lost_by_editing, summary, task_of, why_too_large
from gnnviz.datasets.drawing_state import LONGEST_NAME, Drawing, blank, checked
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.figures.scene import scene_of
from gnnviz.graphs.layout import layout
from gnnviz.session.graphs import Graphs

_KEPT_SOURCES = 4  # so that Undo can return to a data set that was only looked at
_EMPTY = "An empty drawing is not used: other pages keep the last graph."


class Line(NamedTuple):
    """Which of the visitor's graphs a drawing is of. See assets/editor/lines.js."""

    key: str = ""  # empty until a data set or a blank drawing is edited
    version: int = 0  # how many edits it has had
    writer: str = ""  # who made the last


@dataclass(frozen=True, eq=False)
class Revision:
    """What the editor shows while `task` is the chosen data."""

    task: Task
    drawing: str  # as JSON
    author: str  # the browser tab that sent it or, for a graph as it was opened, its hash
    number: int = 0
    summary: str = ""
    problem: str = ""  # why this revision was refused, or set apart
    tidied: np.ndarray | None = None
    line: Line = field(default_factory=Line)
    sources: dict[str, Task] = field(default_factory=dict)  # the one that it began as, if any

    @property
    def empty(self) -> bool:
        return self.summary == _EMPTY


class Editor:
    def __init__(self, graphs: Graphs) -> None:
        self._lock, self._graphs = Lock(), graphs
        self._shown: Revision | None = None
        self._latest: dict[str, Revision] = {}  # of each of the visitor's graphs, by its key
        self._sources: LRUCache[str, Task] = LRUCache(_KEPT_SOURCES)

    def open(self, task: Task, afresh: bool = False) -> Revision | None:
        """None for a task that is too large to edit, until `start_blank`. `afresh` is for a page
        that has no Undo yet, where an empty drawing would hide the graph for good."""
        with self._lock:
            self._latest = {k: v for k, v in self._latest.items() if self._graphs.with_key(k)}
            known = [*([] if afresh else [self._shown]), *self._latest.values()]
            found = next((shown for shown in known if shown and shown.task is task), None)
            self._shown = found or self._fresh(task)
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
            theirs = [known for known in (*self._latest.values(), before) if known.author == author]
            last = max(theirs, key=lambda known: known.number, default=None)
            if last and last.number >= revision:
                return last.task if last in self._latest.values() else None
            try:
                self._shown = self._accepted(shown, checked(drawing), *_line_of(message))
                if message.get("tidy") is True and drawing["nodes"]:
                    graph = self._shown.task.graph
                    places = np.array([(node["x"], node["y"]) for node in drawing["nodes"]], float)
                    self._shown = replace(self._shown, tidied=layout(graph, places))
            except GnnvizError as error:
                self._shown = replace(shown, problem=str(error))
            return None if self._shown.task is chosen else self._shown.task

    def _accepted(self, shown: Revision, drawing: Drawing, line: Line, name: str) -> Revision:
        shown = replace(shown, drawing=json.dumps(drawing), problem="", line=line)
        if not drawing["nodes"]:
            return replace(shown, summary=_EMPTY)
        latest, kept = self._latest.get(line.key), self._graphs.with_key(line.key)
        if latest and json.loads(latest.drawing) == drawing:  # so the task, and its runs, stay
            line = line._replace(version=latest.line.version)
            shown = replace(shown, task=latest.task, summary=latest.summary, sources=latest.sources)
            self._latest[line.key] = replace(shown, line=line)
            return self._latest[line.key]

        overtaken = None
        if latest and line.writer != latest.line.writer and line.version != latest.line.version:
            # The same key each time, since a browser repeats itself until it is answered.
            line, overtaken = line._replace(key=f"{line.writer}-{line.version}"), kept
            latest = self._latest.get(line.key)
        sources = self._sources_of(drawing)
        task, notes = task_of(drawing, sources.get(drawing["source"]))
        lossy = bool(latest and lost_by_editing(latest.task))
        kept = self._graphs.edit(line.key, task, kept.name if kept else name, lossy)
        self._latest[line.key] = shown = replace(
            shown,
            task=task,
            summary=" ".join([summary(task, drawing), *notes]),
            line=line._replace(version=1 + (latest.line.version if latest else 0)),
            sources=sources,
        )
        if overtaken:
            said = (
                f"“{overtaken.name}” was changed in another tab, so this tab's version is now "
                f"“{kept.name}”. Both are in the list of data."
            )
            return replace(shown, problem=said)
        return shown

    def _sources_of(self, drawing: Drawing) -> dict[str, Task]:
        known = dict(self._sources)
        for revision in self._latest.values():
            known.update(revision.sources)
        return {key: task for key, task in known.items() if key == drawing["source"]}

    def _fresh(self, task: Task) -> Revision | None:
        if why_too_large(task):
            return None
        drawing = drawing_of(task, scene_of(task).points)
        if drawing["source"]:
            self._sources[drawing["source"]] = task
        shown = _opened(task, drawing, summary(task, drawing) + lost_by_editing(task))
        if kept := self._graphs.holding(task):
            sources = self._sources_of(drawing)
            shown = replace(shown, author=kept.key, line=Line(kept.key), sources=sources)
            self._latest[kept.key] = shown
        return shown


def _opened(task: Task, drawing: Drawing, said: str) -> Revision:
    text = json.dumps(drawing)
    return Revision(task, text, blake2b(text.encode(), digest_size=12).hexdigest(), summary=said)


def _line_of(message: Any) -> tuple[Line, str]:
    """With the name for a new graph. An edit that names no graph makes one of its author's."""
    match message.get("line"):
        case {"key": str(key), "version": int(version), "writer": str(writer), "name": str(name)}:
            if key and max(len(key), len(writer)) <= LONGEST_NAME and 0 <= version < 2**53:
                return Line(key, version, writer), name
    return Line(message["author"], 0, message["author"]), ""
