"""Pictures that workers draw. A `Picture` can be asked for again without running its page."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from gnnviz.analysis.network import Network
from gnnviz.datasets.task import Task
from gnnviz.figures import scene
from gnnviz.figures.focus import Focus
from gnnviz.figures.payload import Payload
from gnnviz.figures.scene import Scene
from gnnviz.serving.transport import digest
from gnnviz.serving.workers import Job, Size
from gnnviz.session.session import Session
from gnnviz.training.run import Run


class Picture(NamedTuple):
    """`draw(*arguments)`. It is a module's own function, and depends on nothing else."""

    draw: Callable[..., Payload]
    arguments: tuple[Any, ...]

    def job(self, session: Session) -> Job[Payload]:
        """The same for all who ask for this picture. It waits for nothing."""
        return session.submit(digest(*self), *self._call(), size=Size.PAGE)

    def drawn(self, session: Session) -> Payload:
        return session.compute(*self._call(), key=digest(*self))

    def _call(self) -> tuple[Any, ...]:
        return _drawn, scene.known(_tasks(self.arguments)), self.draw, self.arguments


def drawn(session: Session, draw: Callable[..., Payload], *arguments: Any) -> Payload:
    return Picture(draw, arguments).drawn(session)


def _drawn(
    scenes: dict[Task, Scene], draw: Callable[..., Payload], arguments: tuple[Any, ...]
) -> Payload:
    scene.adopt(scenes)
    return replace(draw(*arguments), data={})  # which only the library gives out


def _tasks(values: Any) -> Iterator[Task]:
    """Those whose layouts the worker would otherwise work out again."""
    for value in values:
        if isinstance(value, Task):
            yield value
        elif isinstance(value, list | tuple):
            yield from _tasks(value)
        elif isinstance(value, Focus):
            yield value.whole
        elif isinstance(value, Run | Network) or isinstance(getattr(value, "task", None), Task):
            yield value.task
