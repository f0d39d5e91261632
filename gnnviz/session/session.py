"""One browser tab: what it has chosen, its address, and the jobs that it waits for."""

from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import wait
from copy import copy
from typing import TYPE_CHECKING, Any, TypeVar

from gnnviz import datasets
from gnnviz.datasets import linked
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.figures.gallery import Page
from gnnviz.link import OF_ONE_PAGE, OWN, Link
from gnnviz.params import Value
from gnnviz.serving.jobs import Job, Lost, Size
from gnnviz.session.selection import Selection
from gnnviz.session.visitors import Visitors
from gnnviz.session.workspace import Workspace

if TYPE_CHECKING:  # these are slow to import, and the first pages do not wait for them
    from gnnviz.figures.signals import Filtering
    from gnnviz.session.live import LiveRun
    from gnnviz.session.sweep import Sweep

T = TypeVar("T")

_PULSE_SECONDS = 0.1


class Session:
    def __init__(self, visitors: Visitors, visitor: str, tab: str = "") -> None:
        self.tab = tab
        # Called again and again while `compute` waits, with its job's seconds. It may raise.
        self.waiting: Callable[[float], None] = lambda seconds: None
        self.visitors, self.visitor, self.workers = visitors, visitor, visitors.workers
        self.selection = Selection(visitors.first_data)
        self.pages: dict[tuple[str, str], Page] = {}  # of galleries, by name and collection
        self.points: dict[str, list[int]] = {}  # selected in embeddings, by scene
        self.filtering: Filtering | None = None
        # What a link shows in place of the visitor's own, which it must not replace.
        self.linked_pins: list[LiveRun] | None = None
        self.linked_sweep: Sweep | None = None
        self._jobs: dict[Hashable, tuple[Job[Any], ...]] = {}

    @property
    def workspace(self) -> Workspace:
        return self.visitors.workspace(self.visitor)

    def adopt(self, task: Task, received: bool = False, name: str = "") -> None:
        """Add it to the visitor's graphs, and select it. With one that was `received` in a run
        file, they are told where theirs has gone."""
        self.workspace.graphs.take(task, name or "From a run file" * received, received)
        self.selection.turn_to(OWN)

    def read_address(self, page: str, given: dict[str, str]) -> None:
        """Follow an address that the app did not write."""
        chosen = self.selection
        # A browser sends its address with every click, and on a slow line that is an old one.
        clicked = chosen.written and self.link() != chosen.written
        known = (chosen.written, *chosen.replaced.values())
        chosen.enter(page)
        if given and not clicked and given not in known:
            self.follow(given)

    def new_address(self, shown: dict[str, str]) -> dict[str, str] | None:
        """What the address must become, if it is not that already."""
        chosen, now = self.selection, self.link()
        before, chosen.written = chosen.written, now
        if now != before:
            chosen.replaced[str(before)] = before
        return None if now == before == shown else now

    def follow(self, query: Mapping[str, str]) -> None:
        """Only the data can be checked without torch. The settings wait in `unread`."""
        chosen, link = self.selection, Link.of(query)
        chosen.view, chosen.options, chosen.unread = link.view, link.options, link.settings
        chosen.complaints, chosen.acted_on = link.problems, set()
        name = chosen.data if link.data is None else link.data
        try:
            chosen.data = self._own_graph(link.graph) if name == OWN else datasets.find(name).name
        except GnnvizError as error:
            chosen.complaints.append(str(error))

    def link(self) -> dict[str, str]:
        chosen, own = self.selection, self.workspace.own
        spelled_out = chosen.stand_in or chosen.spelled_out
        named: dict[str, Value] = {"model": chosen.model, "seed": chosen.seed, **spelled_out}
        settings: Mapping[str, Value] = chosen.unread or named
        # The graph is last, so that a link that was cut short is known by its check sum.
        parts = {"data": chosen.data, "view": chosen.view, **chosen.options, **settings}
        parts |= {key: parts.pop(key) for key in OF_ONE_PAGE if key in parts}  # long, so late
        parts["graph"] = linked.text_of(own) if own and parts["data"] == OWN else ""
        return {key: str(value) for key, value in parts.items() if value != "" or key in settings}

    def submit(
        self, key: Hashable, function: Callable[..., T], *arguments: Any, size: Size = Size.LONG
    ) -> Job[T]:
        """`function(*arguments)`, computed once for all who ask with this key."""
        return self.workers.submit(self.visitor, size, key, function, *arguments, asker=self.tab)

    def compute(
        self,
        function: Callable[..., T],
        *arguments: Any,
        key: Hashable = None,
        size: Size = Size.PAGE,
    ) -> T:
        """`function(*arguments)` from a worker, for a page that waits. With a `key`, it is computed
        once for all. If the page stops waiting, the work stops too."""
        asker = object()
        job = self.workers.submit(self.visitor, size, key, function, *arguments, asker=asker)
        try:
            while not job.done() and wait([job], _PULSE_SECONDS).not_done:
                self.waiting(job.seconds)
                # A download outlives its page, which so cannot stop it.
                if size is Size.LONG and self.tab and self.tab not in self.workspace.tabs:
                    raise GnnvizError("The work was stopped, since its page was closed.")
        finally:
            if not job.done():
                self.workers.withdraw(self.visitor, job, asker=asker)
        return self.result(job)

    def only(self, kind: Hashable, *wanted: Job[Any]) -> None:
        """Withdraws from earlier jobs of the kind, so that scrubbing leaves no queue."""
        if earlier := set(self._jobs.get(kind, ())) - set(wanted):
            self.workers.withdraw(self.visitor, *earlier, asker=self.tab)
        self._jobs[kind] = wanted

    def result(self, job: Job[T]) -> T:
        """Wait for a job. If its process died, it is forgotten so that it can be tried again."""
        wait([job])
        if job.cancelled():
            raise GnnvizError("The job was dropped while the page was away. Reload the page.")
        if type(error := job.exception()) is Lost:
            self.workers.forget(job)
        if error:  # a copy, since a kept one would keep every page that it was raised in
            raise copy(error)
        return job.result()

    def _own_graph(self, text: str) -> str:
        work = self.workspace
        if work.own and text in ("", linked.text_of(work.own)):
            return OWN
        if known := work.graphs.find(lambda kept: linked.text_of(kept.task) == text):
            work.graphs.choose(known, unasked=True)
            return OWN
        if not text or text.startswith(linked.TOO_LARGE):
            raise GnnvizError(
                "It names a graph that was drawn or loaded elsewhere, and a link holds none of "
                f"over {linked.MOST_NODES} nodes. Ask for the run file, and open it with Share."
            )
        work.graphs.take(linked.task_of(text), "From a link", unasked=True)
        return OWN
