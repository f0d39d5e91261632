"""What an embedding's frames show: a layer over the epochs, the layers, or the iterations."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from propcache.api import cached_property
from scipy import sparse

from gnnviz.embedding.health import Activations
from gnnviz.models.parts.spec import OUTPUT_LAYER
from gnnviz.training.moment import Moment
from gnnviz.training.probe import Probe
from gnnviz.training.run import Run, one_thread
from gnnviz.ui.scene import scene_of_items

RAW = "Raw features"
MOST_FRAMES = 14


@dataclass(frozen=True)
class Shot:
    """One frame's rows, one for each point of the run's `scene_of_items`. Worked out when asked."""

    label: str
    take: Callable[[], tuple[Activations, np.ndarray]]

    @cached_property
    def _taken(self) -> tuple[Activations, np.ndarray]:
        return self.take()

    @property
    def activations(self) -> Activations:
        return self._taken[0]

    @property
    def predictions(self) -> np.ndarray:
        return self._taken[1]


def at_epoch(run: Run, epoch: int, layer: str, label: str = "") -> Shot:
    return Shot(label or f"Epoch {epoch}", lambda: _chosen(run, _layers(run, epoch), layer))


def over_epochs(run: Run, layer: str) -> list[Shot]:
    recorded = sorted(run.snapshots.by_epoch)
    return [at_epoch(run, recorded[place], layer) for place in _spaced(len(recorded), 1.8)]


def over_layers(run: Run, epoch: int) -> list[Shot]:
    layers = _layers(run, epoch)
    names = [RAW, *sorted(layers, key=lambda name: (name == OUTPUT_LAYER, name == "Graph vector"))]
    return [Shot(names[i], partial(_chosen, run, layers, names[i])) for i in _spaced(len(names), 1)]


def over_iterations(run: Run, epoch: int) -> list[Shot]:
    """From the first step on: every state is zero before it."""
    probe, items = Probe(run.setup, run.snapshots.nearest(epoch)[1]), scene_of_items(run.task).nodes
    with one_thread():
        states = probe.forward.states[1:] or probe.forward.states

    def take(state: np.ndarray) -> tuple[Activations, np.ndarray]:
        rows = torch.from_numpy(state)
        with one_thread():
            guesses = run.objective.predict(probe.model.read_out(rows, probe.labels))
            if run.task.level == "graph":
                return run.setup.of_items(rows).numpy()[items], probe.predictions(state)[items]
        return state[items], guesses[items]

    return [Shot(f"Iteration {t + 1}", partial(take, states[t])) for t in _spaced(len(states), 2.5)]


def layer_names(run: Run) -> list[str]:
    return list(Moment(run, 0).layers_of(np.zeros(1, dtype=int)))


def _spaced(count: int, power: float) -> list[int]:
    """Places from the first to the last, closer together at the start, when most happens."""
    if count <= MOST_FRAMES:
        return list(range(count))
    steps = np.arange(MOST_FRAMES)
    return (
        (steps + ((count - MOST_FRAMES) * (steps / steps[-1]) ** power).round())
        .astype(int)
        .tolist()
    )


def _layers(run: Run, epoch: int) -> dict[str, np.ndarray]:
    return Moment(run, epoch).layers_of(scene_of_items(run.task).nodes)


def _chosen(run: Run, layers: dict[str, np.ndarray], name: str) -> tuple[Activations, np.ndarray]:
    guesses = run.objective.predict(torch.from_numpy(layers[OUTPUT_LAYER]))
    return _features(run) if name == RAW else layers[name], guesses


def _features(run: Run) -> Activations:
    """Of a graph in a collection, the mean over its nodes."""
    task, items = run.task, scene_of_items(run.task).nodes
    if task.level != "graph":
        return task.on_nodes.graph.features[items]
    owners = task.graph.graph_of
    means = sparse.csr_array((1 / np.bincount(owners)[owners], (owners, np.arange(len(owners)))))
    return means[items] @ task.graph.features
