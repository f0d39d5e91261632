"""What a visitor has done to the small example. It lives in the address, apart from their work."""

from contextlib import suppress
from typing import Any

from gnnviz import datasets, link
from gnnviz.figures.example import DATA, MODEL, SETTINGS, Example, checked, read
from gnnviz.params import Value
from gnnviz.session.session import Session

KEY = "example"
# That a click can lead to, each with a tab that suits any model.
PAGES = {"inspect": "equation", "embeddings": "layers", "spectral": "measured"}


def chosen(session: Session) -> Example:
    selection = session.selection
    if text := selection.option(KEY):
        with selection.following():
            return read(text)
        selection.forget(KEY)
    return Example()


def receive(session: Session, message: Any) -> None:
    """The view sends all its settings and edits each time, since a message can be lost."""
    match message:
        case {"settings": dict(settings), "edges": list(edges), "features": list(features)}:
            with suppress(TypeError, ValueError):
                example = checked(settings, edges, features)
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
