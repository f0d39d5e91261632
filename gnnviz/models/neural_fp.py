"""Neural fingerprints: each atom's surroundings vote for the entries of a molecule's vector."""

from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Generator, Tensor, nn

from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.neighbours import members, neighbours
from gnnviz.graphs.products import Features, Operator, features
from gnnviz.models.parts.layers import Dense, dropout, glorot
from gnnviz.models.parts.pictures import Frame, OnGraph, Picture, Plot
from gnnviz.models.parts.spec import Encoding, Model, ModelSpec, hidden_layer
from gnnviz.models.parts.workings import Step, Terms, Workings
from gnnviz.params import param

MOST_DEGREE = 5
_SHOWN_ENTRIES = 8
_ACTIVATIONS = {"tanh": torch.tanh, "relu": torch.relu, "sigmoid": torch.sigmoid}


@dataclass(frozen=True)
class NeuralFingerprint(ModelSpec):
    name = "neural-fp"
    title = "Neural fingerprint"
    paper = "Duvenaud et al. (2015)"
    equation = (
        r"h'_n = \sigma\big((h_n + \sum_{u \to n} h_u)\,W_{d_n}\big),\quad "
        r"f = \sum_{\ell, n} \mathrm{softmax}(h'_n W_\ell)"
    )
    symbols = MappingProxyType(
        {
            "f": ("values", "The fingerprint: one vector for the whole graph.", ""),
            "ℓ": ("index", "Counts the layers."),
        }
    )
    summary = (
        "In every layer, each node adds a softmax of its vector to one fingerprint of the whole "
        "graph."
    )
    position = 220
    on_collections = MappingProxyType({"model.layers": 3, "model.hidden": 32})

    layers: int = param(2, "The radius: rounds of message passing.", low=1, high=16)
    hidden: int = param(32, "Channels in each layer.", low=1, high=256)
    fingerprint: int = param(32, "Entries in the fingerprint.", low=2, high=256)
    dropout: float = param(0.5, "Share of a layer's inputs zeroed in training.", low=0, high=0.95)
    matrices: str = param(
        "per-degree",
        f"A matrix W for each degree up to {MOST_DEGREE}, or one for all, as surveys write it.",
        choices=("per-degree", "shared"),
    )
    activation: str = param("tanh", "The function σ.", choices=tuple(_ACTIVATIONS))

    @property
    def formula(self) -> str:
        return self.equation.replace(r"_{d_n}", "") if self.matrices == "shared" else self.equation

    @property
    def hops(self) -> int:
        return self.layers

    def build(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return FingerprintNetwork(self, graph, outputs, generator, whole=False)

    def build_for_graphs(self, graph: Graph, outputs: int, generator: Generator) -> Model:
        return FingerprintNetwork(self, graph, outputs, generator, whole=True)


class DegreeLayer(nn.Module):
    """W_d is a shared part plus its own, so that rare degrees learn from the rest."""

    def __init__(self, spec: NeuralFingerprint, inputs: int, generator: Generator) -> None:
        super().__init__()
        per_degree = spec.matrices == "per-degree"
        self.shared = glorot(generator, inputs, 1, spec.hidden)
        own = torch.zeros(inputs, MOST_DEGREE + 1, spec.hidden)
        self.own = nn.Parameter(own) if per_degree else None
        self.votes = glorot(generator, spec.hidden, spec.fingerprint)

    @property
    def theta(self) -> Tensor:
        """[inputs, degrees, outputs]."""
        return self.shared if self.own is None else self.shared.add(self.own, alpha=0.1)

    def versions(self, h: Features) -> Tensor:
        """hW_d [nodes, degrees, outputs]."""
        theta = self.theta
        return (h @ theta.flatten(1)).unflatten(1, theta.shape[1:])

    def forward(self, h: Features, graph: Graph) -> Tensor:
        versions = self.versions(h)
        return _by_degree(graph, versions.shape[1], versions.dtype) @ versions.flatten(0, 1)

    def step(self, h: Features, graph: Graph) -> Step:
        versions, edges = self.versions(h), neighbours(graph)

        def arriving(node: int) -> Terms:
            senders = np.append(node, edges.senders[edges.into(node)])
            return Terms(
                senders, versions[senders, min(edges.degrees[node], versions.shape[1] - 1)]
            )

        theta = "W" if self.own is None else "W(degree of n)"
        return Step(f"a = (h + Σᵤ hᵤ) {theta}", self(h, graph), arriving)


class FingerprintNetwork(Model):
    """To classify nodes, each keeps its own votes."""

    def __init__(
        self, spec: NeuralFingerprint, graph: Graph, outputs: int, generator: Generator, whole: bool
    ) -> None:
        super().__init__()
        self.spec, self.whole = spec, whole
        inputs = [graph.feature_count, *[spec.hidden] * (spec.layers - 1)]
        self.layers: Any = nn.ModuleList(DegreeLayer(spec, c, generator) for c in inputs)
        self.output = Dense(spec.fingerprint, outputs, generator)

    def forward(self, graph: Graph, noise: Generator | None = None) -> Encoding:
        h, hidden, votes = features(graph, self.dtype), {}, []
        for depth, layer in enumerate(self.layers, start=1):
            h = _ACTIVATIONS[self.spec.activation](
                layer(dropout(h, self.spec.dropout, noise), graph)
            )
            hidden[hidden_layer(depth)] = h
            votes.append((h @ layer.votes).softmax(dim=1))
        hidden["Votes"] = torch.stack(votes).sum(dim=0)
        pooled = members(graph).sum(hidden["Votes"]) if self.whole else None
        scores = self.output(hidden["Votes"] if pooled is None else pooled)
        return Encoding(hidden, scores, pooled=pooled)

    def workings(self, graph: Graph) -> Workings:
        hidden, h, found, votes = self(graph).hidden, features(graph, self.dtype), {}, {}
        for name, layer in zip(hidden, self.layers, strict=False):
            found[name] = [
                layer.step(h, graph),
                Step("h′ = σ(a)", hidden[name]),
            ]
            h = hidden[name]
            votes[name] = (h @ layer.votes).softmax(dim=1)
        return found | {
            "Votes": [Step("f = Σ softmax(h′W), over layers", hidden["Votes"], own=votes)]
        }

    def pictures(self, graph: Graph, node: int) -> list[Picture]:
        votes = self(graph).hidden["Votes"].numpy()
        fingerprint = votes[graph.owners == graph.owners[node]].sum(axis=0)
        strongest = np.argsort(-fingerprint, kind="stable")[:_SHOWN_ENTRIES]
        frames = [Frame(f"Entry {entry + 1}", votes[:, entry]) for entry in strongest]
        entries = np.arange(len(fingerprint)) + 1
        bars = {"points": np.column_stack([entries, fingerprint]), "kind": "bars", "hue": 0}
        note = "Bright nodes vote for this entry. The largest entries come first."
        total = "Every node casts one vote in each layer, so the entries sum to nodes × layers."
        return [
            OnGraph("The nodes that add to an entry", note, frames, "Votes"),
            Plot("The fingerprint", total, [bars], "Entry", "Votes"),
        ]


@per_graph
def _by_degree(graph: Graph, kinds: int, dtype: torch.dtype) -> Operator:
    """Sums a node and its neighbours, each in the version for the receiver's degree."""
    edges = neighbours(graph)
    summed = (edges.matrix + sparse.eye_array(graph.node_count)).tocoo()
    columns = kinds * summed.col.astype(np.int64) + edges.degrees.clip(max=kinds - 1)[summed.row]
    shape = (graph.node_count, kinds * graph.node_count)
    return Operator.of(sparse.csr_array((summed.data, (summed.row, columns)), shape), dtype)
