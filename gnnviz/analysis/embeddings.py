"""Activations as points in the plane: of one layer, or over epochs, layers or iterations."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from propcache.api import cached_property
from scipy import sparse

from gnnviz.analysis.fixed_point.equation import Equation
from gnnviz.analysis.network import Network, in_order
from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.embedding.frames import Frame, Method, frame_of
from gnnviz.embedding.health import Activations
from gnnviz.embedding.quality import nearest
from gnnviz.models.parts.spec import OUTPUT_LAYER
from gnnviz.training.threads import one_thread

RAW = "Raw features"
MOST_FRAMES = 14
NEAREST = 8


@dataclass(frozen=True, eq=False)
class Stage:
    """What one frame is of: a row and a prediction for each point, worked out when asked for."""

    label: str
    compute: Callable[[], tuple[Activations, np.ndarray]]

    @cached_property
    def _computed(self) -> tuple[Activations, np.ndarray]:
        return self.compute()

    @property
    def activations(self) -> Activations:
        return self._computed[0]

    @property
    def predictions(self) -> np.ndarray:
        return self._computed[1]


class Embedding:
    """A frame for each stage. t-SNE is slow, so they are worked out one at a time."""

    def __init__(self, stages: Sequence[Stage], method: Method, classes: np.ndarray | None) -> None:
        """Without `classes`, nothing is measured, which suits a picture that follows training."""
        self.stages, self.method, self.classes = stages, method, classes
        self.ready: tuple[Frame, ...] = ()

    @property
    def done(self) -> bool:
        return len(self.ready) == len(self.stages)

    @property
    def shown(self) -> Sequence[Frame]:
        """Until t-SNE's first frame is ready, PCA's stands in for it."""
        return self.ready or self._sketch

    def advance(self, start: np.ndarray | None = None) -> None:
        """Work out the next frame. It sets out from the last one's points, or else from `start`."""
        if not self.done:
            drawn = (frame.picture.points for frame in reversed(self.ready))
            start = next((points for points in drawn if points is not None), start)
            layer = self.stages[len(self.ready)].activations
            self.ready += (frame_of(layer, start, self.method, self.classes),)

    def neighbours(self, points: np.ndarray) -> list[np.ndarray]:
        """For each frame that is shown, [points, nearest] in the layer itself."""
        none = np.zeros((len(points), 0), dtype=int)
        return [
            none if frame.picture.points is None else nearest(stage.activations, points, NEAREST)
            for stage, frame in zip(self.stages, self.shown, strict=False)
        ]

    @cached_property
    def _sketch(self) -> list[Frame]:
        return [frame_of(self.stages[0].activations, None, Method(), None)]


def layer_names(network: Network) -> list[str]:
    """The first is the best to look at."""
    return [*network.layers_of(np.zeros(1, dtype=int)), RAW]


def at_epoch(network: Network, items: np.ndarray, layer: str) -> Stage:
    """`items` are nodes of the task as it is drawn or, of a collection, graphs."""
    # Of a copy, so that the stage keeps these rows alive and not every layer's.
    return Stage(
        f"Epoch {network.epoch}",
        lambda: _chosen(network, items, copy(network).layers_of(items), layer),
    )


def spaced_epochs(epochs: Iterable[int]) -> list[int]:
    """As many as have a frame."""
    ordered = sorted(epochs)
    return [ordered[place] for place in _spaced(len(ordered), 1.8)]


def over_layers(network: Network, items: np.ndarray) -> list[Stage]:
    layers = network.layers_of(items)
    names = [RAW, *in_order(layers)]
    chosen = (names[place] for place in _spaced(len(names), 1))
    return [Stage(name, partial(_chosen, network, items, layers, name)) for name in chosen]


@one_thread()
def over_iterations(network: Network, items: np.ndarray) -> list[Stage]:
    """From the first step on: every state is zero before it."""
    equation = Equation(network)
    states = equation.forward.states[1:] or equation.forward.states

    @one_thread()
    def compute(state: np.ndarray) -> tuple[Activations, np.ndarray]:
        rows = torch.from_numpy(state)
        if network.task.level == "graph":
            return network.setup.of_items(rows).numpy()[items], equation.predictions(state)[items]
        guesses = _guesses(network, equation.model.read_out(rows, equation.labels))
        return state[items], guesses[items]

    chosen = _spaced(len(states), 2.5)
    return [Stage(f"Iteration {t + 1}", partial(compute, states[t])) for t in chosen]


def raw_features(task: Task, items: np.ndarray) -> Activations:
    """Of a graph in a collection, the mean over its nodes."""
    if task.level != "graph":
        return task.on_nodes.graph.features[items]
    owners = task.graph.graph_of
    means = sparse.csr_array((1 / np.bincount(owners)[owners], (owners, np.arange(len(owners)))))
    return means[items] @ task.graph.features


def _spaced(count: int, power: float) -> list[int]:
    """Places from the first to the last, closer together at the start, when most happens."""
    if count <= MOST_FRAMES:
        return list(range(count))
    steps = np.arange(MOST_FRAMES)
    skipped = ((count - MOST_FRAMES) * (steps / steps[-1]) ** power).round()
    return (steps + skipped).astype(int).tolist()


def _guesses(network: Network, outputs: torch.Tensor) -> np.ndarray:
    """Where links are predicted, no node has one."""
    if network.task.links:
        return np.full(len(outputs), UNLABELLED)
    return network.objective.predict(outputs)


def _chosen(
    network: Network, items: np.ndarray, layers: dict[str, np.ndarray], name: str
) -> tuple[Activations, np.ndarray]:
    guesses = _guesses(network, torch.from_numpy(layers[OUTPUT_LAYER]))
    # A user's model that iterates until it settles has more layers at some epochs than at others.
    rows = layers.get(name, layers[in_order(layers)[-2:][0]])
    return raw_features(network.task, items) if name == RAW else rows, guesses
