"""A graph under several numberings, with what two networks make of each."""

from typing import Any

import numpy as np

from gnnviz.analysis.network import Network
from gnnviz.analysis.symmetry import Shuffled, shuffled, shuffled_in_order
from gnnviz.datasets.task import Task
from gnnviz.figures.focus import Focus
from gnnviz.figures.payload import Payload
from gnnviz.figures.predictions import predicted
from gnnviz.params import counted


def both_shuffled(network: Network, focus: Focus) -> tuple[Shuffled, Shuffled]:
    """Of the drawn nodes: by this network, and by one that reads neighbours in order."""
    nodes = focus.scene.nodes[focus.scene.nodes < focus.task.graph.node_count]
    own, seed = shuffled(network.on(focus.task), nodes), network.setup.experiment.seed
    return own, shuffled_in_order(seed, focus.whole, focus.task, nodes)


def renumbered(network: Network, focus: Focus, shuffle: int = 0) -> Payload:
    own, in_order = both_shuffled(network, focus)
    values = {
        "numbers": own.numbers,
        "shuffle": shuffle,
        "networks": [_network(found, focus) for found in (own, in_order)],
    }
    data = {"nodes": own.numbers[0], "numbers": own.numbers, "items": own.items}
    for prefix, found in (("", own), ("in order/", in_order)):
        data |= {f"{prefix}predictions": found.predictions, f"{prefix}outputs": found.readings}
    return Payload("symmetry", values, (focus.scene,), data)


def sentence(found: Shuffled, frame: int, task: Task) -> str:
    changed, move = int(found.changed[frame].sum()), found.moves[frame]
    if not frame:
        return "These are its outputs with the data's own numbers. Shuffle them."
    if not move:
        return f"The same answer: no {task.level}'s output moved, beyond rounding."
    if not changed:
        return f"It depends on the numbers: outputs moved by up to {move:.2g}."
    share = f"{changed} of {counted(len(found.items), task.level)}"
    return f"It changed its mind on {share}, in the same graph."


def _network(found: Shuffled, focus: Focus) -> dict[str, Any]:
    task, nodes, frames = focus.task, focus.scene.nodes, range(len(found.numbers))
    predictions = np.zeros((len(frames), len(task.targets)), found.predictions.dtype)
    changed = np.zeros(predictions.shape, dtype=bool)
    predictions[:, found.items], changed[:, found.items] = found.predictions, found.changed
    return {
        "title": found.title,
        "field": predicted(task, predictions, nodes),
        "changed": task.per_node(changed.T, False)[nodes].T,
        "readings": found.readings,
        "moved": found.moves > 0,
        "sentences": [sentence(found, frame, task) for frame in frames],
    }
