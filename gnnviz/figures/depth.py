"""A network's measures by layer and epoch, under the nodes as each layer sees them."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import orthogonal_procrustes

from gnnviz.analysis.depth_verdict import MEASURES, Depth
from gnnviz.datasets.task import Task
from gnnviz.figures.payload import Payload
from gnnviz.training.run import Run

_DRAWN = (*MEASURES, "own")


def sampled_epochs(run: Run, shown: int | None) -> list[int]:
    """Closer together early, when most happens, and fewer on a large graph.

    While the run trains, none is `shown`. Those chosen then stay so, and their work is kept.
    """
    nodes, recorded = run.task.on_nodes.graph.node_count, sorted(run.snapshots.by_epoch)
    step = 1 if nodes <= 1000 else 2 if nodes <= 10_000 else 4
    wanted = {0, shown, *(2**power for power in range(2 * step - 2, 20, step))}
    wanted |= {recorded[-1]} if shown is not None else set()
    return [epoch for epoch in recorded if epoch in wanted]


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
        "classNames": task.class_names,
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
