"""The forward and the adjoint iteration under their bounds, and the debugger's verdict."""

from dataclasses import dataclass, replace

import numpy as np

from gnnviz.analysis.fixed_point.equation import Equation
from gnnviz.analysis.fixed_point.jacobian import Norm
from gnnviz.analysis.fixed_point.verdict import NetworkReport, judged
from gnnviz.analysis.network import Network
from gnnviz.convergence.bounds import a_posteriori, a_priori, damped_constant, residual_bound
from gnnviz.convergence.outcome import Outcome, Sequel
from gnnviz.convergence.solver import Solution
from gnnviz.training.threads import one_thread

MOST_FRAMES = 60


@dataclass(frozen=True, eq=False)
class Iteration:
    """Curves run from iteration 1 on. States are kept for some iterations, and some nodes."""

    outcome: Outcome
    approaches: bool  # whether further steps head for a fixed point, even if they do not arrive
    steps: int
    iterations: np.ndarray  # [frames]
    states: np.ndarray  # [frames, nodes, entries]
    step_sizes: np.ndarray  # [frames, nodes]: the 1-norm of each node's last step
    distances: np.ndarray  # [frames, nodes]: to the fixed point or, with none, to the last state
    predictions: np.ndarray | None  # [frames, items], of the forward iteration; empty for links
    reached: np.ndarray | None  # [frames, nodes], if states start at a few nodes and travel
    stops_short: bool  # whether further steps would carry them to more nodes
    norm: str  # the symbol of the one that q and the curves are in
    constant: float  # q: the most that a damped step can stretch a small change
    proven: bool  # whether q holds at every state
    residuals: np.ndarray
    errors: np.ndarray | None  # None unless further steps arrive at a fixed point

    @property
    def bound(self) -> np.ndarray:
        return residual_bound(self.residuals, self.constant)

    @property
    def error_bounds(self) -> tuple[np.ndarray, np.ndarray] | None:
        """A priori and a posteriori, which need a fixed point and q < 1."""
        if self.errors is None or not self.constant < 1:
            return None
        return a_priori(self.residuals, self.constant), a_posteriori(self.residuals, self.constant)


@one_thread()
def forward(network: Network, nodes: np.ndarray) -> Iteration:
    equation = Equation(network)
    solution, sequel, jacobian = equation.forward, equation.sequel, equation.jacobian
    first, last = (_reached(x).sum() for x in (solution.states[:2][-1], sequel.state))
    travels = 0 < 2 * first < last
    kept = (_evenly if travels else _kept)(len(solution.states))
    found = _iteration(equation, solution, sequel, kept, nodes, jacobian.norms[0])
    guessed = kept[:0] if network.task.links else kept
    return replace(
        found,
        predictions=np.array([equation.predictions(solution.states[t]) for t in guessed]),
        reached=_reached(found.states) if travels else None,
        stops_short=travels and _reached(solution.value).sum() < last,
        proven=jacobian.everywhere,
    )


@one_thread()
def adjoint(network: Network, nodes: np.ndarray) -> Iteration:
    """z → zJ contracts in the dual norm by as much as x → Jx does in the states' own."""
    equation = Equation(network)
    solution, sequel, dual = equation.adjoint, equation.adjoint_sequel, equation.jacobian.norms[1]
    return _iteration(equation, solution, sequel, _kept(len(solution.states)), nodes, dual)


@one_thread()
def diagnosis(network: Network) -> NetworkReport:
    """The verdict on the run that `forward` draws."""
    return judged(network)


def _kept(count: int) -> np.ndarray:
    """Every iteration at first, when most happens, and then fewer and fewer."""
    early = np.arange(min(count, MOST_FRAMES))
    if count <= MOST_FRAMES:
        return early
    half = MOST_FRAMES // 2
    return np.union1d(early[:half], np.geomspace(half, count - 1, half).round().astype(int))


def _evenly(count: int) -> np.ndarray:
    """For a signal that is to be seen moving at one speed."""
    return np.union1d(np.arange(0, count, -(-count // MOST_FRAMES)), [count - 1])


def _reached(state: np.ndarray) -> np.ndarray:
    return np.asarray(state.any(axis=-1))


def _iteration(
    equation: Equation,
    solution: Solution,
    sequel: Sequel,
    iterations: np.ndarray,
    nodes: np.ndarray,
    norm: Norm,
) -> Iteration:
    later = solution.states[1:]
    states = np.array([solution.states[t][nodes] for t in iterations])
    before = np.array([solution.states[max(0, t - 1)][nodes] for t in iterations])
    steps, limit = zip(later, solution.states, strict=False), sequel.limit
    return Iteration(
        outcome=sequel.outcome(solution),
        approaches=sequel.approaches,
        steps=len(solution.residuals),
        iterations=iterations,
        states=states,
        step_sizes=abs(states - before).sum(axis=2),
        distances=abs(states - (states[-1] if limit is None else limit[nodes])).sum(axis=2),
        predictions=None,
        reached=None,
        stops_short=False,
        norm=norm.symbol,
        constant=damped_constant(equation.jacobian.constant, equation.solver.damping),
        proven=True,
        residuals=np.array([norm.of(x - y) for x, y in steps]),
        errors=None if limit is None else np.array([norm.of(x - limit) for x in later]),
    )
