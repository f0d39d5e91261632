"""Progress bars for long work, in a notebook or on a terminal. Elsewhere they draw nothing."""

from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, Thread
from typing import Any, TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from gnnviz.analysis.runner import Runner
from gnnviz.graphs.graph import Graph

T = TypeVar("T")

_QUIET_SECONDS = 0.5  # shorter work shows no bar
_TICK_SECONDS = 0.25
_hidden = ContextVar("hidden", default=False)


@contextmanager
def without_bars() -> Iterator[None]:
    """For work that is one step of a bar of its caller's."""
    token = _hidden.set(True)
    try:
        yield
    finally:
        _hidden.reset(token)


@contextmanager
def progress_bar(title: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Gives a function to call with how much is done, and perhaps with a new total."""
    if _hidden.get():
        yield lambda done, total=None: None
        return
    console, ended = Console(stderr=True), Event()
    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    bars = Progress(*columns, console=console, transient=True, auto_refresh=False)
    bar = bars.add_task(title, total=total)

    def draw() -> None:
        if not ended.wait(_QUIET_SECONDS):
            (_in_a_cell if console.is_jupyter else _on_a_terminal)(bars, ended)

    drawing = Thread(target=draw, name="progress", daemon=True)
    drawing.start()
    try:
        yield lambda done, total=None: bars.update(bar, completed=done, total=total)
    finally:
        ended.set()
        drawing.join()


def tracked(title: str, items: Collection[T], work: Callable[[T], Any]) -> list[Any]:
    """`work` on each item."""
    found = []
    with progress_bar(title, len(items)) as report:
        for item in items:
            found.append(work(item))
            report(len(found))
    return found


class _WithBar(Runner):
    def run(
        self, title: str, key: Hashable, work: Callable[..., T], *arguments: Any, seconds: float = 5
    ) -> T:
        with progress_bar(title):
            return work(*arguments)

    def prepared(
        self, title: str, work: Callable[..., T], graph: Graph, *arguments: Any, seconds: float
    ) -> T:
        return self.run(title, None, work, graph, *arguments)


WITH_BAR = _WithBar()


def _in_a_cell(bars: Progress, ended: Event) -> None:
    """As plain output that is replaced, since rich's own live display needs widgets."""
    from IPython.display import DisplayHandle

    output = DisplayHandle()
    output.display(bars)
    while not ended.wait(_TICK_SECONDS):
        output.update(bars)
    output.update({"text/plain": ""}, raw=True)


def _on_a_terminal(bars: Progress, ended: Event) -> None:
    if bars.console.is_terminal:
        with bars:
            while not ended.wait(_TICK_SECONDS):
                bars.refresh()
