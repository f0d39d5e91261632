"""What a network gives when the same graph's nodes have other numbers."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from gnnviz.analysis.network import Network
from gnnviz.analysis.what_if import readings, refuse_slow_repeats
from gnnviz.datasets.task import Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.sample import subgraph
from gnnviz.link import SHUFFLES
from gnnviz.models.parts.in_order import InOrder
from gnnviz.models.parts.spec import ModelSpec
from gnnviz.models.parts.trees import TreeSpec
from gnnviz.training.experiment import Experiment, Training
from gnnviz.training.objective import LinkPrediction
from gnnviz.training.run import Run

_ROUNDING = 1e-4  # as a share of the largest output
_EPOCHS, _FEWEST_EPOCHS = 60, 5
_TRAINING_WORK = 2_000_000  # epochs times nodes and edges


@dataclass(frozen=True, eq=False)
class Shuffled:
    """Frame 0 has the data's own numbers. Items keep their places from frame to frame."""

    title: str
    numbers: np.ndarray  # [frames, nodes]: the number that each reported node is given
    items: np.ndarray  # those that the arrays below are of: all that lie among those nodes
    predictions: np.ndarray  # [frames, items]
    readings: np.ndarray  # [frames, items]: of the class that is predicted at first, or the number
    moves: np.ndarray  # [frames]: the largest change in any reading, or 0 if it is mere rounding
    changed: np.ndarray  # [frames, items]: whether the class is another than at first


def shuffled(network: Network, nodes: np.ndarray) -> Shuffled:
    """All nodes get other numbers, and keep their features and edges. These sorted `nodes` are
    the ones that are reported."""
    task, random = network.task, np.random.default_rng(1)
    if why := why_no_shuffle(task, network.spec):
        raise GnnvizError(why)
    refuse_slow_repeats(network)
    graph = task.graph
    count = graph.node_count
    numbers = np.array([np.arange(count), *(random.permutation(count) for _ in range(SHUFFLES))])
    items = {"node": nodes, "graph": np.zeros(1, dtype=int)}.get(task.level)
    if items is None:
        ends = np.column_stack([graph.senders, graph.receivers])[graph.listed]
        items = np.flatnonzero(np.isin(ends, nodes).all(axis=1))
    predictions, read = [], []
    for new in numbers:
        renumbered, places = _renumbered(task, new)
        after = network.on(renumbered)
        predictions.append(after.predictions[places[items]])
        read.append(readings(after)[places[items]])
    values, classes = np.array(read), np.array(predictions)
    moves = np.abs(values - values[0]).max(axis=(1, 2), initial=0)
    moves[moves <= _ROUNDING * np.abs(values[0]).max(initial=0)] = 0
    changed = (classes != classes[0]) & (moves > 0)[:, None] & (task.values is None)
    first = values[:, np.arange(len(items)), values[0].argmax(axis=1)]
    return Shuffled(network.spec.title, numbers[:, nodes], items, classes, first, moves, changed)


def shuffled_in_order(seed: int, whole: Task, part: Task, nodes: np.ndarray) -> Shuffled:
    """The same for a network that reads neighbours in order, trained afresh on the `whole` task
    of a run. `part` is that task or, of a collection, the one graph that is shuffled."""
    return shuffled(_trained_in_order(seed, whole).on(part), nodes)


@lru_cache(1)  # while the other network trains, each of its epochs is set beside this one
def _trained_in_order(seed: int, whole: Task) -> Network:
    size = whole.graph.node_count + len(whole.graph.senders)
    epochs = int(np.clip(_TRAINING_WORK // size, _FEWEST_EPOCHS, _EPOCHS))
    training = Training(epochs=epochs, keep="last")
    run = Run(Experiment("", InOrder(dropout=0), training, seed), whole)
    run.finish()
    return Network.at(run, run.epoch)


def why_no_shuffle(task: Task, spec: ModelSpec) -> str:
    if task.links:
        return LinkPrediction.refusal
    if spec.watched and not task.part_numbers.any():
        return "A second network is trained for comparison, so the outputs must match targets."
    if task.vocabulary:
        return "A sentence's words have an order, so they cannot be shuffled. Choose other data."
    if isinstance(spec, TreeSpec) and not task.graph.directed:
        return (
            "Without arrows, this model takes the first node as the root, so a shuffle would make "
            "another tree. Choose another model."
        )
    return ""


def _renumbered(task: Task, new: np.ndarray) -> tuple[Task, np.ndarray]:
    """A task for predicting only, and the place in it of each item of the old one."""
    graph, count = task.graph, len(new)
    # A user's model is given its other tensors, such as positions, by the nodes' origins.
    origins = (np.arange(count) if graph.origins is None else graph.origins)[new.argsort()]
    moved = replace(subgraph(graph, new.argsort()), graph_of=graph.graph_of, origins=origins)
    places = new if task.level == "node" else np.zeros(1, dtype=int)
    if task.level == "edge":
        ends = new[np.column_stack([graph.senders, graph.receivers])[graph.listed]]
        keys = (ends if graph.directed else np.sort(ends, axis=1)) @ [1, count]
        places = keys.argsort().argsort()
    return replace(task, graph=moved), places
