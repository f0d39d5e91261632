"""An edited graph, with what a frozen network makes of it before and after."""

from typing import Any

import numpy as np
from scipy import sparse

from gnnviz.analysis.fixed_point.equation import settles
from gnnviz.analysis.network import Network
from gnnviz.analysis.what_if import WhatIf, readings, what_if
from gnnviz.datasets.edits import has_edge
from gnnviz.figures import fields
from gnnviz.figures.focus import Focus
from gnnviz.figures.inspect import drawn, picture_data, surroundings
from gnnviz.figures.payload import Payload
from gnnviz.figures.predictions import predicted
from gnnviz.figures.scene import scene_of_part
from gnnviz.graphs.spectrum import Spectrum
from gnnviz.models.parts.pictures import Plot

_MOST_CLASSES = 6


def after_edits(network: Network, focus: Focus) -> Payload:
    return before_and_after(what_if(network, focus.edits), focus)


def before_and_after(found: WhatIf, focus: Focus) -> Payload:
    before, after, origins = found.before, found.after, found.origins
    task, graph = after.task, focus.task.graph
    # Only the nodes that stand for edges can have moved.
    ids = np.arange(task.on_nodes.graph.node_count)
    if task.level == "edge":
        ids[graph.node_count :] = np.where(origins < 0, -1, origins + graph.node_count)
    node = next(iter(np.flatnonzero(ids == focus.node).tolist()), None)
    real = focus.scene.nodes < graph.node_count
    scene = scene_of_part(task, focus.scene.nodes[real], focus.note, focus.scene.points[real])

    offered = [_states(before, after, focus.node, node), found.spectra and _spectra(*found.spectra)]
    plots = [plot for plot in offered if plot]
    moved, flipped = np.count_nonzero(found.moves), found.flipped.sum()
    values = surroundings(after, scene, node) | {
        "ids": ids[scene.nodes],
        "fields": [
            predicted(task, after.predictions[None], scene.nodes),
            fields.reach("Change in the output", task.per_node(found.moves, 0)[None, scene.nodes]),
        ],
        "flipped": task.per_node(found.flipped, False)[scene.nodes],
        "counts": {"flipped": flipped, "moved": moved, "item": task.level},
        "edges": [
            {"ends": pair, "removed": has_edge(graph, *pair), "names": [*map(after.label, pair)]}
            for pair in found.edits.edges
        ],
        "features": [
            {"node": at, "column": column, "value": value, "name": after.label(at)}
            for (at, column), value in found.edits.features.items()
        ],
        "own": _features(after, node),
        "outputs": _outputs(before, after, focus.node, node),
        "plots": [drawn(plot, after, scene) for plot in plots],
        "refusal": found.refusal,
    }
    data = {"before": readings(before), "after": readings(after), "changes": found.moves}
    for plot in plots:
        data |= picture_data(plot)
    return Payload("what-if", values, (scene,), data)


def _outputs(before: Network, after: Network, was: int, node: int | None) -> dict[str, Any] | None:
    old, new = before.item(was), None if node is None else after.item(node)
    if old is None or new is None:
        return None
    task, objective = before.task, before.objective
    values = np.array([readings(before)[old], readings(after)[new]])
    shown = np.sort(np.argsort(-values.max(axis=0), kind="stable")[:_MOST_CLASSES])
    return {
        "names": ["Prediction"]
        if task.values is not None
        else [task.class_titles[c] for c in shown],
        "classes": shown,
        "before": values[0, shown],
        "after": values[1, shown],
        "shares": objective.gives_probabilities,
    }


def _features(network: Network, node: int | None) -> dict[str, Any] | None:
    """Those of the node that are not zero, the largest first."""
    graph = network.task.graph
    if node is None or node >= graph.node_count:
        return None
    row = sparse.csr_array(graph.features[[node]]).toarray()[0]
    columns = np.flatnonzero(row)
    return {"count": len(row), "columns": columns, "values": row[columns]}


def _beside(before: np.ndarray, after: np.ndarray, **look: Any) -> list[dict[str, Any]]:
    return [
        {"name": name, "points": np.column_stack([np.arange(len(y)) + 1, y]), **style, **look}
        for name, y, style in (
            ("Before", before, {"width": 9, "opacity": 0.3}),
            ("After", after, {"hue": 0}),
        )
    ]


def _states(before: Network, after: Network, was: int, node: int | None) -> Plot | None:
    old, new = before.encoding.solution, after.encoding.solution
    if old is None or new is None or node is None:
        return None
    states = [next(iter(s.encoding.hidden.values())).numpy() for s in (before, after)]
    settled = "settles" if settles(after) else "has not settled"
    note = f"It {settled} after {len(new.residuals)} iterations; before, {len(old.residuals)}."
    series = _beside(states[0][was], states[1][node], kind="disc")
    return Plot("This node's fixed point", note, series, "Entry", "State")


def _spectra(old: Spectrum, new: Spectrum) -> Plot:
    if old.eigenvalues is None or new.eigenvalues is None:
        return Plot("The spectrum", new.note, _beside(old.density, new.density), "Bin", "Share")
    note = ""
    if len(old.eigenvalues) == len(new.eigenvalues):
        shift = np.abs(new.eigenvalues - old.eigenvalues).max()
        note = f"No eigenvalue moves by more than {shift:.2g}." if shift > 1e-9 else "Unchanged."
    series = _beside(old.eigenvalues, new.eigenvalues)
    return Plot("The spectrum", note, series, "Rank", "Eigenvalue λ")
