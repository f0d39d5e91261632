"""A report as assets/views/report.js draws it."""

from hashlib import blake2b

import numpy as np

from gnnviz.convergence.diagnosis.replay import extremes
from gnnviz.convergence.diagnosis.report import Report
from gnnviz.figures import fields
from gnnviz.figures.figure import Figure
from gnnviz.figures.payload import Payload, pack
from gnnviz.figures.tabs import TABS
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.layout import layout

MOST_POINTS = 1000


def report_figure(report: Report) -> Figure:
    tab = TABS["fixed-point"]["report"]
    summary = "\n".join(f"{label}: {text}" for label, text in report.rows())
    return Figure(replayed(report), "The debugger's report", tab.caption, tab.equation, summary)


def from_file(data: bytes) -> Payload:
    return replayed(Report.load(data))


def replayed(report: Report) -> Payload:
    replay = report.replay
    graph = Graph.from_edges(len(replay.nodes), replay.edges.T)
    shown, count = len(replay.nodes), report.node_count
    steps = extremes(replay.residuals, MOST_POINTS)
    there = report.equilibrium_eigenvalues
    apart = there.size and not np.array_equal(there, report.eigenvalues)
    values = {
        "graph": {
            "points": layout(graph),
            "edges": graph.pairs,
            "names": list(map(report.name, replay.nodes.tolist())),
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
        "plain": report.solver == "plain",
        "budget": report.budget,
        "remedies": [
            {
                "name": remedy.name,
                "steps": [t for t, _ in remedy.trace],
                "residuals": [r for _, r in remedy.trace],
            }
            for remedy in report.remedies
            if remedy.trace
        ],
        "eigenvalues": _points(report.eigenvalues),
        "equilibrium": _points(there) if apart else None,
        "damping": report.damping,
        "trajectories": replay.trajectories,
    }
    # So that the view starts its replay again for any other report, and only then.
    values["digest"] = blake2b(pack(values), digest_size=16).hexdigest()
    data = {
        "nodes": replay.nodes,
        "iterations": replay.iterations,
        "states": replay.values,
        "residuals": replay.residuals,
        "eigenvalues": report.eigenvalues,
    }
    return Payload("report", values, data=data)


def _points(eigenvalues: np.ndarray) -> np.ndarray:
    return np.column_stack([eigenvalues.real, eigenvalues.imag])
