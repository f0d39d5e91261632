"""A whole network as a row of stages, each a table of numbers with the loss's gradient."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gnnviz.analysis.network import Network
from gnnviz.analysis.workings import Term, received
from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.graphs.graph import Matrix
from gnnviz.models.parts.layers import Stack
from gnnviz.models.parts.recurrent import FixedPointModel
from gnnviz.models.parts.spec import OUTPUT_LAYER, Encoding, Model
from gnnviz.models.parts.workings import Step, Workings
from gnnviz.training.threads import one_thread

INPUT, UNROLLED, PREDICTION = "Input", "Unrolled in time", "Prediction"
MOST_LAYERS = 6
MOST_STEPS = 5  # of one layer
FIRST_ITERATIONS = 3
_MOST_RETURNING = 5000  # nodes, since each row that is shown costs a backward pass

Place = tuple[str, int]  # a layer, and one of its steps


@dataclass(frozen=True, eq=False)
class Stage:
    layer: str
    kind: str  # a step's operation, or input, step, iteration, readout, softmax or loss
    values: np.ndarray  # [rows, width]
    gradient: np.ndarray | None = None  # of the loss
    step: Step | None = None
    weight_gradient: np.ndarray | None = None  # of the step's weights
    title: str = ""
    returned: np.ndarray | None = None  # see `_returned`


@dataclass(frozen=True, eq=False)
class Gradients:
    """Of the loss on the training items, without dropout or any penalty."""

    steps: dict[Place, np.ndarray] = field(default_factory=dict)
    step_weights: dict[Place, np.ndarray] = field(default_factory=dict)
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
    found, chain = gradients(network, item), network.model.chain(network.graph)
    workings = chain or network.workings
    layers = _ends(list(workings), MOST_LAYERS)
    stages = [Stage(INPUT, "input", _dense(network.graph.features[nodes]))]
    if isinstance(network.model, FixedPointModel):
        stages += _unrolled(network, network.model, nodes)
    left_out = len(layers) < len(workings)
    returned = {} if chain else _returned(network, found, layers, nodes)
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
                    returned=returned.get((layer, place)),
                )
            )
    stages += _prediction(network, nodes, item)
    loss = _loss(network, network.outputs, item)
    return Pass(stages, np.nan if loss is None else loss.item(), found, left_out)


@one_thread()
def gradients(network: Network, item: int = 0) -> Gradients:
    """At every step of a model's chain, and otherwise around each layer's activation."""
    if _loss(network, network.outputs, item) is None:
        return Gradients()
    setup, graph, model = network.setup, network.graph, _own_model(network)
    workings = network.workings
    values: dict[Place, Tensor] = {}
    factors: dict[Place, Tensor] = {}
    with torch.enable_grad():
        if chain := model.chain(graph):
            for layer, steps in chain.items():
                for place, step in enumerate(steps):
                    values[layer, place] = step.value
                    factors |= {} if step.weights is None else {(layer, place): step.weights}
            outputs = setup.of_items(chain[OUTPUT_LAYER][-1].value, graph)
        else:
            encoding = model(graph)
            values = _outputs_of_layers(encoding, workings)
            outputs = setup.outputs(encoding, graph)
        loss = _loss(network, outputs, item)
        if loss is None or not loss.requires_grad:
            return Gradients()
        values = {key: value for key, value in values.items() if value.requires_grad}
        for value in (*values.values(), *factors.values()):
            value.retain_grad()
        model.backward(loss)
    weights: dict[str, Tensor] = dict(model.named_parameters())
    at_steps = _gradients_of(values)
    if isinstance(model, Stack) and not chain:
        at_steps |= _before_activation(model, workings, at_steps)
    return Gradients(at_steps, _gradients_of(factors), _gradients_of(weights))


@one_thread()
def terms_at(network: Network, step: Step, node: int) -> list[Term]:
    """What a step combines at one node: its own terms, the largest that arrive, and the rest."""
    own = [
        Term(label, (term[node] if term.dim() > 1 else term).numpy())
        for label, term in step.own.items()
    ]
    return own + (received(network, step.arriving(node), step.combine) if step.arriving else [])


def _own_model(network: Network) -> Model:
    """To differentiate, since others may be using the network's at this moment."""
    return network.setup.model_with(network.weights).to(network.dtype).requires_grad_(True)


def _outputs_of_layers(encoding: Encoding, workings: Workings) -> dict[Place, Tensor]:
    ends = encoding.hidden | {OUTPUT_LAYER: encoding.scores}
    return {
        (layer, len(steps) - 1): ends[layer]
        for layer, steps in workings.items()
        if layer in ends and ends[layer].shape == steps[-1].value.shape
    }


def _before_activation(
    model: Stack, workings: Workings, known: dict[Place, np.ndarray]
) -> dict[Place, np.ndarray]:
    found = {}
    for (layer, place), gradient in known.items():
        if layer != OUTPUT_LAYER and place:
            a, after = (step.value for step in workings[layer][-2:])
            with torch.enable_grad():
                active = model.activation(a := a.detach().requires_grad_())
            if active.shape == after.shape and torch.allclose(active, after):
                (slope,) = torch.autograd.grad(active, a, torch.from_numpy(gradient))
                found[layer, place - 1] = slope.numpy()
    return found


def _returned(
    network: Network, found: Gradients, layers: list[str], nodes: np.ndarray
) -> dict[Place, np.ndarray]:
    """[nodes, nodes, width] for a layer's output: at [n, u], the part of u's gradient that comes
    back from n's row in the next layer. A state that feeds itself has no such parts."""
    if isinstance(network.model, FixedPointModel) or network.graph.node_count > _MOST_RETURNING:
        return {}
    workings, returned = network.workings, {}
    pairs = [pair for pair in pairwise(workings) if set(pair) <= set(layers)]
    # A user's module may have a backward pass that runs only once.
    with torch.enable_grad(), suppress(RuntimeError):
        ends = _outputs_of_layers(_own_model(network)(network.graph), workings)
        for pair in pairs:
            own, later = ((layer, len(workings[layer]) - 1) for layer in pair)
            if own not in found.steps or later not in found.steps:
                continue
            parts = np.zeros((len(nodes), len(nodes), ends[own].shape[1]), found.steps[own].dtype)
            for row, node in enumerate(nodes):
                if (gradient := torch.from_numpy(found.steps[later][node])).any():
                    (part,) = torch.autograd.grad(
                        ends[later][node], ends[own], gradient, True, materialize_grads=True
                    )
                    parts[row] = part[nodes].numpy()
            returned[own] = parts
    return returned


def _gradients_of(tensors: dict[Any, Tensor]) -> dict[Any, np.ndarray]:
    found = {key: tensor.grad for key, tensor in tensors.items()}
    return {key: each.to_dense().numpy() for key, each in found.items() if each is not None}


def _loss(network: Network, outputs: Tensor, item: int) -> Tensor | None:
    if network.task.links:
        return network.objective.loss(outputs, network.task.scored_split.train)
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
