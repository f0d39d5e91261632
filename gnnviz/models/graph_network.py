"""The Graph Networks block: update the edges, then the nodes, then the graph as a whole."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, NamedTuple

import torch
from torch import Generator, Tensor, nn

from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.neighbours import Groups, edge_labels, members, neighbours
from gnnviz.graphs.products import features
from gnnviz.models.parts.layers import Dense, dropout, glorot
from gnnviz.models.parts.pictures import Frame, Links, OnGraph, Picture, lengths
from gnnviz.models.parts.spec import Encoding, Model, ModelSpec
from gnnviz.models.parts.workings import Step, Terms, Workings
from gnnviz.params import param


@dataclass(frozen=True)
class GraphNetwork(ModelSpec):
    name = "graph-network"
    title = "Graph network"
    paper = "Battaglia et al. (2018)"
    equation = (
        r"e' = \phi^e(e, h_u, h_n, g),\ \ h'_n = \phi^v(\bar e'_n, h_n, g),\ \ "
        r"g' = \phi^g(\bar e', \bar h', g)"
    )
    symbols = MappingProxyType(
        {
            "e": ("values", "The vector of the edge from u to n.", "edges"),
            "e′": ("values", "The edge's new vector.", "edges"),
            "ē′": (
                "values",
                "The new vectors of the edges, aggregated: those into n, or all of them.",
                "edges",
            ),
            "h̄′": ("values", "The new vectors of all nodes, aggregated."),
            "g": ("values", "The vector of the whole graph.", ""),
            "g′": ("values", "The new vector of the whole graph.", ""),
            "φᵉ": ("weights", "The small network that updates an edge."),
            "φᵛ": ("weights", "The small network that updates a node."),
            "φᵍ": ("weights", "The small network that updates the whole graph's vector."),
        }
    )
    summary = "Edges, nodes and the whole graph each have a vector, and are updated in that order."
    position = 260
    training = MappingProxyType({"learning_rate": 0.005})
    on_collections = MappingProxyType(
        {"model.layers": 3, "model.hidden": 32, "model.aggregate": "sum"}
    )

    layers: int = param(2, "How many blocks.", low=1, high=16)
    hidden: int = param(16, "Size of each vector.", low=1, high=128)
    dropout: float = param(0.5, "Share of the nodes' inputs zeroed in training.", low=0, high=0.95)
    aggregate: str = param(
        "mean", "How edges and nodes are gathered. Sums suit small graphs.", choices=("mean", "sum")
    )

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return BlockNetwork(self, graph, outputs, generator, whole=False)

    def build_for_graphs(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return BlockNetwork(self, graph, outputs, generator, whole=True)


class State(NamedTuple):
    edges: Tensor
    nodes: Tensor
    graphs: Tensor


class Update(nn.Module):
    """A network of two layers on several vectors side by side.

    The first layer's weights come in a piece for each, to act on it before it is repeated.
    """

    def __init__(self, inputs: int, width: int, generator: Generator, scale: float) -> None:
        super().__init__()
        self.scale, self.unscaled = scale, glorot(generator, inputs * width, width)
        self.bias = nn.Parameter(torch.zeros(width))
        self.second = Dense(width, width, generator)

    @property
    def first(self) -> Tensor:
        return self.scale * self.unscaled

    def pieces(self, *inputs: Tensor) -> list[Tensor]:
        """The last has the bias, since it has the fewest rows."""
        *others, last = map(torch.matmul, inputs, self.first.chunk(len(inputs)))
        return [*others, last + self.bias]

    def forward(self, total: Tensor) -> Tensor:
        return torch.addmm(self.second.bias, total.relu_(), self.second.weight)


class Block(nn.Module):
    def __init__(self, spec: GraphNetwork, generator: Generator) -> None:
        super().__init__()
        self.gather = Groups.mean if spec.aggregate == "mean" else Groups.sum
        self.edge, self.node = (Update(n, spec.hidden, generator, 1) for n in (4, 3))
        # A sum over a whole graph is many times its terms, so these weights count for less.
        self.whole = Update(3, spec.hidden, generator, 1 if spec.aggregate == "mean" else 0.05)

    def forward(self, state: State, graph: Graph) -> State:
        (e, h, z), links, nodes = state, neighbours(graph), members(graph)
        own, sent, received, shared = self.edge.pieces(e, h, h, z)
        own += links.sent(sent)
        own += links.inboxes.spread(received + nodes.spread(shared))
        e = self.edge(own)
        arrived, own, shared = self.node.pieces(self.gather(links.inboxes, e), h, z)
        h = self.node(arrived + own + nodes.spread(shared))
        of_edges, of_nodes, own = self.whole.pieces(
            self.gather(_edges_of_graphs(graph), e), self.gather(nodes, h), z
        )
        return State(e, h, self.whole(of_edges + of_nodes + own))


class BlockNetwork(Model):
    """A node's output reads its own vector and its graph's. A graph's output reads z alone."""

    def __init__(
        self, spec: GraphNetwork, graph: Graph, outputs: int, generator: Generator, whole: bool
    ) -> None:
        super().__init__()
        self.spec, self.whole = spec, whole
        self.embed_nodes = Dense(graph.feature_count, spec.hidden, generator)
        self.embed_edges = Dense(
            edge_labels(graph, torch.float32).shape[1], spec.hidden, generator, 0.1
        )
        self.blocks: Any = nn.ModuleList(Block(spec, generator) for _ in range(spec.layers))
        self.output = Dense(spec.hidden * (1 if whole else 2), outputs, generator)

    def states(self, graph: Graph, noise: Generator | None = None) -> list[State]:
        """Before the first block, and after each."""
        h = self.embed_nodes(dropout(features(graph, self.dtype), self.spec.dropout, noise))
        e = self.embed_edges(edge_labels(graph, self.dtype))
        found = [State(e, h, h.new_zeros(graph.graph_count, h.shape[1]))]
        for block in self.blocks:
            thinned = dropout(found[-1].nodes, self.spec.dropout, noise)
            found.append(block(found[-1]._replace(nodes=thinned), graph))
        return found

    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        states = self.states(graph, noise)[1:]
        hidden = {f"Block {depth}": state.nodes for depth, state in enumerate(states, start=1)}
        _, h, z = states[-1]
        if self.whole:
            return Encoding(hidden, self.output(z), pooled=z)
        return Encoding(hidden, self.output(torch.cat([h, members(graph).spread(z)], dim=1)))

    def workings(self, graph: Graph) -> Workings:
        states = self.states(graph)
        return {
            f"Block {depth}": self._steps(states[depth - 1], states[depth], graph)
            for depth in range(1, len(states))
        }

    def _steps(self, before: State, after: State, graph: Graph) -> list[Step]:
        links, averaged = neighbours(graph), self.spec.aggregate == "mean"

        def arriving(node: int) -> Terms:
            messages = after.edges[links.into(node)]
            shares = messages.new_ones(len(messages)) / len(messages) if averaged else None
            return Terms(links.senders[links.into(node)], messages, shares)

        gathered = self.blocks[0].gather(links.inboxes, after.edges)
        return [
            Step(f"ē′ = {'meanᵤ' if averaged else 'Σᵤ'} φᵉ(eᵤₙ, hᵤ, h, g)", gathered, arriving),
            Step("h, from the block before", before.nodes),
            Step("g, the graph's vector", members(graph).spread(before.graphs)),
            Step("h′ = φᵛ(ē′, h, g)", after.nodes),
        ]

    def pictures(self, graph: Graph, node: int) -> list[Picture]:
        frames = []
        for depth, (e, h, z) in enumerate(self.states(graph)[1:], start=1):
            links = Links(graph.senders, graph.receivers, lengths(e))
            frames += [
                Frame(f"Block {depth}: edges", links=links),
                Frame(f"Block {depth}: nodes", lengths(h)),
                Frame(f"Block {depth}: the whole graph", lengths(z)[graph.owners]),
            ]
        note = "Edges read their ends; nodes read their edges; then one vector sums up the graph."
        return [OnGraph("The three stages", note, frames, "Length of the new vector")]


@per_graph
def _edges_of_graphs(graph: Graph) -> Groups:
    return Groups(graph.owners[graph.receivers], graph.graph_count)
