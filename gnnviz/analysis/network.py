"""A network with the weights of one snapshot: what every analysis starts from."""

from dataclasses import replace
from textwrap import shorten
from typing import Any, cast

import numpy as np
import torch
from propcache.api import cached_property
from torch import Tensor

from gnnviz.datasets.edits import Edits, edited
from gnnviz.datasets.node_features import following_edges
from gnnviz.datasets.task import Task
from gnnviz.graphs.collection import batch, pieces
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.trees import phrase
from gnnviz.models.own.model import OwnModel
from gnnviz.models.own.spec import OwnSpec
from gnnviz.models.parts.spec import OUTPUT_LAYER, Encoding, Model
from gnnviz.models.parts.workings import Step, Workings
from gnnviz.params import short
from gnnviz.training.recording import RecordedSpec
from gnnviz.training.run import Run
from gnnviz.training.setup import Setup
from gnnviz.training.snapshots import Recorded, Weights
from gnnviz.training.threads import one_thread

GRAPH_VECTOR = "Graph vector"
_LONGEST_PHRASE = 60


class Network:
    """Activations are worked out when asked for, since weights take far less room."""

    sent_once = True  # to each worker

    def __init__(
        self,
        setup: Setup,
        weights: Weights,
        epoch: int = 0,
        task: Task | None = None,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        self.setup, self.weights, self.epoch, self.dtype = setup, weights, epoch, dtype
        self.spec, self.objective = setup.spec, setup.objective
        self.task = task or setup.task  # or one graph of it, or an edited copy of either

    @classmethod
    def at(cls, run: Run, epoch: int) -> "Network":
        """At the nearest epoch that has a snapshot."""
        epoch, weights = run.snapshots.nearest(epoch)
        network = (RecordedNetwork if isinstance(weights, Recorded) else cls)(
            run.setup, weights, epoch
        )
        if (known := run.outputs.get(epoch)) is not None:
            network.outputs = known
        return network

    def on(self, task: Task) -> "Network":
        """The same weights on another graph."""
        if task is self.task:
            return self
        moved = Network(self.setup, self.weights, self.epoch, task, self.dtype)
        if "model" in vars(self):
            moved.model = self.model
        return moved

    def edited(self, edits: Edits) -> tuple["Network", np.ndarray]:
        """The same weights after the edits, and each item's place before them, or −1. Features
        that were made from the edges follow them."""
        task, origins = edited(self.task, Edits(edits.edges))
        if edits.edges:
            kind = self.setup.experiment.training.node_features
            task = replace(task, graph=following_edges(task.graph, kind))
        return self.on(edited(task, Edits((), edits.features))[0]), origins

    def double(self) -> "Network":
        return Network(self.setup, self.weights, self.epoch, self.task, torch.float64)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, or a worker's, starts without all that was worked out, but for the outputs."""
        known = {"outputs": self.outputs} if "outputs" in vars(self) else None
        return type(self), (self.setup, self.weights, self.epoch, self.task, self.dtype), known

    @cached_property
    @one_thread()
    def model(self) -> Model:
        return self.setup.model_with(self.weights).to(self.dtype)

    @cached_property
    def graph(self) -> Graph:
        """As the network sees it."""
        task = self.task
        return self.setup.as_seen(task.graph if task.level == "graph" else task.on_nodes.graph)

    @cached_property
    @one_thread()
    def encoding(self) -> Encoding:
        return self.model(self.graph)

    @cached_property
    @one_thread()
    def outputs(self) -> Tensor:
        """[items, outputs], before any softmax."""
        return self.setup.outputs(self.encoding, self.graph)

    @property
    def binary(self) -> bool:
        """Whether a user's model gives one logit, which `outputs` sets beside a zero."""
        return isinstance(self.spec, OwnSpec) and cast(OwnModel, self.model).usage.binary

    @property
    def logits(self) -> np.ndarray:
        """A copy of the outputs, as the model gives them."""
        return self.outputs.numpy()[:, int(self.binary) :].copy()

    @cached_property
    def predictions(self) -> np.ndarray:
        """A class or a number for each item."""
        return self.objective.predict(self.outputs)

    @cached_property
    def probabilities(self) -> np.ndarray:
        """The outputs' softmax. Only some objectives give it that meaning."""
        return self.outputs.softmax(dim=1).numpy()

    @cached_property
    def errors(self) -> np.ndarray:
        """For each labelled item: how far its class's score is behind, or its number is off."""
        task, outputs = self.task, self.outputs.numpy()
        if task.values is not None:
            return np.abs(self.predictions - task.values)
        behind = outputs.max(axis=1) - outputs[np.arange(len(outputs)), task.targets]
        return np.where(self.predictions == task.targets, 0, np.maximum(behind, 1e-30))

    @cached_property
    def layers(self) -> dict[str, np.ndarray]:
        """Each layer's activations, the output's too: for each graph, if graphs are predicted."""
        if self.task.level != "graph":
            named = {**self.encoding.hidden, OUTPUT_LAYER: self.encoding.scores}
            return {name: activations.numpy() for name, activations in named.items()}
        parts = list(map(self._of_graphs, pieces(self.task.graph)))
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def layers_of(self, items: np.ndarray) -> dict[str, np.ndarray]:
        """Some rows of `layers`. A collection's other graphs are not worked out."""
        if self.task.level != "graph" or len(items) == self.task.graph.graph_count:
            return {name: rows[items] for name, rows in self.layers.items()}
        return self._of_graphs(batch(self.task.graph, items))

    @cached_property
    def layer_names(self) -> list[str]:
        """From the first hidden layer to the output, without a collection's pooled vector."""
        return [name for name in self.layers_of(np.zeros(1, dtype=int)) if name != GRAPH_VECTOR]

    @cached_property
    def activations(self) -> dict[str, np.ndarray]:
        """The hidden layers in the order in which they are computed, with a row for each item."""
        first = self.task.graph.node_count if self.task.level == "edge" else 0
        return {name: self.layers[name][first:] for name in in_order(self.layers)[:-1]}

    @cached_property
    @one_thread()
    def workings(self) -> Workings:
        """Every layer that has a vector for each node."""
        found, encoding = self.model.workings(self.graph), self.encoding
        if encoding.pooled is None and OUTPUT_LAYER not in found:
            found[OUTPUT_LAYER] = [Step("scores = hW + b", encoding.scores)]
        return found

    def item(self, node: int) -> int | None:
        """What is predicted at this node: the node, the edge that it stands for, or its graph."""
        if self.task.links:
            return None
        item = int(self.task.per_node(np.arange(len(self.task.targets)))[node])
        return None if item < 0 else item

    def label(self, node: int) -> str:
        """Atoms share their names, so they get their number too. A phrase goes by its words."""
        graph = self.task.on_nodes.graph
        if node >= graph.node_count:
            return "special node"
        if self.task.vocabulary:
            return short(graph.name(node)) or shorten(
                phrase(graph, node), _LONGEST_PHRASE, placeholder=" …"
            )
        name = short(graph.name(node))
        return f"{name} ({node + 1})" if self._names_repeat else name

    @cached_property
    def _names_repeat(self) -> bool:
        names = self.task.on_nodes.graph.names or ()
        return len(set(map(short, names))) < len(names)

    @one_thread()
    def _of_graphs(self, graphs: Graph) -> dict[str, np.ndarray]:
        setup, graph = self.setup, self.setup.as_seen(graphs)
        encoding = self.model(graph)
        named = {} if encoding.pooled is None else {GRAPH_VECTOR: encoding.pooled}
        named |= {name: setup.of_items(h, graph) for name, h in encoding.hidden.items()}
        named[OUTPUT_LAYER] = setup.outputs(encoding, graph)
        return {name: rows.numpy() for name, rows in named.items()}


class RecordedNetwork(Network):
    """From a file that holds no model. Whatever asks for that is told so."""

    weights: Recorded

    @property
    def binary(self) -> bool:
        return cast(RecordedSpec, self.spec).binary

    @cached_property
    def layers(self) -> dict[str, np.ndarray]:
        return self.weights.layers

    def layers_of(self, items: np.ndarray) -> dict[str, np.ndarray]:
        return {name: rows[items] for name, rows in self.layers.items()}

    @cached_property
    def outputs(self) -> Tensor:
        return torch.tensor(self.layers[OUTPUT_LAYER][-len(self.task.targets) :])


def in_order(layers: dict[str, np.ndarray]) -> list[str]:
    """From the input to the output. `layers` begins with the one that is best to look at."""
    return sorted(layers, key=lambda name: (name == OUTPUT_LAYER, name == GRAPH_VECTOR))
