"""Make a drawn, generated or loaded graph the visitor's own."""

from gnnviz.datasets.task import Task
from gnnviz.ui.state import selection, workspace


def adopt(task: Task, received: bool = False) -> None:
    """Keep it across reloads, and select it on every page. One that was `received` in a link or a
    run file replaces theirs without their having asked, so they can have that back."""
    workspace.current().take(task, received)
    selection.current().turn_to(selection.OWN)
