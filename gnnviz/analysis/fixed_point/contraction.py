"""How much F contracts, and whether runs from several starts meet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gnnviz.analysis.fixed_point.equation import Equation
from gnnviz.analysis.network import Network
from gnnviz.training.threads import one_thread

OTHER_STARTS = 4
FINAL_ITERATION = 200  # at which the runs' ends are compared
_MOST_FRAMES = 80
_PROJECTED_NODES = 2000


@dataclass(frozen=True, eq=False)
class Contraction:
    """Of the Jacobian at the forward iteration's last state."""

    epoch: int
    norm: float  # ‖J‖₁
    condition: float  # the model's own, for a single solution
    eigenvalues: np.ndarray  # complex, the largest first
    damped_eigenvalues: np.ndarray  # of the step that the network takes
    residuals: np.ndarray  # of the forward iteration, over the first

    @property
    def radius(self) -> float:
        return float(abs(self.eigenvalues[0]))

    @property
    def damped_radius(self) -> float:
        return float(abs(self.damped_eigenvalues[0]))


@one_thread()
def contraction(network: Network) -> Contraction:
    equation = Equation(network)
    residuals = equation.forward.residuals
    relative = residuals / (residuals[:1].sum() or 1)
    return Contraction(
        network.epoch,
        equation.jacobian.norm_1,
        equation.jacobian.condition,
        equation.eigenvalues,
        equation.damped_eigenvalues,
        relative,
    )


def contractions(networks: Sequence[Network]) -> list[Contraction]:
    return list(map(contraction, networks))


@dataclass(frozen=True, eq=False)
class Starts:
    """The run from zero, and then those from random states."""

    trajectories: np.ndarray  # [runs, frames, 2], along the directions in which they differ most
    gaps: np.ndarray  # [other runs, frames]: the 1-norm of the distance to the first
    node_gaps: np.ndarray  # [frames, nodes]: the largest such distance at each node
    final_gap: float  # between any two runs at FINAL_ITERATION, over the largest state


@one_thread()
def starts(network: Network, nodes: np.ndarray) -> Starts:
    equation = Equation(network)
    step, length = (
        equation.transition.step,
        np.clip(len(equation.forward.states) + 5, 25, _MOST_FRAMES),
    )
    # No step is small enough to stop it, not even in a run that stays at zero.
    solver = replace(equation.solver, tolerance=-math.inf, max_iterations=int(length))
    runs = [solver.solve(step, start, record=True).states for start in _starts(equation)]
    onwards = replace(solver, max_iterations=FINAL_ITERATION - int(length))
    ends = np.array([onwards.solve(step, run[-1]).value for run in runs])
    frames = min(map(len, runs))
    gaps = np.array(
        [[abs(run[t] - runs[0][t]).sum(axis=1) for t in range(frames)] for run in runs[1:]]
    )
    sample = nodes[:: len(nodes) // _PROJECTED_NODES + 1]
    states = np.array([[state[sample].ravel() for state in run[:frames]] for run in runs])
    final_gap = float(np.ptp(ends, axis=0).max() / (np.abs(ends).max() or 1))
    return Starts(_in_a_plane(states), gaps.sum(axis=2), gaps.max(axis=0)[:, nodes], final_gap)


def _starts(equation: Equation) -> list[np.ndarray]:
    """Zero, and then random states of the run's own size."""
    size = 2 * float(np.sqrt(np.mean(equation.forward.states[:5][-1] ** 2))) or 1.0
    random, shape = np.random.default_rng(0), equation.transition.start.shape
    # All nodes lean one way, as noise alone would average out in a step or two.
    others = (
        random.normal(size=shape[1]) + random.normal(size=shape) / 2 for _ in range(OTHER_STARTS)
    )
    return [equation.transition.start, *(size * start for start in others)]


def _in_a_plane(states: np.ndarray) -> np.ndarray:
    flat = states.reshape(-1, states.shape[2])
    scale = np.abs(flat).max() or 1
    centred = flat / scale - (flat / scale).mean(axis=0)
    spreads, mixes = np.linalg.eigh(centred @ centred.T)
    points = mixes[:, :-3:-1] * np.sqrt(spreads[:-3:-1].clip(min=0)) * scale
    points = points - points[0]
    # Signs that do not flip from one epoch to the next.
    points *= np.where(points[states.shape[1]] < 0, -1, 1)
    return points.reshape(*states.shape[:2], 2)
