"""The network as it was at one recorded epoch."""

import numpy as np
from propcache.api import cached_property
from torch import Tensor

from gnnviz.graphs.collection import batch
from gnnviz.graphs.graph import Graph
from gnnviz.models.parts.spec import OUTPUT_LAYER, Encoding
from gnnviz.training.run import Run, one_thread


class Moment:
    """Activations are worked out again from a snapshot's weights, which take far less room."""

    def __init__(self, run: Run, epoch: int) -> None:
        self.run = run
        self.epoch, weights = run.snapshots.nearest(epoch)
        self.model = run.setup.model_with(weights)

    @cached_property
    def encoding(self) -> Encoding:
        with one_thread():
            return self.model(self.run.setup.graph)

    @cached_property
    def outputs(self) -> Tensor:
        known = self.run.outputs.get(self.epoch)
        return self.run.setup.outputs(self.encoding) if known is None else known

    @cached_property
    def predictions(self) -> np.ndarray:
        """A class or a number for each item."""
        return self.run.objective.predict(self.outputs)

    @cached_property
    def errors(self) -> np.ndarray:
        """For each labelled item: how far its class's score is behind, or its number is off."""
        task, outputs = self.run.task, self.outputs.numpy()
        if task.values is not None:
            return np.abs(self.predictions - task.values)
        behind = outputs.max(axis=1) - outputs[np.arange(len(outputs)), task.targets]
        return np.where(self.predictions == task.targets, 0, np.maximum(behind, 1e-30))

    @cached_property
    def layers(self) -> dict[str, np.ndarray]:
        """Each layer's activations, the output's too: for each graph, if graphs are predicted."""
        if self.run.task.level != "graph":
            named = {**self.encoding.hidden, OUTPUT_LAYER: self.encoding.scores}
            return {name: activations.numpy() for name, activations in named.items()}
        with one_thread():
            pieces = list(map(self._of_graphs, self.run.setup.pieces))
        return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}

    def layers_of(self, items: np.ndarray) -> dict[str, np.ndarray]:
        """Some rows of `layers`. A collection's other graphs are not worked out."""
        setup = self.run.setup
        if setup.task.level != "graph" or len(items) == setup.task.graph.graph_count:
            return {name: rows[items] for name, rows in self.layers.items()}
        with one_thread():
            named = self._of_graphs(setup.as_seen(batch(setup.task.graph, items)))
        return {name: rows.numpy() for name, rows in named.items()}

    def _of_graphs(self, graph: Graph) -> dict[str, Tensor]:
        encoding, setup = self.model(graph), self.run.setup
        named = {} if encoding.pooled is None else {"Graph vector": encoding.pooled}
        named |= {name: setup.of_items(h, graph) for name, h in encoding.hidden.items()}
        return named | {OUTPUT_LAYER: setup.outputs(encoding, graph)}
