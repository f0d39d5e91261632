"""The signal and the filter that a visitor works with."""

import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from gnnviz import link
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.figures.signals import SIGNALS, Filtering
from gnnviz.params import Param
from gnnviz.session.session import Session
from gnnviz.spectral.families import FAMILIES, Filter

_STROKES = np.array([0, 1, -1])
_UNPAINTED = len(_STROKES)


def filtering_on(session: Session, task: Task, **changes: Any) -> Filtering:
    """With these changes, which stay. The filter goes along to another graph.

    A new tab begins with what was last made by hand. What a link brings stays in its tab.
    """
    work, selection = session.workspace, session.selection
    chosen = session.filtering or work.filtering or Filtering.on(task)
    if chosen.domain.task is not task.on_nodes:
        chosen = replace(Filtering.on(task), filter=chosen.filter)
    for key in ("filter", "signal"):
        if text := selection.asked(key):
            with selection.following():
                chosen = as_linked(chosen, key, text)
    session.filtering = chosen = replace(chosen, **changes)
    if changes:
        work.filtering = chosen
    selection.tell("filter", link.spelled([_filter_entry(chosen.filter)]))
    selection.tell("signal", link.spelled([_signal_entry(chosen)]))
    return chosen


def as_linked(chosen: Filtering, key: str, text: str) -> Filtering:
    """With what a link's `filter` or `signal` says."""
    read = _with_filter if key == "filter" else _with_signal
    return read(chosen, next(iter(link.entries_in(text, key, 1)), {}))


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


def _filter_entry(designed: Filter) -> link.Entry:
    drawn = designed.gains != Filter().gains
    return {
        "family": link.slug(designed.family),
        "centre": f"{designed.centre:.4g}",
        "width": f"{designed.width:.4g}",
        "gains": " ".join(f"{gain:.4g}" for gain in designed.gains) if drawn else None,
    }


def _with_filter(chosen: Filtering, entry: dict[str, str]) -> Filtering:
    given: dict[str, Any] = asdict(Filter()) | entry
    given["family"] = link.named("filter", given["family"], FAMILIES)
    given["gains"] = entry["gains"].split() if "gains" in entry else given["gains"]
    return replace(chosen, filter=Filter.of(given))


def _signal_entry(chosen: Filtering) -> link.Entry:
    """The strokes are a byte for each drawn node, compressed."""
    drawn = chosen.domain.drawn
    painted, first = chosen.painted[drawn], chosen.domain.first_signal()[drawn]
    strokes = np.abs(painted[:, None] - _STROKES).argmin(axis=1).astype(np.uint8)
    strokes[np.isclose(painted, first)] = _UNPAINTED
    packed = urlsafe_b64encode(zlib.compress(strokes.tobytes())).decode()
    return {
        "kind": link.slug(chosen.kind),
        "node": chosen.node,
        "feature": chosen.feature or None,
        "eigenvector": chosen.eigenvector,
        "strokes": packed if (strokes != _UNPAINTED).any() else None,
    }


def _with_signal(chosen: Filtering, entry: dict[str, str]) -> Filtering:
    domain = chosen.domain

    def index(key: str, count: int, default: int | None) -> Any:
        declared = Param(0, "", 0, count - 1)
        return declared.parse(f"The signal's {key}", entry[key]) if key in entry else default

    painted = domain.first_signal().copy()
    if "strokes" in entry:
        strokes = _unpacked(entry["strokes"], len(domain.drawn))
        made = strokes != _UNPAINTED
        painted[domain.drawn[made]] = _STROKES[strokes[made]]
    return replace(
        chosen,
        kind=link.named("signal", entry.get("kind", SIGNALS[0]), SIGNALS),
        node=index("node", len(domain.drawn), domain.hub),
        feature=index("feature", domain.graph.feature_count, 0),
        eigenvector=index("eigenvector", domain.graph.node_count, None),
        painted=painted,
    )


def _unpacked(text: str, count: int) -> np.ndarray:
    try:
        data = zlib.decompressobj().decompress(urlsafe_b64decode(text), count + 1)
    except (ValueError, zlib.error):
        data = b""
    if len(data) != count or max(data) > _UNPAINTED:
        raise GnnvizError("The painted signal does not fit this graph. Ask for the link again.")
    return np.frombuffer(data, np.uint8)
