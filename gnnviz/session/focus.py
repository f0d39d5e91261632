"""The graph of a collection and the node that a visitor is looking at, from page to page."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from gnnviz.datasets import molecules
from gnnviz.datasets.edits import Edits
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.figures.focus import Focus
from gnnviz.figures.gallery import Page
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.search import findable_names
from gnnviz.link import PARAMS
from gnnviz.params import quoted
from gnnviz.session.pictures import by_size
from gnnviz.session.session import Session

MOST_EDITS = 50
_LONGEST_IN_LINK = 500
MOLECULE = "molecule"  # the tab


def focus_on(session: Session, task: Task) -> Focus:
    """The choice stays when only the split is another."""
    work, chosen = session.workspace, session.selection
    with work.lock:
        if (focus := work.focus) is None or focus.whole.graph is not task.graph:
            focus = by_size(session, task, Focus.on, task)
        elif focus.whole is not task:
            again = by_size(session, task, Focus.on, task, focus.item)
            focus = again if focus.smiles else again.at(focus.node)
        if task.level == "graph":
            if (item := chosen.asked("item")) and item != focus.item + 1:
                with chosen.following():
                    items = replace(PARAMS["item"], high=task.graph.graph_count)
                    focus = Focus.on(task, int(items.parse("item", item)) - 1)
            chosen.tell("item", focus.item + 1)
        if (smiles := chosen.option("smiles").strip()) != focus.smiles:
            focus = _with_smiles(focus, smiles)
        work.focus = focus
        return focus


def _with_smiles(focus: Focus, smiles: str) -> Focus:
    """For a string that cannot be read, see `check_smiles`."""
    with suppress(GnnvizError):
        if smiles:
            return Focus.typed(focus.whole, smiles, focus.item)
    return Focus.on(focus.whole, focus.item) if focus.smiles else focus


def type_smiles(session: Session, smiles: str) -> None:
    """The first molecule opens on its own tab. An empty string leads back to the data."""
    chosen = session.selection
    if smiles.strip() and not chosen.option("smiles"):
        chosen.view = MOLECULE
    chosen.tell("smiles", smiles.strip() or None)
    chosen.forget("node")


def check_smiles(session: Session, task: Task) -> None:
    """Raises the reason why the typed molecule is not the one that is shown."""
    if (smiles := session.selection.option("smiles").strip()) != focus_on(session, task).smiles:
        molecules.typed(task, smiles)


def find(session: Session, task: Task, name: str) -> None:
    with session.workspace.lock:
        before = focus_on(session, task)
        session.workspace.focus = by_size(session, before.task, Focus.named, before, name)


def receive(session: Session, task: Task, message: Any) -> None:
    with session.workspace.lock:
        before = focus_on(session, task)
        session.workspace.focus = now = by_size(session, before.task, after, before, message)
    if now.task is not before.task:
        session.selection.forget("smiles")
    if (now.item, now.node) != (before.item, before.node):
        session.selection.forget("node")  # or Inspect would open on that of an older link


def after(focus: Focus, message: Any) -> Focus:
    """A view's message is of a click or an edit. What makes no sense is ignored."""
    match message:
        case {"graph": int(item)} if 0 <= item < focus.whole.graph.graph_count:
            focus = Focus.on(focus.whole, item)
        case {"node": int(node)} if 0 <= node < focus.task.on_nodes.graph.node_count:
            focus = focus.at(node)
    match message:
        case {"edges": list(edges), "features": list(features)}:
            edits = _checked(focus.task.graph, edges[:MOST_EDITS], features[:MOST_EDITS])
            focus = replace(focus, edits=edits)
    return focus


def name_in_link(session: Session, focus: Focus) -> None:
    """So that whoever opens the link sees the same node explained."""
    name = findable_names(focus.task.on_nodes.graph)[focus.node]
    session.selection.tell("node", name[:_LONGEST_IN_LINK])  # a part of a name finds it too


def edits_in_link(session: Session, task: Task) -> None:
    """Takes the edits that a link brings, and from then on keeps the present ones in it."""
    chosen = session.selection
    if text := chosen.newly("edits"):
        with chosen.following():
            receive(session, task, read_edits(text))
    edits = focus_on(session, task).edits
    parts = [*edits.edges, *((*place, value) for place, value in edits.features.items())]
    chosen.tell("edits", "~".join("_".join(map(str, part)) for part in parts) or None)


def read_edits(text: str) -> dict[str, list[Any]]:
    """As the view would send them."""
    message: dict[str, list[Any]] = {"edges": [], "features": []}
    try:
        for node, other, *value in (part.split("_", 2) for part in text.split("~")):
            entry = [int(node), int(other), *map(float, value)]
            message["features" if value else "edges"].append(entry)
    except ValueError:
        raise GnnvizError(f"The edits {quoted(text)} are not like 0_7~2_1_4.5.") from None
    return message


def gallery_page(session: Session, gallery: str, task: Task) -> Page:
    return session.pages.get((gallery, task.graph.fingerprint), Page())


def receive_from_gallery(session: Session, gallery: str, task: Task, message: Any) -> None:
    receive(session, task, message)
    match message:
        case {"page": int(number), "list": int(chosen)}:
            session.pages[gallery, task.graph.fingerprint] = Page(max(0, number), max(0, chosen))


def _checked(graph: Graph, edges: list[Any], features: list[Any]) -> Edits:
    nodes, columns, pairs, values = range(graph.node_count), range(graph.feature_count), [], {}
    for entry in edges:
        match entry:
            case [int(sender), int(receiver)] if sender in nodes and receiver in nodes:
                pairs.append((sender, receiver))
    for entry in features:
        match entry:
            case [int(node), int(column), int(value) | float(value)]:
                if node in nodes and column in columns and math.isfinite(value):
                    values[node, column] = float(np.clip(value, -1e9, 1e9))
    return Edits(tuple(pairs), values)
