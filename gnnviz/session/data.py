"""The data that a page can offer a visitor."""

from dataclasses import replace
from typing import Any, NamedTuple

from gnnviz import datasets
from gnnviz.datasets.task import Progress, Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.trees import check_roots
from gnnviz.link import OWN
from gnnviz.loading.document import Doubt
from gnnviz.loading.sources import Source
from gnnviz.serving.jobs import Size
from gnnviz.session.session import Session

_SMALL_FILE_BYTES = 500_000


class Offer(NamedTuple):
    titles: dict[str, str]
    shown: str  # the chosen data, or what stands in for it
    why: str = ""  # if something does


def all_data(session: Session) -> Offer:
    titles = {name: dataset.title for name, dataset in datasets.DATASETS.items()}
    if kept := session.workspace.graphs.current:
        titles = {OWN: kept.name, **titles}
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


def titles_to_pick(session: Session, offer: Offer) -> list[str]:
    """All of the visitor's graphs, and then the data sets."""
    own = [kept.name for kept in session.workspace.graphs.all()]
    return own + [title for name, title in offer.titles.items() if name != OWN]


def choose_titled(session: Session, title: str) -> None:
    graphs = session.workspace.graphs
    if kept := graphs.find(lambda kept: kept.name == title):
        graphs.choose(kept)
        session.selection.turn_to(OWN)
    for name, dataset in datasets.DATASETS.items():
        if dataset.title == title:
            session.selection.turn_to(name)


def title_of(session: Session, name: str, task: Task) -> str:
    if name in datasets.DATASETS:
        return datasets.DATASETS[name].title
    kept = session.workspace.graphs.holding(task)
    return kept.name if kept else "an earlier graph"


def task_named(session: Session, name: str, progress: Progress | None = None) -> Task:
    own = session.workspace.own
    return own if name == OWN and own else datasets.load(name, progress)


def size_to_read(data: bytes) -> Size:
    return Size.PAGE if len(data) <= _SMALL_FILE_BYTES else Size.LONG


def read_offered(session: Session) -> None:
    """Read the file that was last offered. A refusal or a doubt leaves the present graph alone."""
    work = session.workspace
    if (source := work.source) is None:
        return
    loaded, refusal = None, ""
    try:
        loaded = session.compute(Source.load, source, size=size_to_read(source.data))
    except GnnvizError as error:
        refusal = str(error)
    with work.lock:
        if work.source is source:  # and not another tab's, by now
            work.loaded, work.refusal = loaded, refusal
            work.asking = bool(loaded and open_doubts(session))
            if not work.asking:
                accept(session)


def open_doubts(session: Session) -> list[Doubt]:
    work = session.workspace
    doubts = work.loaded.receipt.doubts if work.loaded else ()
    return [doubt for doubt in doubts if doubt.text not in work.accepted]


def accept(session: Session) -> None:
    """What was read becomes the graph, whatever doubts there are."""
    work = session.workspace
    with work.lock:
        if work.source and work.loaded:
            work.accepted |= {doubt.text for doubt in work.loaded.receipt.doubts}
            name, work.asking = work.source.filename or "Pasted text", False
            work.read_as = work.graphs.take_instead(work.read_as, work.loaded.task, name)
            session.selection.turn_to(OWN)


def read_again(session: Session, **changes: Any) -> None:
    """Offer the same files with other choices."""
    if source := session.workspace.source:
        session.workspace.offer(replace(source, choices=replace(source.choices, **changes)))
