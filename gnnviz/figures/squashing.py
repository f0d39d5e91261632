"""What reaches one node from near and far, for assets/views/over-squashing.js."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gnnviz.analysis.squashing import EXAMPLES, PLAIN, SIZES, Part, Squashing
from gnnviz.datasets.built_in.bottlenecks import VALUES
from gnnviz.datasets.task import UNLABELLED, Split, Task
from gnnviz.figures import fields
from gnnviz.figures.payload import Payload
from gnnviz.figures.scene import scene_of_part
from gnnviz.graphs.search import findable_names
from gnnviz.params import short

NAMES = {
    PLAIN: "GCN",
    "edges": "With added edges",
    "virtual-node": "With a virtual node",
    "graph-transformer": "Graph transformer",
}
_LISTED = 6

# Test accuracy by remedy, size and seed. None while it is under way.
Accuracies = Mapping[tuple[str, int, int], float | None]


def by_distance(
    part: Part, found: Squashing, example: str = "", scores: Accuracies | None = None
) -> Payload:
    """An example has a task, whose `scores` are shown, and its receiver stays where it is."""
    graph, remedies, none = part.graph, list(found.shares), np.zeros(0, dtype=int)
    nodes = np.arange(graph.node_count)
    bare = Task(graph, np.full(len(nodes), UNLABELLED), (), Split(none, none, none))
    scene, traffic = scene_of_part(bare, nodes, ""), found.traffic[remedies[-1]]
    curves = [{"name": NAMES[each], "shares": found.by_distance(each)} for each in remedies]
    shares = np.stack([*found.shares.values()])
    scale = fields.logarithmic if shares.all() else fields.reach
    names = [*map(short, findable_names(graph))]
    values = {
        "ids": np.full(len(nodes), -1) if example else part.nodes,
        "node": part.node,
        "title": f"Sensitivity of node {names[part.node]}",
        "verdict": part.note,
        "remedy": remedies[-1],
        "field": scale("Share of its sensitivity", shares),
        "names": names,
        "hops": found.hops,
        "pairs": graph.pairs,
        "traffic": traffic,
        "busiest": found.traffic[PLAIN].max(),
        "narrowest": np.argsort(-traffic.round(9), kind="stable")[:_LISTED],
        "added": found.added,
        "curves": curves,
        "sentence": sentence(found),
        "task": _task(example, remedies, scores) if example and scores else None,
    }
    data: dict[str, Any] = {"nodes": part.nodes, "hops": found.hops}
    data |= {"edges": part.nodes[graph.pairs], "added": part.nodes[found.added]}
    data |= {f"{each}/shares": found.shares[each] for each in remedies}
    data |= {f"{each}/traffic": found.traffic[each] for each in remedies}
    if example and scores:
        data |= {f"{each}/accuracy": _tested(each, scores) for each in remedies}
    return Payload("over-squashing", values, (scene,), data)


def sentence(found: Squashing) -> str:
    if found.farthest == 1:
        return "Every other node is a neighbour, so nothing has far to go."
    plain, *remedied = (_times(found.fading(each)) for each in found.shares)
    text = f"In a GCN, a neighbour counts {plain} as much as a node {found.farthest} hops away."
    return text + "".join(f" {NAMES[[*found.shares][-1]]}: {times}." for times in remedied)


def _times(ratio: float) -> str:
    if not np.isfinite(ratio):
        return "infinitely many times"
    return f"{float(f'{ratio:.2g}'):,.{int(ratio < 9.95)}f} times"


def _tested(remedy: str, scores: Accuracies) -> list[list[float]]:
    """[sizes][seeds]."""
    return [
        [np.nan if one is None else one for key, one in scores.items() if key[:2] == (remedy, size)]
        for size in SIZES
    ]


def _task(example: str, remedies: list[str], scores: Accuracies) -> dict[str, Any]:
    return {
        "question": EXAMPLES[example].question,
        "sizedBy": EXAMPLES[example].sized_by,
        "sizes": SIZES,
        "chance": 1 / len(VALUES),
        "curves": [{"name": NAMES[each], "scores": _tested(each, scores)} for each in remedies],
        "waiting": sum(one is None for one in scores.values()),
    }
