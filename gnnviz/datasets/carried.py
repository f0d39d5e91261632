"""Carries a file's ids and columns through the edits of a drawing."""

from dataclasses import replace
from typing import Any

import numpy as np

from gnnviz.datasets.columns import CLASS, NAME, WEIGHT, Columns, rewritten, unused
from gnnviz.datasets.drawing_state import NEW, Drawing
from gnnviz.datasets.task import UNLABELLED, Attribute, Task
from gnnviz.graphs.graph import Graph


def carried(
    task: Task, drawing: Drawing, source: Task, names: list[str], classes: list[str]
) -> Task:
    """`task` with the columns of `source`, whose nodes and classes the editor knew by these names.

    A changed name, class or weight goes into the cell that it was read from. No other cell changes.
    """
    assert source.columns
    nodes = drawing["nodes"]
    origins = np.array([node["origin"] for node in nodes])
    columns = source.columns.among(origins)
    now = {
        NAME: [node["name"] for node in nodes],
        CLASS: _named([node["target"] for node in nodes], drawing["classes"]),
    }
    before = {NAME: names, CLASS: _named(source.targets.tolist(), classes)}
    table = dict(columns.nodes)
    for role in now.keys() & columns.roles.keys():
        pairs = enumerate(zip(origins.tolist(), now[role], strict=True))
        changes = {n: cell for n, (old, cell) in pairs if old == NEW or cell != before[role][old]}
        if changes:
            table[columns.roles[role]] = rewritten(table[columns.roles[role]], changes)
    ids, known = dict[str, None](), set(source.columns.ids)
    for node, own in zip(nodes, columns.ids, strict=True):
        is_new = node["origin"] == NEW or own in ids
        ids[unused(node["name"], known, ids) if is_new else own] = None
    columns = replace(columns, ids=tuple(ids), nodes=table)
    attributes = {
        name: Attribute(np.append(values, UNLABELLED if kinds else np.nan)[origins], kinds)
        for name, (values, kinds) in source.attributes.items()
    }
    if columns.edges:
        columns = _on_edges(columns, task.graph, source.graph, origins)
    return replace(task, columns=columns, attributes=attributes)


def _named(targets: list[int], classes: list[str]) -> list[Any]:
    return [None if target == UNLABELLED else classes[target] for target in targets]


def _on_edges(columns: Columns, graph: Graph, source: Graph, origins: np.ndarray) -> Columns:
    if graph.directed:
        # An undirected edge is drawn from its earlier node, and a reversed one keeps its cells.
        ends = columns.ends if source.directed else np.sort(columns.ends, axis=1)
        drawn = graph.senders * graph.node_count + graph.receivers
        there, back = ends @ (graph.node_count, 1), ends @ (1, graph.node_count)
        turned = ~np.isin(there, drawn) & ~np.isin(back, there)
        columns = replace(columns, ends=np.where(turned[:, None], ends[:, ::-1], ends))
    had = set(map(tuple, columns.ends.tolist()))
    columns, places = columns.on(graph)
    if WEIGHT not in columns.roles:
        return columns
    pairs = zip(source.senders.tolist(), source.receivers.tolist(), strict=True)
    before = dict(zip(pairs, source.weights.tolist(), strict=True))
    weights, repeats = graph.weights[graph.listed[places]].tolist(), np.bincount(places)[places]
    changes = {}
    for row, (sender, receiver) in enumerate(columns.ends.tolist()):
        old = int(origins[sender]), int(origins[receiver])
        was = before.get(old, before.get(old[::-1])) if (sender, receiver) in had else None
        if weights[row] != was and repeats[row] == 1:
            changes[row] = weights[row]
    name = columns.roles[WEIGHT]
    edges = {**columns.edges, name: rewritten(columns.edges[name], changes)}
    return replace(columns, edges=edges) if changes else columns
