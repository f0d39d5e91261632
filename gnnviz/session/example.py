"""What a visitor has done to the small example. It lives in the address, apart from their work."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from gnnviz import datasets, link
from gnnviz.errors import GnnvizError
from gnnviz.figures.example import DATA, MODEL, SETTINGS, Example
from gnnviz.params import Value, quoted
from gnnviz.session.session import Session

KEY = "example"
# That a click can lead to, each with a tab that suits any model.
PAGES = {"inspect": "equation", "embeddings": "layers", "spectral": "measured"}
LARGEST_FEATURE = 99


def chosen(session: Session) -> Example:
    selection = session.selection
    if text := selection.option(KEY):
        with selection.following():
            return _read(text)
        selection.forget(KEY)
    return Example()


def receive(session: Session, message: Any) -> None:
    """The view sends all its settings and edits each time, since a message can be lost."""
    match message:
        case {"settings": dict(settings), "edges": list(edges), "features": list(features)}:
            with suppress(TypeError, ValueError):
                example = _checked(settings, edges, features)
                session.selection.tell(KEY, None if example == Example() else _spelled(example))


def link_onwards(session: Session, page: str, node: int, epoch: int) -> dict[str, str]:
    """The same network, node and epoch for another page. Other options stay."""
    graph = datasets.load(DATA).graph
    kept = {k: v for k, v in session.selection.options.items() if k not in link.OF_ONE_PAGE}
    place: dict[str, Value] = {"data": DATA, "model": MODEL, "view": PAGES[page], "epoch": epoch}
    query = kept | chosen(session).settings | place | {"node": graph.name(node % graph.node_count)}
    return {key: str(value) for key, value in query.items()}


def _spelled(example: Example) -> str:
    entry = {name: getattr(example, name) for name in SETTINGS}
    for name in ("edges", "features"):
        parts = ("_".join(f"{number:g}" for number in edit) for edit in getattr(example, name))
        entry[name] = "~".join(parts) or None
    return link.spelled([entry])


def _read(text: str) -> Example:
    try:
        (entry,) = link.entries_in(text, KEY, 1)
        edges, features = (
            [part.split("_") for part in entry.get(name, "").split("~") if part]
            for name in ("edges", "features")
        )
        return _checked(entry, edges, features)
    except GnnvizError:
        raise
    except ValueError:
        raise GnnvizError(f"The example cannot be changed to {quoted(text)}.") from None


def _checked(settings: Mapping[str, Any], edges: list[Any], features: list[Any]) -> Example:
    """Raises ValueError for an edit that the graph has no place for."""
    graph = datasets.load(DATA).graph
    nodes, columns = range(graph.node_count), range(graph.feature_count)
    ends = [(nodes.index(int(a)), nodes.index(int(b))) for a, b in edges]
    values = {(nodes.index(int(n)), columns.index(int(c))): float(v) for n, c, v in features}
    if not all(math.isfinite(v) and abs(v) <= LARGEST_FEATURE for v in values.values()):
        raise ValueError(values)
    return Example(
        **{name: p.parse(name, settings.get(name, p.default)) for name, p in SETTINGS.items()},
        edges=tuple(sorted({(min(pair), max(pair)) for pair in ends if pair[0] != pair[1]})),
        features=tuple(sorted((*place, value) for place, value in values.items())),
    )
