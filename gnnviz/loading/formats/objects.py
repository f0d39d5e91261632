"""Graphs in memory: networkx, SciPy and PyTorch Geometric, told by what they offer."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import AUTOMATIC, Choices, Document
from gnnviz.loading.formats import geometric
from gnnviz.loading.formats.arrays import edges
from gnnviz.loading.formats.arrays import reading as arrays
from gnnviz.loading.formats.builder import Builder, flatten
from gnnviz.loading.formats.geometric import tensors
from gnnviz.loading.formats.saved import KEY
from gnnviz.loading.roles.positions import with_positions
from gnnviz.loading.tables.adjacency import from_matrix
from gnnviz.loading.values import text
from gnnviz.storage import limits


def from_object(source: Any, choices: Choices = AUTOMATIC, as_given: bool = False) -> Document:
    if isinstance(source, Mapping):  # as numpy.load and scipy.io.loadmat give
        named = {str(name): source[name] for name in source if not str(name).startswith("__")}
        document = arrays.read(arrays.NUMPY, {name: _array(v) for name, v in named.items()})
    elif _is_edge_list(source := _array(source)) and not choices.matrix:
        document = arrays.read(arrays.NUMPY, {"edges": source})
    elif sparse.issparse(source) or isinstance(source, np.ndarray):
        document = _from_scipy(source)
    elif hasattr(source, "is_multigraph"):
        document = _from_networkx(source)
    elif geometric.is_geometric(source):
        document = geometric.read(source, choices, as_given)
    else:
        raise GnnvizError(
            f"Cannot read a {type(source).__name__} as a graph. Give a networkx graph, "
            "an array of edges, a SciPy sparse matrix, a PyTorch Geometric Data, Batch, data set "
            "or list of Data, or a dict such as dict(x=x, edge_index=edge_index, y=y)."
        )
    if not document.ids:
        raise GnnvizError("The graph has no nodes. Add some.")
    placed = with_positions(document)
    # A collection's graphs are each laid out anew, so their positions get no note.
    return replace(placed, notes=document.notes) if document.graphs else placed


def _array(value: Any) -> Any:
    if not hasattr(value, "is_floating_point"):
        return value
    return (tensors.rows if tensors.is_sparse(value) else tensors.array)(value, "the tensor")


def _is_edge_list(source: Any) -> bool:
    return isinstance(source, np.ndarray) and edges.is_list(source)


def _from_scipy(matrix: Any) -> Document:
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise GnnvizError("An adjacency matrix has two dimensions and holds real numbers.")
    limits.check("nodes", sum(set(matrix.shape)))
    entries = sparse.coo_array(matrix.astype(float))
    entries.sum_duplicates()
    return from_matrix("SciPy matrix", entries)


def _from_networkx(graph: Any) -> Document:
    limits.check("nodes", len(graph))
    builder = Builder(typed=True)
    builder.directed = graph.is_directed()
    if isinstance(graph.graph.get(KEY), str):
        builder.saved = graph.graph[KEY]
    ids = {node: text(node) for node in graph}
    if len(set(ids.values())) < len(ids):  # as with 1 and "1"
        ids = {node: repr(node) for node in graph}
    if len(set(ids.values())) < len(ids):
        ids = {node: str(place) for place, node in enumerate(graph)}
    for node, attributes in graph.nodes(data=True):
        builder.node(ids[node], _plain(attributes))
    for source, target, attributes in graph.edges(data=True):
        builder.edge(ids[source], ids[target], _plain(attributes))
    return builder.document("networkx graph")


def _plain(attributes: Mapping[Any, Any]) -> dict[str, Any]:
    flat = flatten(attributes)
    for name, value in flat.items():
        if hasattr(value, "tolist"):
            flat[name] = value.tolist()
        elif isinstance(value, tuple):
            flat[name] = list(value)
    return flat
