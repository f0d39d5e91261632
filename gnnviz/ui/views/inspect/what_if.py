"""The same weights on an edited graph, beside what they gave before."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from gnnviz.convergence.solver import Status
from gnnviz.datasets.edits import edited, has_edge
from gnnviz.datasets.task import Task
from gnnviz.figures import fields
from gnnviz.graphs.spectrum import spectrum
from gnnviz.inspection.subject import Subject
from gnnviz.models.parts.filters import SpectralSpec
from gnnviz.models.parts.pictures import Plot
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.models.parts.trees import TreeSpec
from gnnviz.ui import jobs
from gnnviz.ui.scene import scene_of_part
from gnnviz.ui.state import runs
from gnnviz.ui.state.focus import Focus
from gnnviz.ui.views.inspect.common import surroundings
from gnnviz.ui.views.inspect.pictures import drawn
from gnnviz.ui.views.predictions import predicted, verdict

_MOST_CLASSES = 6


def what_if(before: Subject, focus: Focus) -> dict[str, Any]:
    spec, graph = before.setup.spec, focus.task.graph
    refusal = _why_edges_stay(spec, focus.task)
    edits = replace(focus.edits, edges=()) if refusal else focus.edits
    task, origins = edited(focus.task, edits)
    after = Subject(before.setup, before.model, task)
    runs.prepare(spec, after.graph)

    # Only the nodes that stand for edges can have moved.
    ids = np.arange(task.on_nodes.graph.node_count)
    if task.level == "edge":
        ids[graph.node_count :] = np.where(origins < 0, -1, origins + graph.node_count)
    node = next(iter(np.flatnonzero(ids == focus.node).tolist()), None)
    real = focus.scene.nodes < graph.node_count
    scene = scene_of_part(task, focus.scene.nodes[real], focus.note, focus.scene.points[real])

    known = origins >= 0
    moved = np.zeros(len(origins))
    moved[known] = np.abs(_readings(after)[known] - _readings(before)[origins[known]]).max(axis=1)
    flipped = known & (after.predictions != before.predictions[origins]) & (task.values is None)
    moves = task.per_node(moved, 0)[scene.nodes]
    plots = [_states(before, after, focus.node, node), _spectra(before, after)]
    return surroundings(after, scene, node) | {
        "ids": ids[scene.nodes],
        "fields": [
            predicted(task, after.predictions[None], scene.nodes),
            fields.reach("Change in the output", np.where(moves > 1e-6, moves, 0)[None]),
        ],
        "flipped": task.per_node(flipped, False)[scene.nodes],
        "counts": {"flipped": flipped.sum(), "moved": (moved > 1e-6).sum(), "item": task.level},
        "edges": [
            {"ends": pair, "removed": has_edge(graph, *pair), "names": [*map(after.label, pair)]}
            for pair in edits.edges
        ],
        "features": [
            {"node": at, "column": column, "value": value, "name": after.label(at)}
            for (at, column), value in edits.features.items()
        ],
        "own": _features(after, node),
        "outputs": _outputs(before, after, focus.node, node),
        "plots": [drawn(plot, after, scene) for plot in plots if plot],
        "refusal": refusal,
    }


def _why_edges_stay(spec: ModelSpec, task: Task) -> str:
    if isinstance(spec, TreeSpec) or task.vocabulary:
        return "With an edge more or less this would be no tree. Regroup it on the Trees page."
    # Where edges are predicted, each is a node to the network.
    if spec.bound_to == "eigenvectors" or (spec.bound_to and task.level == "edge"):
        return (
            f"The weights of {spec.title} belong to this graph's {spec.bound_to}, which an edge "
            "would change. Only features can be edited."
        )
    return ""


def _readings(subject: Subject) -> np.ndarray:
    """[items, outputs] as a person reads them: probabilities, scores or the predicted number."""
    if subject.task.values is not None:
        return subject.predictions[:, None]
    outputs = subject.outputs
    return (
        outputs.softmax(dim=1) if subject.setup.objective.gives_probabilities else outputs
    ).numpy()


def _outputs(before: Subject, after: Subject, was: int, node: int | None) -> dict[str, Any] | None:
    old, new = before.item(was), None if node is None else after.item(node)
    if old is None or new is None:
        return None
    task, objective = before.task, before.setup.objective
    values = np.array([_readings(before)[old], _readings(after)[new]])
    shown = np.sort(np.argsort(-values.max(axis=0), kind="stable")[:_MOST_CLASSES])
    return {
        "names": ["Prediction"]
        if task.values is not None
        else [task.class_names[c] for c in shown],
        "classes": shown,
        "before": values[0, shown],
        "after": values[1, shown],
        "shares": objective.gives_probabilities,
        "was": verdict(task, objective, before.outputs, old),
    }


def _features(subject: Subject, node: int | None) -> dict[str, Any] | None:
    """Those of the node that are not zero, the largest first."""
    graph = subject.task.graph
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


def _states(before: Subject, after: Subject, was: int, node: int | None) -> Plot | None:
    old, new = before.encoding.solution, after.encoding.solution
    if old is None or new is None or node is None:
        return None
    states = [next(iter(s.encoding.hidden.values())).numpy() for s in (before, after)]
    settled = "settles" if new.status is Status.CONVERGED else "has not settled"
    note = f"It {settled} after {len(new.residuals)} iterations; before, {len(old.residuals)}."
    series = _beside(states[0][was], states[1][node], kind="disc")
    return Plot("This node's fixed point", note, series, "Entry", "State")


def _spectra(before: Subject, after: Subject) -> Plot | None:
    spec = before.setup.spec
    if not isinstance(spec, SpectralSpec):
        return None
    old, new = (
        jobs.prepared("Finding the spectrum", spectrum, s.graph, (spec.laplacian,), 3)
        for s in (before, after)
    )
    if old.eigenvalues is None or new.eigenvalues is None:
        return Plot("The spectrum", new.note, _beside(old.density, new.density), "Bin", "Share")
    note = ""
    if len(old.eigenvalues) == len(new.eigenvalues):
        shift = np.abs(new.eigenvalues - old.eigenvalues).max()
        note = f"No eigenvalue moves by more than {shift:.2g}." if shift > 1e-9 else "Unchanged."
    series = _beside(old.eigenvalues, new.eigenvalues)
    return Plot("The spectrum", note, series, "Rank", "Eigenvalue λ")
