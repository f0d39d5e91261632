"""An experiment fitted to its task: all that is needed to use a set of weights."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

import numpy as np
import torch
from torch import Generator, Tensor

from gnnviz.datasets.held_out import with_held_out_edges
from gnnviz.datasets.node_features import with_features
from gnnviz.datasets.task import UNLABELLED, Task
from gnnviz.errors import GnnvizError
from gnnviz.graphs.collection import batch, nodes_of, pieces
from gnnviz.graphs.graph import Graph
from gnnviz.graphs.pairs import non_edges
from gnnviz.models.parts.layers import random_from
from gnnviz.models.parts.spec import Encoding, Model
from gnnviz.models.parts.trees import TreeSpec
from gnnviz.training.experiment import Experiment
from gnnviz.training.objective import LinkPrediction, Scores, objective_of
from gnnviz.training.sentences import lexicon_for
from gnnviz.training.snapshots import Weights


class Setup:
    sent_once = True  # to each worker
    in_server: ClassVar[bool] = False  # whose own process is to build no network

    def __init__(self, experiment: Experiment, task: Task) -> None:
        self.experiment, self.spec = experiment, experiment.model
        if isinstance(self.spec, TreeSpec) and self.spec.parse in task.parses:
            other = task.parses[self.spec.parse]
            task = replace(other, vectors=task.vectors) if task.vectors else other
        training = experiment.training
        if training.task == "links":
            # First, so that nothing that is worked out from the graph can know the hidden edges.
            task = with_held_out_edges(task, experiment.seed, training.leak == "on")
        else:
            task = task.fold(training.fold).dealt(training.split, experiment.seed)
            task = task.subset(training.subset)
        if not len(task.scored_split.train) and not self.spec.watched:
            raise GnnvizError(
                f"No {task.level} is marked for training. Give some {task.level}s a class first."
            )
        if task.level == "graph" and self.spec.bound_to:
            raise GnnvizError(
                f"The weights of {self.spec.title} belong to the {self.spec.bound_to} of one "
                "graph, so they mean nothing on the next. For whole graphs, choose ChebNet or GIN."
            )
        # Last of all, so that the features know no edge that the model is not given.
        task = with_features(task, experiment.training.node_features, experiment.seed)
        self.task = task
        self.objective = (
            LinkPrediction(task.links, training.latent)
            if task.links
            else objective_of(task, training.loss, scaled=not self.spec.watched)
        )
        self.lexicon = lexicon_for(self.spec, task)
        self._phrases = None
        if self.lexicon and task.phrase_targets is not None:
            phrases = replace(task, targets=task.phrase_targets)
            self._phrases = objective_of(phrases, experiment.training.loss)
        self.graph = self.as_seen(task.graph if task.level == "graph" else task.on_nodes.graph)
        self.spec.groundwork(self.graph)  # refuses a graph that is too large

    def as_seen(self, graph: Graph) -> Graph:
        """What the network is given. Any nodes that it adds come after the graph's own."""
        return self.spec.for_whole_graphs(graph) if self.task.level == "graph" else graph

    def build(self, generator: Generator) -> Model:
        if self.in_server:
            logging.getLogger(__name__).warning(
                "A network was built outside the workers", stack_info=True
            )
        if isinstance(self.spec, TreeSpec):
            return self.spec.build_with(self.lexicon, self.graph, self.objective.outputs, generator)
        build = self.spec.build_for_graphs if self.task.level == "graph" else self.spec.build
        return build(self.graph, self.objective.outputs, generator)

    def model_with(self, weights: Weights) -> Model:
        """A network of its own with a snapshot's weights."""
        model = self.build(Generator())
        model.load(weights)
        return model.requires_grad_(False)

    def of_items(self, rows: Tensor, graph: Graph | None = None) -> Tensor:
        """A row for each item, from one for each node of the task's graph or of another."""
        if self.task.level == "graph":
            return self.spec.pool(rows, graph or self.graph)
        return rows[self.task.graph.node_count :] if self.task.level == "edge" else rows

    def outputs(self, encoding: Encoding, graph: Graph | None = None) -> Tensor:
        return self.of_items(encoding.scores, graph) if encoding.pooled is None else encoding.scores

    def scores(self, outputs: Tensor) -> dict[str, Scores]:
        """Of each part of the split that has items."""
        parts = self.task.scored_split.parts().items()
        return {part: self.objective.scores(outputs, items) for part, items in parts if len(items)}

    @property
    def pieces(self) -> list[Graph]:
        """Graphs whose outputs, end to end, are those of all items."""
        if self.task.level != "graph":
            return [self.graph]
        return list(map(self.as_seen, pieces(self.task.graph)))

    @property
    def updates(self) -> int:
        """In each epoch."""
        size = self.experiment.training.batch
        return -(-len(self.task.split.train) // size) if self.task.level == "graph" and size else 1

    def losses(self, model: Model, noise: Generator) -> Iterator[Tensor]:
        """One epoch's training losses. Update the weights after each."""
        items, size = self.task.split.train, self.experiment.training.batch
        if isinstance(objective := self.objective, LinkPrediction):
            # Among all that the model's graph lacks. To avoid the hidden edges would tell of them.
            others = non_edges(self.graph, len(objective.edges), random_from(noise))
            encoding = model(self.graph, noise)
            yield _penalised(objective.loss_against(encoding.scores, others), encoding)
            return
        if self.task.level != "graph" or not (size or self._phrases):
            encoding = model(self.graph, noise)
            yield _penalised(self.objective.loss(self.outputs(encoding), items), encoding)
            return
        shuffled = items[torch.randperm(len(items), generator=noise).numpy()]
        for chosen in np.array_split(shuffled, self.updates):
            graph = self.as_seen(batch(self.task.graph, chosen))
            encoding = model(graph, noise)
            yield _penalised(self._loss_of(encoding, graph, chosen), encoding)

    def _loss_of(self, encoding: Encoding, graph: Graph, chosen: np.ndarray) -> Tensor:
        """Where phrases have classes: the sum over a tree's nodes, and the mean over the trees."""
        if self._phrases is None or self.task.phrase_targets is None:
            return self.objective.loss_of(self.outputs(encoding, graph), chosen)
        nodes = nodes_of(self.task.graph, chosen)
        rows = np.flatnonzero(self.task.phrase_targets[nodes] != UNLABELLED)
        return self._phrases.loss_of(encoding.scores[rows], nodes[rows]) * len(rows) / len(chosen)


def _penalised(loss: Tensor, encoding: Encoding) -> Tensor:
    return loss if encoding.penalty is None else loss + encoding.penalty
