"""A bounded record of a run, which a browser can animate without the user's code."""

from dataclasses import dataclass

import numpy as np

MAX_STEPS = 1_000_000
AXIS_LIMITS = {"node": 2000, "edge": 20_000, "frame": 200, "run": 8, "step": MAX_STEPS, "pair": 2}
# Each array's type in a saved file, and its axes.
ARRAYS = {
    "nodes": ("<i8", ("node",)),
    "edges": ("<i4", ("pair", "edge")),
    "iterations": ("<i4", ("frame",)),
    "values": ("<f4", ("frame", "node")),
    "step_sizes": ("<f4", ("frame", "node")),
    "distances": ("<f4", ("frame", "node")),
    "residuals": ("<f8", ("step",)),
    "sizes": ("<f8", ("step",)),
    "trajectories": ("<f4", ("run", "frame", "pair")),
}


@dataclass(frozen=True, eq=False)
class Replay:
    """Every number is finite: it ends at the last finite state, and clips to float32's range."""

    nodes: np.ndarray
    """The original indices of the shown nodes, rising."""
    edges: np.ndarray
    """Senders and receivers, as positions in `nodes`."""
    iterations: np.ndarray
    """The iteration of each frame. It starts at 0, and is consecutive at both ends."""
    values: np.ndarray
    """A node's state along the channels' principal direction, or the state itself if a scalar."""
    step_sizes: np.ndarray
    """The largest change among a node's channels in the step into this frame; 0 in the first."""
    distances: np.ndarray
    """The Euclidean distance to the node's last state; estimated above 32 channels."""
    residuals: np.ndarray
    """max |step(z) − z| in iteration t = 1, 2, ..., which under plain iteration is its move."""
    sizes: np.ndarray
    """max |z(t)|, for the same t."""
    trajectories: np.ndarray
    """The given start's run, then other starts', in one plane. A run that has ended stays put."""


def extremes(residuals: np.ndarray, most: int) -> np.ndarray:
    """The least and the greatest of each stretch: even sampling would hide an oscillation."""
    if len(residuals) <= most:
        return np.arange(len(residuals))
    stretches = np.array_split(np.arange(len(residuals)), most // 2)
    return np.unique([s[[residuals[s].argmin(), residuals[s].argmax()]] for s in stretches])
