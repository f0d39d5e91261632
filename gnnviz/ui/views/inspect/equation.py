"""Each layer's equation in numbers, and the messages that it sends over the graph."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from gnnviz.figures import fields
from gnnviz.graphs.components import links
from gnnviz.inspection.subject import Subject
from gnnviz.inspection.table import products, table
from gnnviz.models.parts.pictures import lengths
from gnnviz.models.parts.workings import Step
from gnnviz.ui.scene import Scene
from gnnviz.ui.state.focus import Focus
from gnnviz.ui.views.inspect.common import surroundings

_MOST_INBOXES = 160  # worked out over all steps; the nodes nearest to the chosen one come first


def equation(subject: Subject, focus: Focus) -> dict[str, Any]:
    scene, node, workings = focus.scene, focus.node, subject.workings
    asking = sum(step.arriving is not None for steps in workings.values() for step in steps)
    nearest = breadth_first_order(links(subject.graph), node, return_predecessors=False)
    receivers = nearest[scene.places(nearest) >= 0][: 1 + _MOST_INBOXES // max(1, asking)]
    layers = []
    for name, steps in workings.items():
        tables = table(subject, steps, node)
        for row in (row for step in tables for row in step["rows"] if "node" in row):
            row["node"] = scene.places(np.array([row["node"]]))[0]
        sizes = lengths(steps[-1].value[scene.nodes])
        colours = fields.ranged("Length of the vector", sizes[None], 0, sizes.max())
        flow = _messages(steps, receivers, scene)
        layers.append({"name": name, "steps": tables, "field": colours, "messages": flow})
    return surroundings(subject, scene, node) | {"layers": layers}


def _messages(steps: list[Step], receivers: np.ndarray, scene: Scene) -> dict[str, np.ndarray]:
    """The length of all that each drawn node sends to each of the receivers."""
    sizes = np.zeros((len(receivers), len(scene.nodes) + 1))  # the last is for those not drawn
    for step in (step for step in steps if step.combine != "apart"):
        for row, receiver in enumerate(receivers if step.arriving else ()):
            assert step.arriving
            terms = step.arriving(receiver)
            np.add.at(sizes[row], scene.places(terms.senders), lengths(products(terms)))
    rows, senders = sizes[:, :-1].nonzero()
    return {
        "senders": senders,
        "receivers": scene.places(receivers[rows]),
        "sizes": sizes[rows, senders],
    }
