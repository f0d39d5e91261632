"""What the commands write beside their results: notes and progress bars."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

from gnnviz.params import printable


def tell(*notes: str) -> None:
    for note in notes:
        print(printable(note), file=sys.stderr, flush=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Drawn live only on a terminal, and erased, so that a failure leaves its one line alone."""
    errors = Console(stderr=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bars:
        yield bars


def new_bar(bars: Progress, title: str) -> Callable[[int, int], None]:
    """Gives a function to call with how much is done, and of how much."""
    bar = bars.add_task(title, total=None)
    return lambda done, total: bars.update(bar, completed=done, total=total)
