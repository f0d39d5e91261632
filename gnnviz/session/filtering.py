"""The signal and the filter that a visitor works with."""

from dataclasses import replace
from typing import Any

from gnnviz.datasets.task import Task
from gnnviz.figures.signals import Filtering
from gnnviz.session.session import Session
from gnnviz.spectral.families import Filter


def filtering_on(session: Session, task: Task, **changes: Any) -> Filtering:
    """With these changes, which stay. The filter goes along to another graph."""
    work = session.workspace
    with work.lock:
        chosen = work.filtering or Filtering.on(task)
        if chosen.domain.task is not task.on_nodes:
            chosen = replace(Filtering.on(task), filter=chosen.filter)
        work.filtering = chosen = replace(chosen, **changes)
        return chosen


def receive(session: Session, task: Task, message: Any) -> None:
    """What a view sends after a click, a stroke or a drag. What makes no sense is ignored."""
    if not isinstance(message, dict):
        return
    chosen = filtering_on(session, task)
    drawn = chosen.domain.drawn
    changes: dict[str, Any] = {}
    if isinstance(node := message.get("node"), int) and 0 <= node < len(drawn):
        changes["node"] = node
    if isinstance(index := message.get("eigenvector"), int):
        changes["eigenvector"] = max(0, index)
    match message.get("pair"):
        case [int(layer), int(curve)]:
            changes["pair"] = (max(0, layer), max(0, curve))
    match message.get("painted"):
        case list(values) if len(values) == len(drawn) and all(map(_is_moderate, values)):
            changes["painted"] = painted = chosen.painted.copy()
            painted[drawn] = values
    filtering_on(session, task, **changes)
    if "filter" in message:
        filtering_on(session, task, filter=Filter.of(message["filter"]))


def _is_moderate(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e39
