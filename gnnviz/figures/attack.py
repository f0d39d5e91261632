"""An attack's changes on the graph, one at a time, with its margins beside random ones."""

from typing import Any

import numpy as np

from gnnviz.analysis.attack import Attack, attack
from gnnviz.analysis.network import Network
from gnnviz.datasets.edits import has_edge
from gnnviz.figures.focus import Focus
from gnnviz.figures.inspect import surroundings
from gnnviz.figures.payload import Payload
from gnnviz.figures.predictions import predicted, truth, verdict
from gnnviz.figures.scene import Scene, scene_of_part
from gnnviz.params import counted


def attacked(network: Network, focus: Focus, node: int | None, budget: int) -> Payload:
    """Without a `node`, a typical one is attacked."""
    network = network.on(focus.task)
    found = attack(network, node, budget)
    task, steps, changes = network.task, found.steps, found.steps[-1].changes
    scene = _with_changes(found, focus.at(found.node))
    predictions = np.array([step.predictions for step in steps])
    margins = np.array([step.margin for step in steps])
    flipped = (predictions != predictions[0]) & (predictions >= 0)
    values: dict[str, Any] = surroundings(network, scene, found.node) | {
        "field": predicted(task, predictions, scene.nodes),
        "flipped": task.per_node(flipped.T, False)[scene.nodes].T,
        "changes": [
            {
                "ends": pair,
                "removed": has_edge(task.graph, *pair),
                "names": [*map(network.label, pair)],
            }
            for pair in changes
        ],
        "margins": margins.tolist(),
        "answers": [task.class_titles[step.prediction] for step in steps],
        "chances": network.objective.gives_probabilities and [step.chance for step in steps],
        "random": found.random.tolist(),
        "succeeded": found.flipped,
        "sentence": sentence(found, network, budget),
        "tried": found.tried,
    }
    item = network.item(found.node) or 0
    values["verdict"] = f"At first {verdict(network, item)}, true {truth(task, item)}"
    if task.level == "graph":
        values |= {"title": task.graph_title(0), "node": -1, "flipped": values["flipped"] & False}
    data = {
        "node": found.node,
        "changes": np.array(changes, dtype=int).reshape(-1, 2),
        "removed": np.array([has_edge(task.graph, *pair) for pair in changes], dtype=bool),
        "margins": margins,
        "random margins": found.random,
    }
    return Payload("attack", values, (scene,), data)


def sentence(found: Attack, network: Network, budget: int) -> str:
    first, last = (network.task.class_titles[found.steps[k].prediction] for k in (0, -1))
    count = len(found.steps) - 1
    if not count:
        return f"No change that was tried weakens the prediction {first}."
    changes = counted(count, "change")
    if not found.flipped:
        end = "Allow more changes." if count == budget else "No further one that was tried helps."
        return f"After {changes}, the prediction is still {first}. {end}"
    return (
        f"{changes} flipped the prediction from {first} to {last}. As many random changes did so "
        f"in {found.random_flips} of {len(found.random)} tries."
    )


def _with_changes(found: Attack, focus: Focus) -> Scene:
    """Of a large graph, the node's surroundings and the far ends of the new edges."""
    ends = np.array(found.steps[-1].changes, dtype=int).ravel()
    if np.isin(ends, focus.scene.nodes).all():
        return focus.scene
    real = focus.scene.nodes[focus.scene.nodes < focus.task.graph.node_count]
    note = f"{focus.note.removesuffix('.')}, and those of the changes."
    return scene_of_part(focus.task, np.union1d(real, ends), note)
