"""The one graph type. It holds NumPy and SciPy arrays, so that drawing never waits for torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import wraps
from hashlib import blake2b
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from propcache.api import cached_property
from scipy import sparse

T = TypeVar("T")
Matrix: TypeAlias = np.ndarray | sparse.csr_array


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes with features, and directed edges sorted by receiver, then sender, without repeats.

    An undirected edge is stored both ways. Build one with `from_edges`; never alter its arrays.
    """

    sent_once = True  # to each worker

    features: Matrix  # [nodes, channels]
    senders: np.ndarray  # [edges]
    receivers: np.ndarray  # [edges]
    weights: np.ndarray  # [edges]
    directed: bool = False
    names: tuple[str, ...] | None = None
    positions: np.ndarray | None = None  # [nodes, 2], y upwards, where the source gives them
    edge_features: np.ndarray | None = None  # [edges, channels]
    graph_of: np.ndarray = field(default_factory=lambda: np.zeros(0, int))  # empty for one graph
    origins: np.ndarray | None = None  # [nodes], of a batch: their places in the whole collection
    _derived: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_edges(
        cls,
        node_count: int,
        pairs: ArrayLike,
        *,
        weights: ArrayLike | None = None,
        directed: bool = False,
        features: Matrix | None = None,
        names: Sequence[str] | None = None,
        positions: np.ndarray | None = None,
        edge_features: np.ndarray | None = None,
    ) -> "Graph":
        """Build from (sender, receiver) pairs. Repeats merge: given weights add up, and edge
        features are averaged.

        Without features, each node gets its own one-hot column.
        """
        ends = np.asarray(pairs, dtype=np.int64).reshape(-1, 2)
        # Sorted, so that both directions add up their repeats in one order, and round alike.
        senders, receivers = (ends if directed else np.sort(ends, axis=1)).T
        values = np.ones(len(senders)) if weights is None else np.asarray(weights, dtype=float)
        keys, rows = receivers * node_count + senders, np.arange(len(senders))
        if not directed:
            mirrored = senders != receivers
            keys = np.concatenate([keys, (senders * node_count + receivers)[mirrored]])
            rows = np.concatenate([rows, rows[mirrored]])
        keys, slots = np.unique(keys, return_inverse=True)
        merged = (
            np.ones(len(keys)) if weights is None else np.bincount(slots, values[rows], len(keys))
        )
        if edge_features is not None:
            shares = (1 / np.bincount(slots)[slots], (slots, rows))
            edge_features = sparse.csr_array(shares, (len(keys), len(senders))) @ edge_features
        if features is None:
            features = sparse.eye_array(node_count, dtype=np.float32, format="csr")
        return cls(
            features=features,
            senders=keys % node_count,
            receivers=keys // node_count,
            weights=merged.astype(float),
            directed=directed,
            names=None if names is None else tuple(names),
            positions=positions,
            edge_features=edge_features,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker process gets the graph without what is cached on it."""
        return Graph, tuple(getattr(self, entry.name) for entry in fields(self) if entry.init)

    @property
    def node_count(self) -> int:
        return int(self.features.shape[0])

    @property
    def feature_count(self) -> int:
        return int(self.features.shape[1])

    @cached_property
    def graph_count(self) -> int:
        """How many graphs of a collection it holds, side by side."""
        return int(self.graph_of.max(initial=0)) + 1

    @cached_property
    def first_nodes(self) -> np.ndarray:
        """[graphs]: each graph's first node."""
        return np.unique(self.graph_of, return_index=True)[1]

    @property
    def owners(self) -> np.ndarray:
        """[nodes]: each node's graph, also where there is only one."""
        return self.graph_of if len(self.graph_of) else np.zeros(self.node_count, dtype=int)

    @cached_property
    def listed(self) -> np.ndarray:
        """The edges as a file lists them, an undirected one once: indices into the edge arrays."""
        return np.flatnonzero(self.directed | (self.senders <= self.receivers))

    def name(self, node: int) -> str:
        return str(node) if self.names is None else self.names[node]

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """A[n, u] is the weight of the edge u → n."""
        shape = (self.node_count, self.node_count)
        return sparse.csr_array((self.weights, (self.receivers, self.senders)), shape=shape)

    @cached_property
    def pairs(self) -> np.ndarray:
        """[pairs, 2]: each two different nodes that are joined in either direction, once."""
        low = np.minimum(self.senders, self.receivers)
        high = np.maximum(self.senders, self.receivers)
        keys = distinct((low * self.node_count + high)[low != high])
        return np.column_stack(np.divmod(keys, self.node_count))

    @cached_property
    def degrees(self) -> np.ndarray:
        """How many other nodes each node is joined to."""
        return np.bincount(self.pairs.ravel(), minlength=self.node_count)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for graphs with equal nodes and edges: the key for layouts and spectra."""
        digest = blake2b(f"{self.node_count} {self.directed}".encode(), digest_size=12)
        for array in (self.senders, self.receivers, self.weights):
            digest.update(array.tobytes())
        return digest.hexdigest()


def distinct(keys: np.ndarray) -> np.ndarray:
    """np.unique. Asked for counts it sorts, which for many keys is far faster than its hashing."""
    return np.unique(keys, return_counts=True)[0]


def per_graph(derive: Callable[..., T]) -> Callable[..., T]:
    """Cache `derive(graph, *arguments)` on the graph, so that it lives exactly as long."""

    @wraps(derive)
    def cached(graph: Graph, *arguments: Any) -> T:
        key = (derive, arguments)
        if key not in graph._derived:
            graph._derived[key] = derive(graph, *arguments)
        return graph._derived[key]

    return cached


def presetting(graph: Graph, cached: Any, arguments: tuple[Any, ...], value: Any) -> Graph:
    """The same graph with all that is cached on it, except that `cached` gives `value`."""
    twin = replace(graph)
    twin._derived.update(graph._derived | {(cached.__wrapped__, arguments): value})
    return twin
