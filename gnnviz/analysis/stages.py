"""A whole network as a row of stages, each a table of numbers with the loss's gradient."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gnnviz.analysis.network import Network
from gnnviz.analysis.workings import Term, received
from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.graphs.graph import Matrix
from gnnviz.models.parts.recurrent import FixedPointModel
from gnnviz.models.parts.spec import OUTPUT_LAYER
from gnnviz.models.parts.workings import Step
from gnnviz.training.threads import one_thread

INPUT, UNROLLED, PREDICTION = "Input", "Unrolled in time", "Prediction"
MOST_LAYERS = 6
MOST_STEPS = 5  # of one layer
FIRST_ITERATIONS = 3


@dataclass(frozen=True, eq=False)
class Stage:
    layer: str
    kind: str  # a step's operation, or input, step, iteration, readout, softmax or loss
    values: np.ndarray  # [rows, width]
    gradient: np.ndarray | None = None  # of the loss
    step: Step | None = None
    weight_gradient: np.ndarray | None = None  # of the step's weights
    title: str = ""


@dataclass(frozen=True, eq=False)
class Gradients:
    """Of the loss on the training items, without dropout or any penalty."""

    steps: dict[tuple[str, int], np.ndarray] = field(default_factory=dict)  # by layer and place
    step_weights: dict[tuple[str, int], np.ndarray] = field(default_factory=dict)
    weights: dict[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Pass:
    stages: list[Stage]
    loss: float  # NaN if nothing is marked for training
    gradients: Gradients
    left_out: bool  # whether some layers or steps are


@one_thread()
def whole_pass(network: Network, nodes: np.ndarray, item: int = 0) -> Pass:
    """The rows of these nodes. Of a collection, `network` is on the one graph `item`."""
    found, workings = gradients(network, item), network.workings
    layers = _ends(list(workings), MOST_LAYERS)
    stages = [Stage(INPUT, "input", _dense(network.graph.features[nodes]))]
    if isinstance(network.model, FixedPointModel):
        stages += _unrolled(network, network.model, nodes)
    left_out = len(layers) < len(workings)
    for layer in layers:
        left_out |= len(workings[layer]) > MOST_STEPS
        for place, step in _ends(list(enumerate(workings[layer])), MOST_STEPS):
            gradient = found.steps.get((layer, place))
            stages.append(
                Stage(
                    layer,
                    step.operation or "step",
                    step.value.detach().numpy()[nodes],
                    None if gradient is None else gradient[nodes],
                    step,
                    found.step_weights.get((layer, place)),
                )
            )
    stages += _prediction(network, nodes, item)
    loss = _loss(network, network.outputs, item)
    return Pass(stages, np.nan if loss is None else loss.item(), found, left_out)


@one_thread()
def gradients(network: Network, item: int = 0) -> Gradients:
    """At every step of a chain of plain operations, and otherwise at each layer's last."""
    if _loss(network, network.outputs, item) is None:
        return Gradients()
    setup, graph, workings = network.setup, network.graph, network.workings
    # A model of its own, since others may be using the network's at this moment.
    model = setup.model_with(network.weights).to(network.dtype).requires_grad_(True)
    values: dict[tuple[str, int], Tensor] = {}
    factors: dict[tuple[str, int], Tensor] = {}
    with torch.enable_grad():
        if all(step.operation for steps in workings.values() for step in steps):
            chain = model.workings(graph)
            for layer, steps in chain.items():
                for place, step in enumerate(steps):
                    values[layer, place] = step.value
                    factors |= {} if step.weights is None else {(layer, place): step.weights}
            outputs = setup.of_items(chain[OUTPUT_LAYER][-1].value, graph)
        else:
            encoding = model(graph)
            ends = encoding.hidden | {OUTPUT_LAYER: encoding.scores}
            for layer, steps in workings.items():
                last = steps[-1].value
                if layer in ends and ends[layer].shape == last.shape:
                    values[layer, len(steps) - 1] = ends[layer]
            outputs = setup.outputs(encoding, graph)
        loss = _loss(network, outputs, item)
        if loss is None or not loss.requires_grad:
            return Gradients()
        values = {key: value for key, value in values.items() if value.requires_grad}
        for value in values.values():
            value.retain_grad()
        model.backward(loss)
    weights: dict[str, Tensor] = dict(model.named_parameters())
    return Gradients(_gradients_of(values), _gradients_of(factors), _gradients_of(weights))


@one_thread()
def terms_at(network: Network, step: Step, node: int) -> list[Term]:
    """What a step combines at one node: its own terms, the largest that arrive, and the rest."""
    own = [
        Term(label, (term[node] if term.dim() > 1 else term).numpy())
        for label, term in step.own.items()
    ]
    return own + (received(network, step.arriving(node), step.combine) if step.arriving else [])


def _gradients_of(tensors: dict[Any, Tensor]) -> dict[Any, np.ndarray]:
    found = {key: tensor.grad for key, tensor in tensors.items()}
    return {key: each.to_dense().numpy() for key, each in found.items() if each is not None}


def _loss(network: Network, outputs: Tensor, item: int) -> Tensor | None:
    rows = _judged(network.task)
    if not len(rows):
        return None
    items = np.array([item]) if network.task.level == "graph" else rows
    return network.objective.loss_of(outputs[rows], items)


def _judged(task: Task) -> np.ndarray:
    """The items that the loss is of: those for training, or the one graph if it has an answer."""
    return np.flatnonzero(task.targets != UNLABELLED) if task.level == "graph" else task.split.train


def _unrolled(network: Network, model: FixedPointModel, nodes: np.ndarray) -> list[Stage]:
    transition = model.transition(network.graph, model.labels(network.graph))
    solver = replace(model.solver, max_iterations=FIRST_ITERATIONS)
    states = solver.solve(transition.step, transition.start, record=True).states
    return [
        Stage(UNROLLED, "iteration", state[nodes], title=f"t = {time}")
        for time, state in enumerate(states)
    ]


def _prediction(network: Network, nodes: np.ndarray, item: int) -> list[Stage]:
    """A row for each node, or one for the whole graph. The loss is NaN where it does not count."""
    task, objective, stages = network.task, network.objective, []
    if task.level == "graph":
        scores, items, trained = network.outputs, np.array([item]), task.targets != UNLABELLED
        stages.append(Stage(PREDICTION, "readout", scores.numpy()))
    else:
        scores, trained = network.encoding.scores[nodes], task.on_nodes.part_numbers[nodes] == 1
        items = task.per_node(np.arange(len(task.targets)))[nodes]
    if objective.gives_probabilities:
        stages.append(Stage(PREDICTION, "softmax", scores.softmax(dim=1).numpy()))
    if len(_judged(task)):
        losses = np.full((len(items), 1), np.nan)
        for row in np.flatnonzero(trained):
            losses[row] = objective.loss_of(scores[row : row + 1], items[row : row + 1]).item()
        stages.append(Stage(PREDICTION, "loss", losses))
    return stages


def _ends(entries: list[Any], most: int) -> list[Any]:
    return entries if len(entries) <= most else entries[: most - 2] + entries[-2:]


def _dense(rows: Matrix) -> np.ndarray:
    return np.asarray(rows if isinstance(rows, np.ndarray) else rows.toarray(), dtype=float)
