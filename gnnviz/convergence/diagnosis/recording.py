"""Makes the replay: chooses nodes and frames, and reduces states to what can be drawn."""

from collections import deque

import numpy as np

from gnnviz.convergence.diagnosis.layout import Layout
from gnnviz.convergence.diagnosis.orbit import Orbit
from gnnviz.convergence.diagnosis.replay import AXIS_LIMITS, Replay

MAX_EDGES = AXIS_LIMITS["edge"]
MAX_CHANNELS = 32
END_FRAMES = 60
MIDDLE_FRAMES = AXIS_LIMITS["frame"] - 2 * END_FRAMES
FLOAT32_MAX = float(np.finfo(np.float32).max)

Frame = tuple[int, np.ndarray, np.ndarray]


class Recorder:
    """Keeps the first and last frames of a run of unknown length, and an even sample between."""

    def __init__(
        self, nodes: np.ndarray, start: np.ndarray, layout: Layout, edges: np.ndarray
    ) -> None:
        self.nodes, self._layout, self._edges = nodes, layout, edges
        channels = self._shown(start).shape[1]
        self._mix = None
        if channels > MAX_CHANNELS:
            draws = np.random.default_rng(0).standard_normal((channels, MAX_CHANNELS))
            self._mix = draws / np.sqrt(MAX_CHANNELS)
        self._head: list[Frame] = []
        self._middle: list[Frame] = []
        self._tail: deque[Frame] = deque()
        self._stride = 1
        self(0, start, np.zeros_like(start))

    def __call__(self, iteration: int, state: np.ndarray, move: np.ndarray) -> bool:
        shown = self._shown(state)
        shown = shown if self._mix is None else shown @ self._mix
        if len(self._layout.parts) == 1:
            moved = abs(self._shown(move)).max(axis=1)
        else:
            moved = self._layout.worst_by_node(abs(move), self._edges)[self.nodes]
        frame = iteration, _single(shown), _single(moved)
        (self._head if iteration < END_FRAMES else self._tail).append(frame)
        if len(self._tail) > END_FRAMES:
            oldest = self._tail.popleft()
            if (oldest[0] - END_FRAMES) % self._stride == 0:
                self._middle.append(oldest)
            if len(self._middle) > MIDDLE_FRAMES:
                # An odd stride, so that a cycle of two does not look still.
                del self._middle[1::3], self._middle[1::2]
                self._stride *= 3
        return False

    def _shown(self, state: np.ndarray) -> np.ndarray:
        return self._layout.by_node(self._layout.split(state))[self.nodes]

    def replay(self, culprits: list[int], main: Orbit, others: list[Orbit]) -> Replay:
        frames = [*self._head, *self._middle, *self._tail]
        frames = [frame for frame in frames if frame[0] <= main.steps]
        iterations, states, step_sizes = zip(*frames, strict=True)
        last = states[-1].astype(np.float64)
        direction = _principal_axes(np.concatenate(states[:: len(states) // 8 + 1]), 1)[:, 0]
        among = self._edges[:, np.isin(self._edges, self.nodes).all(axis=0)]
        if among.shape[1] > MAX_EDGES:
            # The worst culprits keep their edges; the rest are sampled.
            ranks = np.random.default_rng(0).random(among.shape[1:])
            ranks -= np.isin(among, culprits[:10]).any(axis=0)
            among = among[:, np.sort(np.argpartition(ranks, MAX_EDGES)[:MAX_EDGES])]
        return Replay(
            nodes=self.nodes,
            edges=np.searchsorted(self.nodes, among).astype(np.int32),
            iterations=np.array(iterations, np.int32),
            values=_single([state @ direction for state in states]),
            step_sizes=np.array(step_sizes),
            distances=_single([np.linalg.norm(state - last, axis=1) for state in states]),
            residuals=main.residuals,
            sizes=main.sizes,
            trajectories=_trajectories([main, *others], np.array(iterations)),
        )


def _trajectories(orbits: list[Orbit], iterations: np.ndarray) -> np.ndarray:
    paths = np.array([orbit.path[np.minimum(iterations, orbit.steps)] for orbit in orbits])
    paths = _single(paths).astype(np.float64)
    if paths.shape[2] <= 2:
        return _single(np.pad(paths, [(0, 0), (0, 0), (0, 2 - paths.shape[2])]))
    # Each run weighs the same, or one that escapes would choose the plane alone.
    offsets = paths - paths[0, -1]
    reach = abs(offsets).max(axis=(1, 2), keepdims=True)
    weighted = offsets / np.where(reach > 0, reach, 1)
    return _single(paths @ _principal_axes(weighted.reshape(-1, paths.shape[2]), 2))


def _principal_axes(points: np.ndarray, count: int) -> np.ndarray:
    points = points.astype(np.float64)
    axes = np.linalg.eigh(points.T @ points)[1][:, ::-1][:, :count]
    return axes * np.where(axes.sum(axis=0) < 0, -1, 1)


def _single(values: np.ndarray | list[np.ndarray]) -> np.ndarray:
    return np.fmin(np.fmax(values, -FLOAT32_MAX), FLOAT32_MAX).astype(np.float32)
