"""A network's measures by layer and epoch, under the nodes as each layer sees them."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import orthogonal_procrustes

from gnnviz.analysis.depth_verdict import MEASURES, Depth
from gnnviz.datasets.task import Task
from gnnviz.figures.payload import Payload

_DRAWN = (*MEASURES, "own")


def by_layer(found: Sequence[Depth], task: Task, epoch: int) -> Payload:
    """`found` is in the order of its epochs. It opens on the one nearest to `epoch`."""
    epochs, first = np.array([each.epoch for each in found]), found[0]
    curves = {name: np.stack([each.measures[name] for each in found]) for name in _DRAWN}
    drawn, points = first.measures["drawn"], _aligned(found)
    values = {
        "epochs": epochs,
        "shown": np.abs(epochs - epoch).argmin(),
        "layers": list(first.layers),
        # As lists, since a gradient may be too small for the 32 bits that arrays are sent in.
        "curves": {name: curve.tolist() for name, curve in curves.items()},
        "findings": [each.finding._asdict() for each in found],
        "forgotten": first.forgotten_below,
        "pictured": first.measures["pictured"],
        "points": points,
        "classes": task.on_nodes.targets[drawn],
        "classNames": task.class_titles,
        "nodeCount": task.on_nodes.graph.node_count,
    }
    pictures = {"points": points, "nodes": drawn, "pictured": first.measures["pictured"]}
    return Payload("over-smoothing", values, data=curves | pictures | {"epochs": epochs})


def _aligned(found: Sequence[Depth]) -> np.ndarray:
    """[epochs, pictures, nodes, 2], each turned to match the one before, since PCA's axes flip."""
    points = np.stack([each.measures["points"] for each in found])
    for epoch, picture in np.ndindex(points.shape[:2]):
        cloud = points[epoch, picture]
        before = points[epoch - 1, picture] if epoch else points[0, max(0, picture - 1)]
        cloud[:] = cloud @ orthogonal_procrustes(cloud, before)[0]
    return points
