"""`gnnviz.diagnose`: reads the user's graph, and hands the step to the debugger."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gnnviz.convergence.diagnosis import diagnose as debugger
from gnnviz.convergence.diagnosis.report import Report


def diagnose(
    step: Callable[[Any], Any],
    start: Any,
    *,
    edges: Any = None,
    max_steps: int = 500,
    tolerance: float = 1e-6,
    node_axis: Any = None,
    solver: str = "plain",
    budget: int | None = None,
) -> Report:
    """Solve z = step(z) from `start`, and report whether that converges and why not.

    Args:
        step: Maps a state to the next. Models, tensors and random generators that it uses are
            left as they were.
        start: The first state: a tensor or NumPy array, or a tuple, list or dict of them.
        edges: Senders and receivers, 2×M, or any graph that `train` takes. It finds and names the
            nodes, and is drawn in the replay.
        max_steps: The most steps in the run from `start`. The checks that follow call `step` too.
        tolerance: The distance to the fixed point that is allowed, relative to the state's size.
            Both are largest absolute entries.
        node_axis: The nodes' axis; or an axis or None for each part, built as `start` is.
        solver: "plain", "damped", "anderson" or "broyden". The verdict is about it.
        budget: Report the errors of the state and of the gradient after this many steps.

    Raises:
        GnnvizError: For a bad argument, or if `step` raises or returns a wrong shape.
    """
    return debugger.diagnose(
        step,
        start,
        max_steps=max_steps,
        tolerance=tolerance,
        node_axis=node_axis,
        solver=solver,
        budget=budget,
        **({"edges": edges} if _are_indices(edges) else _graph(edges)),
    )


def _are_indices(edges: Any) -> bool:
    if isinstance(edges, np.ndarray):
        return not (
            edges.ndim == 2 and edges.shape[0] == edges.shape[1] and len(edges) not in (0, 2)
        )
    if isinstance(edges, list | tuple):
        return not (edges and hasattr(edges[0], "edge_index"))
    return edges is None or hasattr(edges, "__array__")


def _graph(source: Any) -> dict[str, Any]:
    # Here, so that a user with an array of edges does not wait for every reader to load.
    from gnnviz.loading.sources import task_of

    graph = task_of(source, as_given=True)[1].graph
    # A graph sorts and merges its edges, so only the user's own list can match an edge part.
    own = getattr(source, "edge_index", None) if graph.graph_count == 1 else None
    return {
        "edges": np.stack([graph.senders, graph.receivers]) if own is None else own,
        "edges_in_order": own is not None,
        "node_count": graph.node_count,
        "names": graph.names,
    }
