"""A report as assets/views/report.js draws it, in the app and in a stand-alone page."""

from typing import TYPE_CHECKING, Any

import numpy as np

from gnnviz.figures import fields
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.layout import layout

if TYPE_CHECKING:
    from gnnviz.convergence.diagnosis.report import Report

MOST_POINTS = 1000


def report_view(report: "Report") -> dict[str, Any]:
    replay = report.replay
    graph = Graph.from_edges(len(replay.nodes), replay.edges.T)
    shown, count = len(replay.nodes), report.node_count
    steps = _extremes(replay.residuals)
    return {
        "graph": {
            "points": layout(graph),
            "edges": graph.pairs,
            "names": [str(node) for node in replay.nodes],
            "note": f"{shown:,} of the {count:,} nodes." if shown < count else "",
        },
        "rows": report.rows(),
        "culprits": np.flatnonzero(np.isin(replay.nodes, report.culprits[:10])),
        "iterations": replay.iterations,
        "fields": [
            fields.signed("State", replay.values),
            fields.logarithmic("Step", replay.step_sizes),
            fields.logarithmic("Distance to the last state", replay.distances),
        ],
        "steps": steps + 1,
        "residuals": replay.residuals[steps].tolist(),
        "sizes": replay.sizes[steps].tolist(),
        "eigenvalues": np.column_stack([report.eigenvalues.real, report.eigenvalues.imag]),
        "trajectories": replay.trajectories,
    }


def _extremes(residuals: np.ndarray) -> np.ndarray:
    """The least and the greatest of each stretch: even sampling would hide an oscillation."""
    if len(residuals) <= MOST_POINTS:
        return np.arange(len(residuals))
    stretches = np.array_split(np.arange(len(residuals)), MOST_POINTS // 2)
    return np.unique([s[[residuals[s].argmin(), residuals[s].argmax()]] for s in stretches])
