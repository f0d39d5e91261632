"""GraphSAGE: a node beside a summary of a sample of its neighbours."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import logsigmoid, normalize

from gnnviz.graphs.graph import Graph
from gnnviz.graphs.neighbours import Neighbours, neighbours
from gnnviz.graphs.products import Features, features
from gnnviz.graphs.walks import walks
from gnnviz.models.parts.aggregators import AGGREGATORS
from gnnviz.models.parts.layers import Dense, dropout, glorot, random_from
from gnnviz.models.parts.pictures import Picture, Tree
from gnnviz.models.parts.residual import Residual, residual_setting
from gnnviz.models.parts.spec import Encoding, Model, ModelSpec, hidden_layer
from gnnviz.models.parts.workings import Step, Workings
from gnnviz.params import param

_WALK_LENGTH = 5
_NEGATIVES = 20
_DRAWN_LAYERS = 2
_MOST_BRANCHES = 25


@dataclass(frozen=True)
class GraphSAGE(ModelSpec):
    name = "graphsage"
    title = "GraphSAGE"
    paper = "Hamilton, Ying and Leskovec (2017)"
    equation = (
        r"h'_n = \mathrm{ReLU}\big([h_n,\ \mathrm{agg}_{u \to n}\,h_u]\,W\big),\quad "
        r"h'_n \leftarrow h'_n / \|h'_n\|"
    )
    symbols = MappingProxyType(
        {
            "agg": (
                "operator",
                "Aggregates a sample of the neighbours: by their mean, their maximum or an LSTM.",
                "senders",
            ),
            "LSTM": (
                "weights",
                "A recurrent network that reads the neighbours one after another.",
                "senders",
            ),
        }
    )
    summary = "A node keeps its own vector apart from a summary of a few sampled neighbours."
    position = 240
    on_collections = MappingProxyType({"model.layers": 3, "model.hidden": 32})

    layers: int = param(2, "Rounds of sampling and aggregating.", low=1, high=16)
    hidden: int = param(32, "Channels in each layer.", low=1, high=256)
    dropout: float = param(0.5, "Share of a layer's inputs zeroed in training.", low=0, high=0.95)
    residual: str = residual_setting()
    aggregator: str = param("mean", "How neighbours are summed up.", choices=tuple(AGGREGATORS))
    first_sample: int = param(
        25, "Neighbours drawn in training for the first layer; 0 takes all.", low=0, high=50
    )
    later_sample: int = param(10, "The same for each later layer.", low=0, high=50)
    objective: str = param(
        "supervised",
        "Unsupervised, the layers learn from random walks, and only the last sees the labels.",
        choices=("supervised", "unsupervised"),
    )

    @property
    def formula(self) -> str:
        return Residual.of(self.residual, self.layers).written(self.equation)

    @property
    def hops(self) -> int:
        return self.layers

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return SageNetwork(self, graph, outputs, generator)


class SageLayer(nn.Module):
    """W comes in two pieces, for the node and for its neighbours."""

    def __init__(self, spec: GraphSAGE, inputs: int, sample: int, generator: Generator) -> None:
        super().__init__()
        self.sample = sample
        self.own = glorot(generator, inputs, spec.hidden, gain=0.3)
        self.aggregator = AGGREGATORS[spec.aggregator](inputs, spec.hidden, generator)

    def heard(self, graph: Graph, random: np.random.Generator | None) -> Neighbours:
        """A sample in training, and otherwise all. An LSTM knows only sequences of one length."""
        edges = neighbours(graph)
        if random is None:
            return edges.cycled(self.sample) if self.sample and self.aggregator.ordered else edges
        if self.sample:
            return edges.sample(self.sample, random)
        return edges.shuffled(random) if self.aggregator.ordered else edges

    def forward(self, h: Features, edges: Neighbours) -> Tensor:
        return h @ self.own + self.aggregator(h, edges)


class SageNetwork(Model):
    def __init__(self, spec: GraphSAGE, graph: Graph, outputs: int, generator: Generator) -> None:
        super().__init__()
        self.spec, self.unsupervised = spec, spec.objective == "unsupervised"
        self.skips = Residual.of(spec.residual, spec.layers)
        self.layers: Any = nn.ModuleList(
            [SageLayer(spec, graph.feature_count, spec.first_sample, generator)]
        )
        self.layers.extend(
            SageLayer(spec, spec.hidden, spec.later_sample, generator)
            for _ in range(spec.layers - 1)
        )
        self.output = Dense(spec.hidden, outputs, generator)

    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        random = None if noise is None else random_from(noise)
        inputs, hidden = features(graph, self.dtype), {}
        for depth, layer in enumerate(self.layers, start=1):
            a = layer(dropout(inputs, self.spec.dropout, noise), layer.heard(graph, random))
            update = self._activation(depth, a)
            inputs = h = hidden[hidden_layer(depth)] = self.skips.joined(depth, inputs, update)
        if not self.unsupervised or random is None:
            return Encoding(hidden, self.output(h))
        return Encoding(hidden, self.output(h.detach()), penalty=walk_loss(h, graph, random))

    def _activation(self, depth: int, a: Tensor) -> Tensor:
        return normalize(a if self._linear(depth) else a.relu())

    def _linear(self, depth: int) -> bool:
        """The walk loss needs negative products, which two vectors after a ReLU cannot have."""
        return self.unsupervised and depth == len(self.layers)

    def decayed(self) -> list[nn.Parameter]:
        return [weights for weights in self.layers.parameters() if weights.dim() > 1]

    def workings(self, graph: Graph) -> Workings:
        h, found = features(graph, self.dtype), {}
        for depth, (name, updated) in enumerate(self(graph).hidden.items(), start=1):
            layer, active = self.layers[depth - 1], "a" if self._linear(depth) else "ReLU(a)"
            edges = layer.heard(graph, None)
            parts = {"hW₁": h @ layer.own, "mW₂": layer.aggregator(h, edges)}
            a = layer(h, edges)
            steps = [
                layer.aggregator.step(h, edges),
                Step("a = hW₁ + mW₂", a, own=parts),
                Step(f"h′ = {active} / ‖{active}‖", self._activation(depth, a)),
            ]
            found[name], h = self.skips.steps(depth, h, steps), updated
        return found

    def pictures(self, graph: Graph, node: int) -> list[Picture]:
        random = np.random.default_rng(node)
        nodes, parents, counts, level = [node], [-1], [1], range(1)
        for layer in reversed(self.layers[-_DRAWN_LAYERS:]):
            edges = layer.heard(graph, random)
            for parent in level:
                drawn = edges.senders[edges.into(nodes[parent])][: layer.sample or _MOST_BRANCHES]
                for sender, count in zip(*np.unique(drawn, return_counts=True), strict=True):
                    nodes.append(sender)
                    parents.append(parent)
                    counts.append(count)
            level = range(level.stop, len(nodes))
        note = (
            "One draw, as in a training step; a line is thicker where a neighbour was drawn again. "
            "Outside training nothing is left to chance."
        )
        return [Tree("The sampled tree", note, *map(np.array, (nodes, parents, counts)))]


def walk_loss(z: Tensor, graph: Graph, random: np.random.Generator) -> Tensor:
    """−ln σ(z_u·z_v) − Σ ln σ(−z_u·z_neg), for v on one walk from each node u."""
    edges = neighbours(graph)
    starts = np.flatnonzero(edges.degrees)
    if not len(starts):
        return 0 * z.sum()
    met = walks(edges.matrix, starts, _WALK_LENGTH, random)[1:]
    chances = edges.degrees**0.75
    negatives = random.choice(len(z), _NEGATIVES, p=chances / chances.sum())
    own, others = (z.index_select(0, torch.from_numpy(n.ravel()).long()) for n in (starts, met))
    near = logsigmoid((own * others.view(len(met), *own.shape)).sum(dim=2)).mean()
    return -near - logsigmoid(-own @ z[negatives].T).sum(dim=1).mean()
