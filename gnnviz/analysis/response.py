"""The frequency response of any network, measured by back-propagation at the real features."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from gnnviz.analysis.network import Network
from gnnviz.analysis.recordable import recordable
from gnnviz.analysis.response_jacobian import Sketch, differentiable
from gnnviz.convergence.solver import Status
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.collection import batch
from gnnviz.graphs.graph import Graph
from gnnviz.spectral.response import (
    EXACT_NODES,
    LAPLACIANS,
    Axis,
    Energies,
    ExactAxis,
    Frequencies,
    laplacians_of,
)
from gnnviz.training.threads import one_thread

Measurement = Mapping[str, np.ndarray]

MOST_LAYERS = 4
_CHEAP_NODES, _LARGE_NODES = 1000, 10_000
_SAMPLED_NODES, _SAMPLED_VALUES = 3000, 5_000_000  # of a collection
_TIE = 1e-5  # of the leaked share. Within it, the more usual Laplacian is named.


@dataclass(frozen=True, eq=False)
class Response:
    """From the features to each of a few layers, over the eigenvalues of one Laplacian.

    A change of length 1 at an eigenvalue, spread over all features at random, changes the layer by
    `gain` as a filter would and by `leak` in other ways, as root mean square lengths.
    """

    laplacian: Frequencies
    eigenvalues: np.ndarray  # ascending
    shares: np.ndarray  # of the graph's eigenvalues, that each stands for
    density: np.ndarray  # the same in equal bins from 0 to 2
    gain: np.ndarray  # [layers, eigenvalues]
    leak: np.ndarray  # [layers, eigenvalues]

    @property
    def leaked(self) -> np.ndarray:
        """[layers]: the share of the energy that no filter accounts for."""
        gain, leak = (np.square(each) @ self.shares for each in (self.gain, self.leak))
        return np.divide(leak, gain + leak, out=np.zeros_like(leak), where=leak > 0)

    def to_dict(self) -> dict[str, np.ndarray | str]:
        """Of the last layer."""
        curves = {"eigenvalue": self.eigenvalues, "gain": self.gain[-1], "leak": self.leak[-1]}
        return {key: v.copy() for key, v in curves.items()} | {"laplacian": self.laplacian.name}


def responses(measured: Measurement) -> list[Response]:
    """One for each Laplacian that was tried."""
    parts = np.split(np.arange(len(measured["eigenvalue"])), measured["points"].cumsum()[:-1])
    return [
        Response(
            LAPLACIANS[place],
            measured["eigenvalue"][part],
            measured["share"][part],
            density,
            measured["gain"][:, part],
            measured["leak"][:, part],
        )
        for place, density, part in zip(
            measured["laplacians"], measured["density"], parts, strict=True
        )
    ]


def response(measured: Measurement) -> Response:
    """Over the Laplacian by which the last layer leaks least."""
    tried = responses(measured)
    least = min(each.leaked[-1] for each in tried)
    return next(each for each in tried if each.leaked[-1] <= least + _TIE)


def is_cheap(task: Task) -> bool:
    """Whether it can be measured again and again while it trains."""
    return _size(task) <= _CHEAP_NODES


def epochs_to_measure(task: Task, recorded: Collection[int], last: int) -> list[int]:
    """The first, the last, and powers of two, which snapshots keep and a longer run shares."""
    size = _size(task)
    powers = range(2, 20) if size <= _CHEAP_NODES else range(4, 20 * (size <= _LARGE_NODES), 2)
    wanted = {min(recorded), *(2**power for power in powers)}
    return [*sorted(epoch for epoch in wanted if epoch in recorded and epoch < last), last]


@recordable("response", response)
@one_thread()
def measure(network: Network) -> dict[str, np.ndarray]:
    """All that needs the model. Each Laplacian's `points` eigenvalues follow those of the last."""
    graph = _graph_of(network)
    encoding, x = differentiable(network, graph)
    layers = [*encoding.hidden.values(), *[encoding.scores] * (encoding.pooled is None)]
    places = [place for place, h in enumerate(layers) if len(h) == graph.node_count]
    if not places:
        raise GnnvizError(
            "A frequency response compares two signals on the nodes, and no layer of this network "
            "has a vector for each node. Look at its influence instead."
        )
    even = np.unique(np.linspace(0, len(places) - 1, MOST_LAYERS).round().astype(int))
    places = [places[each] for each in even]
    tried = laplacians_of(graph)
    axes = [LAPLACIANS[place].on(graph) for place in tried]
    by_layer = [_energies(layers[place], x, axes, place == places[-1]) for place in places]
    gain, leak = np.sqrt(np.stack(by_layer, axis=1) / max(1, graph.feature_count))
    solution = encoding.solution
    return {
        "laplacians": np.array(tried),
        "points": np.array([len(axis.eigenvalues) for axis in axes]),
        "eigenvalue": np.concatenate([axis.eigenvalues for axis in axes]),
        "share": np.concatenate([axis.shares for axis in axes]),
        "density": np.array([axis.density for axis in axes]),
        "layers": np.array(places),
        "gain": gain,
        "leak": leak,
        "nodes": np.array([graph.node_count]),
        "settled": np.array([int(not solution or solution.status is Status.CONVERGED)]),
    }


def sampled_graphs(task: Task) -> np.ndarray:
    """Those of a collection that are measured, evenly spaced."""
    graph = task.graph
    nodes = min(_SAMPLED_NODES, _SAMPLED_VALUES / max(1, graph.feature_count))
    count = int(np.clip(graph.graph_count * nodes / graph.node_count, 1, graph.graph_count))
    return np.arange(count) * graph.graph_count // count


def _graph_of(network: Network) -> Graph:
    task = network.task
    if task.level != "graph" or len(chosen := sampled_graphs(task)) == task.graph.graph_count:
        return network.graph
    return network.setup.as_seen(batch(task.graph, chosen))


def _size(task: Task) -> int:
    if task.level == "graph":
        return min(_SAMPLED_NODES, task.graph.node_count)
    return task.on_nodes.graph.node_count


def _energies(h: Tensor, x: Tensor, axes: Sequence[Axis], last: bool) -> np.ndarray:
    """[2, points]: the squared gain and leak of one layer, over all pairs of channels."""
    small = len(x) <= EXACT_NODES
    sketch = Sketch(h.flatten(1), x, 16 if small or last else 8, EXACT_NODES if small else 32)
    if not sketch.size:
        return np.zeros((2, sum(len(axis.eigenvalues) for axis in axes)))
    jacobian = sketch.whole() if small else np.zeros(0)
    found: list[Energies] = [
        axis.energies(jacobian)
        if isinstance(axis, ExactAxis)
        else axis.energies(sketch.pull, sketch.outputs)
        for axis in axes
    ]
    return np.hstack(found) * (sketch.size**2 / sketch.captured())
