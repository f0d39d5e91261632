"""The data that a page can offer a visitor."""

from typing import NamedTuple

from gnnviz import datasets
from gnnviz.datasets.task import Progress, Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.trees import check_roots
from gnnviz.link import OWN
from gnnviz.session.session import Session


class Offer(NamedTuple):
    titles: dict[str, str]
    shown: str  # the chosen data, or what stands in for it
    why: str = ""  # if something does


def all_data(session: Session) -> Offer:
    titles = {name: dataset.title for name, dataset in datasets.DATASETS.items()}
    if session.workspace.own is not None:
        titles = {OWN: "My graph", **titles}
    return Offer(titles, session.selection.data)


def tree_data(session: Session) -> Offer:
    (every, shown, why), own = all_data(session), session.workspace.own
    titles = {name: found.title for name, found in datasets.DATASETS.items() if found.sentences}
    spare = next(iter(titles))
    if shown == OWN and own:
        try:
            check_roots(own.graph, 1 + own.paired)
        except GnnvizError as error:
            shown, why = spare, f"{error} Until then, this page shows {titles[spare]}."
    if own:
        titles = {OWN: every[OWN], **titles}
    return Offer(titles, shown if shown in titles else spare, why)


def choose_data(session: Session, name: str) -> None:
    session.selection.turn_to(name)


def task_named(session: Session, name: str, progress: Progress | None = None) -> Task:
    own = session.workspace.own
    return own if name == OWN and own else datasets.load(name, progress)


def read_offered(session: Session) -> None:
    """Read the file that was last offered. A refusal leaves the present graph alone."""
    work = session.workspace
    if (source := work.source) is None:
        return
    loaded, refusal = None, ""
    try:
        loaded = source.load()
    except GnnvizError as error:
        refusal = str(error)
    with work.lock:
        if work.source is source:  # and not another tab's, by now
            work.loaded, work.refusal = loaded, refusal
            if loaded:
                session.adopt(loaded.task)
