"""GPS: each layer passes messages along the edges, and also attends to every node of the graph."""

from dataclasses import dataclass
from functools import partial
from types import MappingProxyType
from typing import Any

import numpy as np
import torch
from torch import Generator, Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.neighbours import members
from gnnviz.graphs.positional import STEPS, return_chances
from gnnviz.graphs.products import features
from gnnviz.models.gcn import GCNLayer
from gnnviz.models.parts.layers import Dense, dropout, glorot
from gnnviz.models.parts.pictures import Frame, OnGraph, Picture
from gnnviz.models.parts.spec import Encoding, Model, ModelSpec, hidden_layer
from gnnviz.models.parts.workings import Step, Terms, Workings
from gnnviz.params import param

MOST_NODES = 3000  # in one graph


@dataclass(frozen=True)
class GraphTransformer(ModelSpec):
    name = "graph-transformer"
    title = "Graph transformer"
    paper = "Rampášek, Galkin, Dwivedi, Luu, Wolf and Beaini (2022)"
    equation = (
        r"H' = \mathrm{MLP}\big(\hat A\,H\,W + "
        r"\mathrm{softmax}(Q K^\top)\,V\big)"
    )
    symbols = MappingProxyType(
        {
            "Q": (
                "values",
                "The queries: what each node looks for. They are a learned function of H.",
            ),
            "K": ("values", "The keys: what each node offers to be found by."),
            "V": ("values", "The values: what each node sends to those that attend to it."),
            "v": ("values", "The value: what a node sends to those that attend to it.", "senders"),
            "α": (
                "graph",
                "The attention that n pays to u, wherever u is. A node's attentions add up to 1.",
            ),
            "g": ("values", "What the node gathers from the whole graph by attention.", "node"),
            "s": ("values", "The local and the global part together.", "node"),
            "p": (
                "values",
                "The positional encoding: numbers that describe the node's place in the graph.",
                "features",
            ),
        }
    )
    summary = (
        "Each node receives from its neighbours, and also attends to every node, however far away."
    )
    position = 295
    training = MappingProxyType({"learning_rate": 0.005})

    layers: int = param(2, "Rounds of message passing and attention.", low=1, high=16)
    hidden: int = param(32, "Channels in each layer, over all heads.", low=1, high=256)
    dropout: float = param(0.5, "Share of a layer's updates zeroed in training.", low=0, high=0.95)
    heads: int = param(2, "Attention heads in each layer.", low=1, high=16)
    positions: str = param(
        "random-walk", "What tells attention where a node lies.", choices=("random-walk", "none")
    )

    def groundwork(self, graph: Graph) -> None:
        if (largest := members(graph).sizes.max()) > MOST_NODES:
            raise GnnvizError(
                "A graph transformer compares every node with every other, so it takes graphs of "
                f"up to {MOST_NODES:,} nodes, and this one has {largest:,}. Choose GAT or GCNII."
            )

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return TransformerNetwork(self, graph, outputs, generator)


class Attention(nn.Module):
    """Among the nodes of each graph."""

    def __init__(self, width: int, heads: int, generator: Generator) -> None:
        super().__init__()
        self.heads = heads
        self.project = Dense(width, 3 * width, generator)
        self.merge = Dense(width, width, generator)

    def projected(self, h: Tensor) -> Tensor:
        """[nodes, 3, heads, width]: queries, keys and values."""
        return self.project(h).unflatten(1, (3, self.heads, -1))

    def forward(self, h: Tensor, graph: Graph) -> Tensor:
        rows, (groups, places), heard = self.projected(h), _padded(graph), []
        for nodes, real in groups:
            q, k, v = (
                rows.index_select(0, nodes.flatten())
                .unflatten(0, nodes.shape)
                .permute(2, 0, 3, 1, 4)
            )
            heard.append(scaled_dot_product_attention(q, k, v, real).transpose(1, 2).flatten(0, 1))
        return self.merge(torch.cat(heard).index_select(0, places).flatten(1))

    def shares(self, rows: Tensor, graph: Graph, node: int) -> tuple[np.ndarray, Tensor]:
        """The nodes that this one attends to, and how much [nodes, heads]."""
        others = np.flatnonzero(graph.owners == graph.owners[node])
        scores = (rows[others, 1] * rows[node, 0]).sum(dim=2) / rows.shape[3] ** 0.5
        return others, scores.softmax(dim=0)

    def terms(self, rows: Tensor, graph: Graph, node: int) -> Terms:
        others, shares = self.shares(rows, graph, node)
        return Terms(others, (shares[..., None] * rows[others, 2]).flatten(1) @ self.merge.weight)


class TransformerLayer(nn.Module):
    def __init__(self, spec: GraphTransformer, width: int, generator: Generator) -> None:
        super().__init__()
        self.dropout = spec.dropout
        self.local = GCNLayer(width, width, generator)
        self.attention = Attention(width, spec.heads, generator)
        self.widen = Dense(width, 2 * width, generator)
        self.narrow = Dense(2 * width, width, generator)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))

    def stages(self, h: Tensor, graph: Graph, noise: Generator | None = None) -> list[Tensor]:
        thinned = partial(dropout, rate=self.dropout, noise=noise)
        m, g = thinned(self.local(h, graph)), thinned(self.attention(h, graph))
        s = self.norms[0](h + m) + self.norms[1](h + g)
        return [m, g, s, self.norms[2](s + thinned(self.narrow(thinned(self.widen(s).relu()))))]

    def steps(self, h: Tensor, graph: Graph) -> list[Step]:
        (m, g, s, updated), attention = self.stages(h, graph), self.attention
        return [
            Step("m = Σᵤ Â[n, u] · hᵤW", m, self.local.steps(h, graph)[0].arriving),
            Step(
                "g = Σᵤ αₙᵤ · vᵤ + b",
                g,
                partial(attention.terms, attention.projected(h), graph),
                {"b": attention.merge.bias},
                note="u is every node of the graph. Each row adds up the heads, each with its α.",
            ),
            Step("s = norm(h + m) + norm(h + g)", s),
            Step("h′ = norm(s + MLP(s))", updated),
        ]


class TransformerNetwork(Model):
    def __init__(
        self, spec: GraphTransformer, graph: Graph, outputs: int, generator: Generator
    ) -> None:
        super().__init__()
        self.spec, width = spec, spec.heads * max(1, spec.hidden // spec.heads)
        self.embed = Dense(graph.feature_count, width, generator)
        self.place = None if spec.positions == "none" else glorot(generator, STEPS - 1, width)
        self.layers: Any = nn.ModuleList(
            TransformerLayer(spec, width, generator) for _ in range(spec.layers)
        )
        self.output = Dense(width, outputs, generator)

    def first(self, graph: Graph, noise: Generator | None = None) -> Tensor:
        h = self.embed(dropout(features(graph, self.dtype), self.spec.dropout, noise))
        if self.place is None:
            return h
        return h + _positions(graph, self.dtype) @ self.place

    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        h, hidden = self.first(graph, noise), {}
        for depth, layer in enumerate(self.layers, start=1):
            h = hidden[hidden_layer(depth)] = layer.stages(h, graph, noise)[-1]
        return Encoding(hidden, self.output(h))

    def workings(self, graph: Graph) -> Workings:
        h, found = self.first(graph), {}
        note = "p holds the chances that a random walk from the node is back after 2, 3, … steps."
        placed = Step("h = xW₀ + pWₚ + b₀", h, note=note)
        before = [Step("h = xW₀ + b₀", h) if self.place is None else placed]
        for depth, layer in enumerate(self.layers, start=1):
            steps = found[hidden_layer(depth)] = [*before, *layer.steps(h, graph)]
            h, before = steps[-1].value, []
        return found

    def pictures(self, graph: Graph, node: int) -> list[Picture]:
        inputs, frames = [self.first(graph), *self(graph).hidden.values()], []
        for depth, (layer, h) in enumerate(zip(self.layers, inputs, strict=False), start=1):
            others, shares = layer.attention.shares(layer.attention.projected(h), graph, node)
            paid = np.zeros((self.spec.heads, graph.node_count))
            paid[:, others] = shares.T.numpy()
            frames += [Frame(f"Layer {depth}, head {k}", row) for k, row in enumerate(paid, 1)]
        note = "The attention that this node pays to every node, joined to it or not. It sums to 1."
        return [OnGraph("Attention", note, frames, "Attention α")]


@per_graph
def _positions(graph: Graph, dtype: torch.dtype) -> Tensor:
    return torch.tensor(return_chances(graph), dtype=dtype)


@per_graph
def _padded(graph: Graph) -> tuple[list[tuple[Tensor, Tensor | None]], Tensor]:
    """Tables of nodes with a row for each graph, and each node's place in them, end to end.

    Only graphs of like size share a table, so one large graph does not pad all the others.
    Beside each table is which of its entries are no padding, unless all are.
    """
    (order, starts), sizes = members(graph).bags, members(graph).sizes
    classes, groups, flags = np.frexp(sizes)[1], [], []
    for size_class in np.unique(classes[sizes > 0]):
        chosen = np.flatnonzero(classes == size_class)
        columns = torch.arange(sizes[chosen].max())
        real = columns < torch.from_numpy(sizes[chosen, None])
        nodes = order[starts[chosen, None] + columns * real]
        groups.append((nodes, None if real.all() else real[:, None, None]))
        flags.append(nodes.masked_fill(~real, graph.node_count).flatten())
    return groups, torch.cat(flags).argsort()[: graph.node_count]
