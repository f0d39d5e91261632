"""What a file says about showing its nodes: their names, their positions and a signal."""

import numpy as np

from gnnviz.graphs.graph import Graph
from gnnviz.loading.document import Document
from gnnviz.loading.formats.saved import Description, restore
from gnnviz.loading.parts import items
from gnnviz.loading.roles.assign import Roles
from gnnviz.loading.values import text
from gnnviz.params import counted, quoted


def names(
    document: Document, name: str | None, saved: Description | None, notes: list[str]
) -> tuple[str, ...] | None:
    columns = document.node_columns
    if saved and not saved.named:
        return None
    if document.graphs and items.KIND in columns and not saved:
        return tuple(text(cell).removeprefix("#") for cell in columns[items.KIND])
    if name is None:
        return tuple(document.ids)
    notes += [] if saved else [f"Nodes are named by {quoted(name)}."]
    found = (text(cell) or own for cell, own in zip(columns[name], document.ids, strict=True))
    return tuple(map(restore, found) if saved else found)


def signal(roles: Roles, notes: list[str]) -> np.ndarray | None:
    values = next((roles.nodes[name].numbers for name in roles.having("node", "signal")), None)
    if values is None:
        return None
    if gaps := int((~np.isfinite(values)).sum()):
        notes.append(f"The signal is missing at {counted(gaps, 'node')}, and is 0 there.")
    return np.where(np.isfinite(values), values, 0)


def positions(
    document: Document, graph: Graph, label: str | None, notes: list[str]
) -> np.ndarray | None:
    points = document.positions
    if points is None:
        return None
    if label in document.position_columns:
        notes.append(f"Positions are not used, since {quoted(label)} is the class.")
        return None
    placed = np.isfinite(points).all(axis=1)
    lacking = np.flatnonzero(~placed)
    if 2 * len(lacking) > len(placed):
        notes.append(f"Positions are not used, since only {counted(placed.sum(), 'node')} had one.")
        return None
    extent = np.ptp(points[placed], axis=0).max()
    if not extent and len(placed) > 1 and not document.saved:
        notes.append("Positions are not used, since they are all the same.")
        return None
    if len(lacking):
        notes.append(f"Placed {counted(len(lacking), 'node')} without a position near neighbours.")
        ends = np.concatenate([graph.pairs, graph.pairs[:, ::-1]])
        node, neighbour = ends[placed[ends[:, 1]]].T
        counts = np.bincount(node, minlength=len(placed))[lacking, None]
        sums = [np.bincount(node, axis, len(placed)) for axis in points[neighbour].T]
        near = np.column_stack(sums)[lacking] / np.maximum(counts, 1)
        turn = 2.4 * np.arange(len(lacking))  # the golden angle keeps them apart
        offset = extent / 20 * np.column_stack([np.cos(turn), np.sin(turn)])
        points = points.copy()
        points[lacking] = np.where(counts, near, points[placed].mean(axis=0)) + offset
    return points
