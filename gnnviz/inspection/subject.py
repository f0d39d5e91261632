"""A network with frozen weights on one graph."""

from dataclasses import dataclass
from textwrap import shorten

import numpy as np
from propcache.api import cached_property
from torch import Tensor

from gnnviz.datasets.task import Task
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.trees import phrase
from gnnviz.models.parts.spec import OUTPUT_LAYER, Encoding, Model
from gnnviz.models.parts.workings import Step, Workings
from gnnviz.training.setup import Setup

_LONGEST_PHRASE = 60


@dataclass(frozen=True, eq=False)
class Subject:
    setup: Setup
    model: Model
    task: Task  # the run's, one graph of its collection, or an edited copy of either

    @cached_property
    def graph(self) -> Graph:
        """As the network sees it."""
        return self.setup.as_seen(self.task.on_nodes.graph)

    @cached_property
    def encoding(self) -> Encoding:
        return self.model(self.graph)

    @cached_property
    def outputs(self) -> Tensor:
        return self.setup.outputs(self.encoding, self.graph)

    @cached_property
    def predictions(self) -> np.ndarray:
        return self.setup.objective.predict(self.outputs)

    @cached_property
    def workings(self) -> Workings:
        """Every layer that has a vector for each node."""
        found, encoding = self.model.workings(self.graph), self.encoding
        if encoding.pooled is None and OUTPUT_LAYER not in found:
            found[OUTPUT_LAYER] = [Step("scores = hW + b", encoding.scores)]
        return found

    def item(self, node: int) -> int | None:
        """What is predicted at this node: the node, the edge that it stands for, or its graph."""
        item = int(self.task.per_node(np.arange(len(self.task.targets)))[node])
        return None if item < 0 else item

    def label(self, node: int) -> str:
        """Atoms share their names, so they get their number too. A phrase goes by its words."""
        graph = self.task.on_nodes.graph
        if node >= graph.node_count:
            return "special node"
        if self.task.vocabulary:
            return graph.name(node) or shorten(
                phrase(graph, node), _LONGEST_PHRASE, placeholder=" …"
            )
        return f"{graph.name(node)} ({node + 1})" if self._names_repeat else graph.name(node)

    @cached_property
    def _names_repeat(self) -> bool:
        names = self.task.on_nodes.graph.names or ()
        return len(set(names)) < len(names)
