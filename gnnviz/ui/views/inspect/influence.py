"""The receptive field layer by layer, and who sways the prediction."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import dijkstra

from gnnviz.figures import fields
from gnnviz.graphs.components import links
from gnnviz.inspection.influence import influence
from gnnviz.inspection.subject import Subject
from gnnviz.ui.state.focus import Focus
from gnnviz.ui.views.inspect.common import surroundings

_LISTED = 8


def influences(subject: Subject, focus: Focus) -> dict[str, Any]:
    scene, node, graph = focus.scene, focus.node, focus.task.on_nodes.graph
    found = influence(subject, node)
    named = found.by_layer | ({} if found.sway is None else {"Prediction": found.sway})
    frames = np.array([each[: graph.node_count] for each in named.values()])
    frames = frames.reshape(-1, graph.node_count)
    hops = dijkstra(links(graph), indices=node, unweighted=True)
    reached = np.isfinite(hops)
    steps = hops[reached].astype(int)
    return surroundings(subject, scene, node) | {
        "field": fields.reach("Length of the gradient", frames[:, scene.nodes]),
        "total": graph.node_count,
        "hops": subject.setup.spec.hops,
        "layers": [
            {
                "name": name,
                "count": np.count_nonzero(sizes),
                "farthest": steps[sizes[reached] > 0].max(initial=0),
                "beyond": sizes[~reached].any(),
                "byHop": np.bincount(steps, sizes[reached]) / (sizes.sum() or 1),
                "strongest": [
                    {
                        "node": scene.places(np.array([other]))[0],
                        "label": subject.label(other),
                        "share": sizes[other] / sizes.sum(),
                        "support": found.support[other]
                        if found.support is not None and name == "Prediction"
                        else None,
                    }
                    for other in np.argsort(-sizes, kind="stable")[:_LISTED]
                    if sizes[other]
                ],
            }
            for name, sizes in zip(named, frames, strict=True)
        ],
    }
