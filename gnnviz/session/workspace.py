"""A visitor's own graphs and runs. They belong to the browser, and so outlive a reload."""

import time
from dataclasses import dataclass, field
from threading import RLock
from typing import TYPE_CHECKING

from gnnviz.datasets.task import Task
from gnnviz.figures.focus import Focus
from gnnviz.figures.payload import Payload
from gnnviz.lessons.answers import Answers
from gnnviz.loading.imported import Imported
from gnnviz.loading.sources import Source
from gnnviz.session.editor import Editor
from gnnviz.session.graphs import Graphs, Kept
from gnnviz.session.runs import Runs

if TYPE_CHECKING:  # these are slow to import, and the first pages do not wait for them
    from gnnviz.figures.signals import Filtering
    from gnnviz.figures.trees import Search, Sentence
    from gnnviz.session.sweep import Sweep
    from gnnviz.training.recording import Recording
    from gnnviz.training.run_file import SavedRun


@dataclass
class Workspace:
    """All of a browser's tabs share it. Hold `lock` to change a field by what it holds."""

    source: Source | None = None  # the file last offered
    loaded: Imported | None = None  # what it gave
    saved_run: "SavedRun | Recording | bytes | None" = None  # a run file, until it is shown
    refusal: str = ""  # why the file could not be read
    asking: bool = False  # whether `loaded` waits for an answer to its doubts
    accepted: frozenset[str] = frozenset()  # the doubts about this file that were answered with yes
    read_as: Kept | None = None  # the graph that it became
    runs: Runs = field(default_factory=Runs)
    recordings: "dict[str, Recording]" = field(default_factory=dict)  # by their models' names
    sweep: "Sweep | None" = None
    answers: Answers = field(default_factory=Answers)
    report: Payload | None = None  # of the debugger, opened from a file
    filtering: "Filtering | None" = None
    focus: Focus | None = None
    sentence: "Sentence | None" = None
    search: "Search | None" = None
    tabs: set[str] = field(default_factory=set)  # those that are open
    seen: float = field(default_factory=time.monotonic)
    lock: RLock = field(default_factory=RLock)

    def __post_init__(self) -> None:
        runs = self.runs  # and not `self`, which would then wait for the collector to be freed
        self.graphs = Graphs(lambda: [live.key[1] for live in runs.pinned()])
        self.editor = Editor(self.graphs)
        if self.source and self.loaded:
            self.read_as = self.graphs.take(self.loaded.task, self.source.filename)

    @property
    def own(self) -> Task | None:
        """The one of the visitor's graphs that was last chosen."""
        return kept.task if (kept := self.graphs.current) else None

    def offer(self, source: Source) -> None:
        """A file that is yet to be read."""
        with self.lock:
            if not self.source or source.data is not self.source.data:
                self.read_as, self.accepted = None, frozenset()
            self.source, self.loaded, self.refusal, self.asking = source, None, "", False

    def free(self) -> None:
        """Drop the runs and all that was worked out. The graphs and the answers stay."""
        self.runs.discard()
        with self.lock:
            self.sweep = self.filtering = self.focus = self.sentence = None
            self.recordings = {}
