"""Keeps a student's list of graphs in the class's folder, each in the form that a run file has."""

from collections.abc import Collection
from weakref import ref

from gnnviz.classroom.store import NotSaved, Statement, Store
from gnnviz.datasets import stored
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.session.graphs import Graphs, Kept, rough_bytes
from gnnviz.storage.parcel import Parcel, unpacked

# Small enough to be packed and unpacked in the pages' process.
MOST_MEGABYTES = 10  # of one student's graphs
MOST_FOLDER_MEGABYTES = 2000  # of the database, past which it takes only answers


class KeptGraphs:
    def __init__(self, store: Store, student: str, graphs: Graphs, given: Collection[Task]) -> None:
        """Fills the list, and follows it from now on. `given` are those that everyone has."""
        self._store, self._student, self._given = store, student, given
        self._graphs = ref(graphs)  # which holds this, and should not wait for the collector
        self._saved: dict[str, tuple[Task, tuple[str, bool, bool]]] = {}
        self._refused: dict[str, Task] = {}
        query = (
            "SELECT key, name, edited, chosen, parcel FROM graphs WHERE student = ? ORDER BY rowid"
        )
        for key, name, edited, chosen, content in store.read(query, student):
            try:
                with unpacked(content, "The graph") as parcel:
                    kept = Kept(name, stored.restore(parcel), key, bool(edited))
            except GnnvizError:
                graphs.unsaved = f"Your graph “{name}” could not be read from the class's folder."
                continue
            graphs.put_back(kept, bool(chosen))
            self._saved[key] = kept.task, (name, bool(edited), bool(chosen))
        graphs.keeper = self._save

    def _save(self) -> None:
        """Called under the list's lock, before the page says that an edit is saved."""
        if (graphs := self._graphs()) is None:
            return
        own = [kept for kept in graphs.all() if kept.task not in self._given]
        room, left_out, now = MOST_MEGABYTES * 2**20, [], {}
        statements: list[Statement] = []
        # Drawings first, since a file can be loaded again.
        for kept in sorted(own, key=lambda kept: not kept.edited):
            about = (kept.name, kept.edited, kept is graphs.current)
            size = rough_bytes(kept.task)
            if size > room or (new := self._statements(kept, about)) is None:
                left_out.append(f"“{kept.name}”")
                continue
            room, now[kept.key] = room - size, (kept.task, about)
            statements = new + statements  # the oldest first, as they are listed
        for key in self._saved.keys() - now.keys():
            statements.append(
                ("DELETE FROM graphs WHERE student = ? AND key = ?", [self._student, key])
            )
        self._refused = {k: task for k, task in self._refused.items() if graphs.holding(task)}
        graphs.unsaved = bool(left_out) * (
            f"There is no room for {', '.join(left_out)} in the class's folder, so a restart of "
            "the server would lose it. Keep it as a file."
        )
        try:
            if statements:
                self._store.write(*statements)
            self._saved = now
        except NotSaved as error:
            graphs.unsaved = f"Keep your graph as a file. {error}"

    def _statements(self, kept: Kept, about: tuple[str, bool, bool]) -> list[Statement] | None:
        """None if it does not fit."""
        task, earlier = self._saved.get(kept.key, (None, None))
        if task is kept.task:
            change = (
                "UPDATE graphs SET name = ?, edited = ?, chosen = ? WHERE student = ? AND key = ?"
            )
            return [(change, [*about, self._student, kept.key])] * (earlier != about)
        if self._refused.get(kept.key) is kept.task or (task is None and self._is_full()):
            return None
        stored.store(kept.task, parcel := Parcel())
        try:
            content = parcel.packed(MOST_MEGABYTES * 2**20)
        except GnnvizError:  # its names or its columns are large
            self._refused[kept.key] = kept.task
            return None
        row = [self._student, kept.key, *about, content]
        return [("REPLACE INTO graphs VALUES (?, ?, ?, ?, ?, ?)", row)]

    def _is_full(self) -> bool:
        query = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
        return bool(self._store.read(query)[0][0] > MOST_FOLDER_MEGABYTES * 2**20)
