"""Takes a document's ids and columns along, beside the task that is made from them."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from gnnviz.datasets.columns import (
    CLASS,
    NAME,
    WEIGHT,
    Columns,
    Table,
    column_of,
    taken,
    unused,
    values_of,
)
from gnnviz.loading import Choices, Document
from gnnviz.loading.document import Column
from gnnviz.loading.formats.saved import (
    EDGE_CLASS,
    EDGE_LABELS,
    ESCAPED,
    LISTS,
    Description,
    restore,
)
from gnnviz.loading.values import is_block, text

_USUAL = {NAME: "label", CLASS: "class", WEIGHT: "weight"}


def columns_of(document: Document, choices: Choices, saved: Description | None) -> Columns:
    """All but what gnnviz wrote itself, and blocks of numbers, which the features hold."""
    nodes, edges = _table(document, "node", saved), _table(document, "edge", saved)
    if document.graphs and document.graph_of is not None:
        for name, column in taken(_table(document.graphs, "node"), document.graph_of).items():
            nodes[unused(name, nodes)] = column
    ids = tuple(map(restore if saved else str, document.ids))
    if len(set(ids)) < len(ids):  # each file of a collection has ids of its own
        nodes[unused("node id", nodes)] = column_of(ids, words=True)
        ids = tuple(map(str, range(len(ids))))
    ends = np.column_stack([document.sources, document.targets])[: None if edges else 0]
    rows = np.arange(len(ends))
    if not (document.directed if choices.directed is None else choices.directed):
        rows = rows if saved and not saved.directed else _without_mirror_images(ends, edges)
    elif edges and document.two_way is not None:
        back = np.flatnonzero(document.two_way & (ends[:, 0] != ends[:, 1]))
        both = np.vstack([ends, ends[back, ::-1]])
        return Columns(ids, nodes, both, taken(edges, np.append(rows, back)))
    return Columns(ids, nodes, ends[rows], taken(edges, rows))


def offered(document: Document, kind: str, saved: Description) -> dict[str, str]:
    """The user's columns in a saved file: the name to choose each by, and its own."""
    usual = saved.usual(kind, _given(document, kind))
    return {
        f"{name} (original)" if name in usual and heading != saved.heading(name) else name: name
        for heading, (name, _) in saved.kept[kind].items()
        if heading in _given(document, kind)
    }


def set_aside(
    document: Document, columns: Columns, choices: Choices, saved: Description
) -> Document:
    """A saved file says what training uses, so the user's columns count only if they are chosen."""

    def shown(kind: str, table: Table, *chosen: str | None) -> dict[str, Column]:
        wanted = {name.strip().casefold() for name in chosen if name}
        usual = saved.usual(kind, _given(document, kind))
        return usual | {
            alias: values_of(table[name])
            for alias, name in offered(document, kind, saved).items()
            if alias not in usual and alias.strip().casefold() in wanted and name in table
        }

    of_edges = (choices.weight, choices.edge_class, *(choices.edge_labels or ()))
    return replace(
        document,
        node_columns=shown("node", columns.nodes, choices.label, *(choices.features or ())),
        edge_columns=shown("edge", _table(document, "edge", saved), *of_edges),
    )


def with_roles(
    columns: Columns,
    read: Mapping[str, str | None],
    aside: Mapping[str, Mapping[str, str]],
    saved: Description | None,
) -> Columns:
    """`read` names the column that gave each role. In a saved file, gnnviz's stand for a user's."""
    roles = {}
    for role, name in read.items():
        kind, table = ("edge", columns.edges) if role == WEIGHT else ("node", columns.nodes)
        if saved and (name == _USUAL[role] or (role == WEIGHT and not name)):
            name = saved.roles.get(role)
        elif name:
            name = aside[kind].get(name, name)
        if name and name in table:
            roles[role] = name
    return replace(columns, roles=roles)


def _given(document: Document, kind: str) -> Mapping[str, Column]:
    return document.node_columns if kind == "node" else document.edge_columns


def _table(
    document: Document, kind: str, saved: Description | None = None
) -> dict[str, np.ndarray]:
    table: dict[str, np.ndarray] = {}
    for heading, column in _given(document, kind).items():
        name, form = saved.kept[kind].get(heading, (heading, "")) if saved else (heading, "")
        if is_block(column) or (saved and not form and _is_written_anew(heading, kind, saved)):
            continue
        if form in (ESCAPED, LISTS):
            column = [restore(text(cell)) for cell in column]
        if form == LISTS:
            column = list(map(_parsed, column))
        words = form in (ESCAPED, LISTS) or (kind, heading) in document.words
        table[unused(name, table)] = column_of(column, words)
    return table


def _is_written_anew(heading: str, kind: str, saved: Description) -> bool:
    """A drawing has no place for some of gnnviz's columns, which may be the only copy."""
    fragile = (EDGE_LABELS, EDGE_CLASS, *["class"] * (saved.regression and saved.level == "node"))
    return heading in saved.own(kind) and (heading not in fragile or bool(saved.kept[kind]))


def _parsed(cell: str) -> Any:
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        return cell


def _without_mirror_images(ends: np.ndarray, edges: Table) -> np.ndarray:
    """The rows, but only half of them where each is also given backwards, as in a matrix."""
    low, high = np.sort(ends, axis=1).T
    there, back = (np.flatnonzero(way) for way in (ends[:, 0] < high, ends[:, 0] > low))
    if len(there) == len(back):
        there, back = (rows[np.lexsort((low[rows], high[rows]))] for rows in (there, back))
        if all(values_of(c[there]) == values_of(c[back]) for c in (low, high, *edges.values())):
            return np.delete(np.arange(len(ends)), back)
    return np.arange(len(ends))
