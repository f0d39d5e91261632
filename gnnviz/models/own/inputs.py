"""What a model is given: the user's own tensors, cut down or edited as a graph of ours is."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph, per_graph
from gnnviz.graphs.products import dense_features, features
from gnnviz.models.own.adjacency import Adjacency

DATA = "the data"  # as the name of an input: one object that holds the others
MATRICES = ("adj", "adj_t")


class Fields(SimpleNamespace):
    """In place of the user's dict, or of a Data: `data["x"]` and `data.x` both work."""

    def __getitem__(self, name: str) -> Any:
        return vars(self)[name]


@dataclass(frozen=True, eq=False)
class Inputs:
    """Without anything given, all is made from the graph."""

    whole: Graph | None = None  # that `given` describes
    given: Mapping[str, Any] = field(default_factory=dict)
    matrices: Mapping[str, Adjacency] = field(default_factory=dict)
    holder: Any = None  # the user's kind of object, to hold them

    @classmethod
    def of(cls, data: Any, whole: Graph) -> "Inputs":
        """`data` is the PyTorch Geometric Data or Batch, or the `Fields`, that was read."""
        values = data.to_dict() if hasattr(data, "to_dict") else vars(data)
        given = {name: kept(value) for name, value in values.items() if value is not None}
        listed = getattr(given.get("edge_index"), "layout", None) == torch.strided
        names = [name for name in (*MATRICES, *["edge_index"] * (not listed)) if name in given]
        matrices = {name: Adjacency.like(given[name], whole) for name in names}
        return cls(whole, given, matrices, copy(data))

    def having(self, name: str, value: Any) -> "Inputs":
        return replace(self, given={**self.given, name: kept(value)})

    def having_matrix(self, name: str, matrix: Adjacency) -> "Inputs":
        return replace(self, matrices={**self.matrices, name: matrix})

    def on(self, graph: Graph, device: torch.device, dtype: torch.dtype) -> dict[str, Any]:
        """`dtype` is for what the user did not give."""
        values = dict(_without_features(graph, self, device, dtype))
        if "x" in self.given or self.holder is None:
            values["x"] = _features(graph, self.given.get("x"), dtype).to(device)
        if self.holder is None:
            return values | {DATA: Fields(**values)}
        holder = copy(self.holder)
        for name in filter(str.isidentifier, self.given):
            setattr(holder, name, values[name])
        if hasattr(holder, "_num_graphs") and graph.origins is not None:
            holder._num_graphs = graph.graph_count
        return values | {DATA: holder}


PLAIN = Inputs()


def kept(value: Any) -> Any:
    """Safe from whatever the user later does to it."""
    return value.detach().to("cpu", copy=True) if isinstance(value, Tensor) else value


def wants_gradient(graph: Graph) -> bool:
    """Whether an analysis has preset features to differentiate by."""
    return getattr(features(graph, torch.float32), "requires_grad", False)


@per_graph
def _dense(graph: Graph) -> Tensor:
    return dense_features(graph, torch.float32)


def _features(graph: Graph, like: Any, dtype: torch.dtype) -> Tensor:
    found = features(graph, torch.float32)
    x = found if isinstance(found, Tensor) else _dense(graph)
    if not isinstance(like, Tensor):
        return x.to(dtype, copy=True)  # since a model may change it in place
    if x.requires_grad and not like.is_floating_point():
        raise GnnvizError(
            "This needs a gradient by the features, and these are whole numbers, which have none."
        )
    x = x.reshape(len(x), *like.shape[1:]).to(like.dtype, copy=True)
    return x if like.layout == torch.strided else x.to_sparse(layout=like.layout)


@per_graph
def _without_features(
    graph: Graph, inputs: Inputs, device: torch.device, dtype: torch.dtype
) -> dict[str, Any]:
    whole, labels = inputs.whole, graph.edge_features
    made: dict[str, Any] = {
        "edge_index": torch.from_numpy(np.stack([graph.senders, graph.receivers])).long(),
        "edge_weight": torch.tensor(graph.weights, dtype=dtype),
        "edge_attr": None if labels is None else torch.tensor(labels, dtype=dtype),
        "batch": torch.tensor(graph.owners, dtype=torch.long),
        "ptr": torch.tensor(np.searchsorted(graph.owners, np.arange(graph.graph_count + 1))),
        "num_nodes": graph.node_count,
        "num_graphs": graph.graph_count,
    }
    same = whole is None or (graph.origins is None and graph.fingerprint == whole.fingerprint)
    given = {name: value for name, value in inputs.given.items() if name != "x"}
    if whole is not None and not same:
        renewed = {*inputs.matrices, *("batch", "ptr", "num_nodes") * (graph.origins is not None)}
        given = _cut({k: v for k, v in given.items() if k not in renewed}, whole, graph)
        given = {k: v for k, v in given.items() if k not in renewed}
    for name, matrix in inputs.matrices.items():
        if name not in given:
            given[name] = matrix.on(graph).to(matrix.dtype or dtype)
    values = made | given
    return {k: v.to(device) if isinstance(v, Tensor) else v for k, v in values.items()}


def _cut(given: dict[str, Any], whole: Graph, graph: Graph) -> dict[str, Any]:
    """For some graphs of a collection, or with edited edges. The user's edges keep their order."""
    nodes = np.arange(whole.node_count) if graph.origins is None else graph.origins
    places = np.full(whole.node_count, -1)
    places[nodes] = np.arange(count := len(nodes))

    def keys(senders: np.ndarray, receivers: np.ndarray) -> np.ndarray:
        ends = places[senders], places[receivers]
        return np.where(np.minimum(*ends) < 0, -1, ends[0] * count + ends[1])

    listed = given.get("edge_index")
    ends = np.stack([whole.senders, whole.receivers]) if listed is None else listed.numpy()
    before, now = keys(whole.senders, whole.receivers), graph.senders * count + graph.receivers
    own, added = keys(*ends), np.setdiff1d(now, before)
    staying = np.flatnonzero((own >= 0) & ~np.isin(own, np.setdiff1d(before, now)))
    edges = np.stack(np.divmod(np.concatenate([own[staying], added]), count))
    # Unless the user lists them, they go in the graph's order, as its own edge features do.
    order = np.lexsort(edges) if listed is None else np.arange(edges.shape[1])
    rows = {whole.graph_count: whole.owners[nodes][np.unique(graph.owners, return_index=True)[1]]}
    rows[whole.node_count] = nodes

    def cut(name: str, value: Any) -> Any:
        if not isinstance(value, Tensor) or not value.dim() or value.layout != torch.strided:
            return value
        if len(value) == len(own) and ("edge" in name or len(value) not in rows):
            # A new edge is like the commonest.
            usual = (
                _commonest(value).expand(len(added), *value.shape[1:]) if len(added) else value[:0]
            )
            return torch.cat([value[staying], usual])[order]
        return (
            value[rows[len(value)]] if len(value) in rows and graph.origins is not None else value
        )

    return {k: cut(k, v) for k, v in given.items()} | {
        "edge_index": torch.from_numpy(edges[:, order])
    }


def _commonest(rows: Tensor) -> Tensor:
    if not len(rows):
        return rows.new_ones(rows.shape[1:])
    kinds, counts = rows.unique(dim=0, return_counts=True)
    return kinds[counts.argmax()]
