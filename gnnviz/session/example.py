"""What a visitor has done to the small example. It lives in the address, apart from their work."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from gnnviz import datasets, link
from gnnviz.datasets.edits import edited
from gnnviz.figures.example import DATA, MODEL, SETTINGS, Example, checked, read
from gnnviz.figures.focus import Focus
from gnnviz.params import Value
from gnnviz.session.session import Session

KEY = "example"
# That a click can lead to, each with a tab that suits any model.
PAGES = {"inspect": "equation", "embeddings": "layers", "spectral": "measured"}
_EDITED = "Eight friends, edited"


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
    """The same network, node and epoch for another page. Other options stay.

    Only What if shows edits under frozen weights, so the other pages train on the edited graph.
    """
    task, example = datasets.load(DATA), chosen(session)
    graph, node = task.graph, node % task.graph.node_count
    kept = {k: v for k, v in session.selection.options.items() if k not in link.OF_ONE_PAGE}
    place: dict[str, Value] = {"data": DATA, "model": MODEL, "view": PAGES[page], "epoch": epoch}
    if page == "inspect":
        with session.workspace.lock:
            session.workspace.focus = replace(Focus.on(task).at(node), edits=example.edits)
    if example.edges or example.features:
        if page == "inspect":
            place["view"] = "what-if"
        else:
            session.workspace.graphs.take(edited(task, example.edits)[0], _EDITED, unasked=True)
            place["data"] = link.OWN
    query = (
        kept
        | dict(datasets.find(DATA).recipe)
        | example.settings
        | place
        | {"node": graph.name(node)}
    )
    return {key: str(value) for key, value in query.items()}


def _spelled(example: Example) -> str:
    entry = {name: getattr(example, name) for name in SETTINGS}
    for name in ("edges", "features"):
        parts = ("_".join(f"{number:g}" for number in edit) for edit in getattr(example, name))
        entry[name] = "~".join(parts) or None
    return link.spelled([entry])
