"""The graphs that a visitor has drawn, generated, loaded or been sent. A new one joins the rest."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from secrets import token_hex
from threading import RLock

from gnnviz import datasets
from gnnviz.datasets import stored
from gnnviz.datasets.task import Task
from gnnviz.params import printable

MOST_GRAPHS = 20
MOST_BYTES = 300 * 2**20
LONGEST_NAME = 60
UNNAMED = "My graph"

_uses = count()


@dataclass(eq=False)
class Kept:
    """One graph, through all its edits."""

    name: str
    task: Task
    key: str = field(default_factory=lambda: token_hex(8))
    edited: bool = False  # so it cannot be generated or loaded again
    used: int = field(default_factory=_uses.__next__)


class Graphs:
    def __init__(self, pinned: Callable[[], Collection[Task]] = tuple) -> None:
        """`pinned` gives the tasks that have a pinned run."""
        self._lock, self._pinned = RLock(), pinned
        self._kept: list[Kept] = []
        self.current: Kept | None = None
        self.displaced: Kept | None = None  # by a graph that the visitor did not ask to turn to
        self.dropped: list[str] = []  # names of those that made room, until the visitor has read so
        self.keeper: Callable[[], None] = lambda: None  # in a class, it saves each change
        self.unsaved = ""  # what the keeper could not do

    def all(self) -> list[Kept]:
        """The newest first."""
        return self._kept[::-1]

    def find(self, wanted: Callable[[Kept], bool]) -> Kept | None:
        return next(filter(wanted, self.all()), None)

    def holding(self, task: Task) -> Kept | None:
        return self.find(lambda kept: kept.task is task)

    def with_key(self, key: str) -> Kept | None:
        return self.find(lambda kept: kept.key == key)

    def choose(self, kept: Kept, unasked: bool = False) -> Kept:
        with self._lock:
            if kept is not self.current or not unasked:
                self.displaced = self.current if unasked else None
            self.current, kept.used = kept, next(_uses)
            self._make_room()
            self.keeper()
            return kept

    def put_back(self, kept: Kept, chosen: bool) -> None:
        """One that was kept on the disk."""
        with self._lock:
            self._add(kept)
            self.current = kept if chosen else self.current

    def take(self, task: Task, name: str, unasked: bool = False) -> Kept:
        """Choose the task. Generating or loading the same again does not lengthen the list."""
        digest = partial(stored.digest, with_columns=True)

        def same(kept: Kept) -> bool:
            alike = kept.name.startswith(_tidy(name)) and not kept.edited
            alike = alike and kept.task.graph.fingerprint == task.graph.fingerprint
            return alike and digest(kept.task) == digest(task)

        with self._lock:
            # A run file's run belongs to that very task, so its twin will not do.
            known = self.holding(task) or (None if unasked else self.find(same))
            return self.choose(known or self._add(Kept(name, task)), unasked)

    def take_instead(self, old: Kept | None, task: Task, name: str) -> Kept:
        """Another reading of the file that gave `old`, which stays if work was put into it."""
        with self._lock:
            if old is None or old not in self._kept:
                return self.take(task, name)
            if old.edited:
                return self.take(task, name, unasked=True)
            if old.task not in self._pinned():
                self._kept.remove(old)
                name = old.name
            return self.take(task, name)

    def edit(self, key: str, task: Task, name: str, lossy: bool = False) -> Kept:
        """The graph of this key, or a new one, becomes `task`. What it was stays beside it if it
        has a pinned run, or the edit is `lossy`."""
        with self._lock:
            kept = self.with_key(key) or self._add(Kept(name, task, key))
            if kept.task is not task and (lossy or kept.task in self._pinned()):
                self._add(Kept(f"Earlier {kept.name}", kept.task, edited=kept.edited))
            kept.task, kept.edited = task, True
            return self.choose(kept)

    def rename(self, kept: Kept, name: str) -> None:
        """A name that is in use gets a number, since the picker tells graphs by their names."""
        with self._lock:
            taken = {other.name for other in self._kept if other is not kept}
            taken |= {dataset.title for dataset in datasets.DATASETS.values()}
            wanted = _tidy(name)
            names = (f"{wanted} ({number})" if number > 1 else wanted for number in count(1))
            kept.name = next(name for name in names if name not in taken)
            if kept in self._kept:
                self.keeper()

    def _add(self, kept: Kept) -> Kept:
        self.rename(kept, kept.name)
        self._kept.append(kept)
        return kept

    def _make_room(self) -> None:
        """What can be had again goes first, and of that what was used longest ago."""
        pinned, needed = self._pinned(), (self.current, self.displaced)
        spare = [kept for kept in self._kept if kept not in needed and kept.task not in pinned]
        for kept in sorted(spare, key=lambda kept: (kept.edited, kept.used)):
            # The chosen graph is in memory whatever its size.
            size = sum(rough_bytes(other.task) for other in spare if other in self._kept)
            if len(self._kept) <= MOST_GRAPHS and size <= MOST_BYTES:
                break
            self._kept.remove(kept)
            self.dropped = [*self.dropped, kept.name][-MOST_GRAPHS:]


def _tidy(name: str) -> str:
    return " ".join(printable(name).split())[:LONGEST_NAME].strip() or UNNAMED


def rough_bytes(task: Task) -> int:
    graph = task.graph
    # Of a sparse matrix, `size` counts the entries that are stored.
    return 8 * graph.features.size + 24 * len(graph.senders) + 100 * graph.node_count
