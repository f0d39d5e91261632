"""Pictures that workers draw, once for all who ask for the same."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from gnnviz.datasets.task import Task
from gnnviz.figures import scene
from gnnviz.figures.payload import Payload
from gnnviz.figures.scene import Scene
from gnnviz.serving.transport import digest
from gnnviz.session.session import Session

T = TypeVar("T")

_SMALL_SIZE = 150_000  # nodes and edges


def drawn(session: Session, draw: Callable[..., Payload], *arguments: Any) -> Payload:
    """`draw(*arguments)`. It is a module's own function, and depends on nothing else."""
    return session.compute(*with_scenes(_drawn, draw, arguments), key=digest(draw, arguments))


def of_data(session: Session, draw: Callable[..., Payload], task: Task, *arguments: Any) -> Payload:
    """One whose cost goes with the task's size alone. If that is small, it waits for no worker."""
    return draw(task, *arguments) if _is_small(task) else drawn(session, draw, task, *arguments)


def by_size(session: Session, task: Task, function: Callable[..., T], *arguments: Any) -> T:
    """The same for other work on a task, such as finding a node's surroundings."""
    if _is_small(task):
        return function(*arguments)
    result: T = session.compute(*with_scenes(function, *arguments))
    return result


def _is_small(task: Task) -> bool:
    return task.graph.node_count + len(task.graph.senders) <= _SMALL_SIZE


def with_scenes(function: Callable[..., T], *arguments: Any) -> tuple[Any, ...]:
    """A job's function and arguments, with the layouts that the worker would work out again."""
    return _adopting, scene.known(_tasks(arguments)), function, *arguments


def _adopting(scenes: dict[Task, Scene], function: Callable[..., T], *arguments: Any) -> T:
    scene.adopt(scenes)
    return function(*arguments)


def _drawn(draw: Callable[..., Payload], arguments: tuple[Any, ...]) -> Payload:
    return replace(draw(*arguments), data={})  # which only the library gives out


def _tasks(values: Any) -> Iterator[Task]:
    for value in values:
        if isinstance(value, Task):
            yield value
        elif isinstance(value, list | tuple):
            yield from _tasks(value)
        elif isinstance(task := getattr(value, "task", None), Task):  # a run, a network, a focus
            yield task
