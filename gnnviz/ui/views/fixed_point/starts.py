"""Runs from several starts, which meet in one point or fail to."""

from typing import Any

import numpy as np

from gnnviz.figures import fields
from gnnviz.training.probe import Probe

OTHER_STARTS = 4
_MOST_ITERATIONS = 80
_PROJECTED_NODES = 2000


def starts(probe: Probe, nodes: np.ndarray) -> dict[str, Any]:
    iterations = int(np.clip(len(probe.forward.states) + 5, 25, _MOST_ITERATIONS))
    runs = [run.states for run in probe.from_other_starts(OTHER_STARTS, iterations)]
    frames = min(map(len, runs))
    gaps = np.array(
        [[abs(run[t] - runs[0][t]).sum(axis=1) for t in range(frames)] for run in runs[1:]]
    )
    sample = nodes[:: len(nodes) // _PROJECTED_NODES + 1]
    states = np.array([[state[sample].ravel() for state in run[:frames]] for run in runs])
    return {
        "iterations": np.arange(frames),
        "trajectories": _in_a_plane(states),
        "gaps": gaps.sum(axis=2).tolist(),
        "fields": [fields.logarithmic("Gap between the runs", gaps.max(axis=0)[:, nodes])],
    }


def _in_a_plane(states: np.ndarray) -> np.ndarray:
    """[runs, frames, 2], along the two directions in which the states differ most."""
    flat = states.reshape(-1, states.shape[2])
    scale = np.abs(flat).max() or 1
    centred = flat / scale - (flat / scale).mean(axis=0)
    spreads, mixes = np.linalg.eigh(centred @ centred.T)
    points = mixes[:, :-3:-1] * np.sqrt(spreads[:-3:-1].clip(min=0)) * scale
    points = points - points[0]
    # Signs that do not flip from one epoch to the next.
    points *= np.where(points[states.shape[1]] < 0, -1, 1)
    return points.reshape(*states.shape[:2], 2)
