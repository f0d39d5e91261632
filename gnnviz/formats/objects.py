"""Graphs in memory: networkx, SciPy and PyTorch Geometric, told by what they offer."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.formats import limits
from gnnviz.formats.builder import Builder, flatten
from gnnviz.formats.document import Column, Document
from gnnviz.formats.positions import with_positions
from gnnviz.formats.saved import KEY
from gnnviz.formats.tables.adjacency import from_matrix
from gnnviz.formats.values import text
from gnnviz.params import quoted


def from_object(source: Any) -> Document:
    if sparse.issparse(source) or isinstance(source, np.ndarray):
        document = _from_scipy(source)
    elif hasattr(source, "is_multigraph"):
        document = _from_networkx(source)
    elif hasattr(source, "edge_index"):
        document = _from_geometric(source)
    else:
        raise GnnvizError(
            f"Cannot read a {type(source).__name__} as a graph. Give a networkx graph, "
            "a SciPy sparse matrix, or a PyTorch Geometric Data with one kind of node."
        )
    if not document.ids:
        raise GnnvizError("The graph has no nodes. Add some.")
    return with_positions(document)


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


def _from_geometric(data: Any) -> Document:
    def attribute(name: str) -> Any:
        return _array(getattr(data, name, None))

    ends, x = attribute("edge_index"), attribute("x")
    if ends is None and hasattr(data, "adj_t"):
        raise GnnvizError("This Data keeps its edges in adj_t. Give it an edge_index.")
    ends = np.zeros((2, 0), int) if ends is None else ends
    if ends.ndim != 2 or len(ends) != 2 or ends.dtype.kind not in "iu":
        raise GnnvizError("edge_index must hold whole numbers, in the shape [2, edges].")
    count = x.shape[0] if x is not None else getattr(data, "num_nodes", None)
    count = int(ends.max(initial=-1)) + 1 if count is None else int(count)
    limits.check("nodes", count)
    limits.check("edges", ends.shape[1])
    if ends.size and not 0 <= ends.min() <= ends.max() < count:
        raise GnnvizError(f"edge_index must hold nodes from 0 to {count - 1}.")

    notes: list[str] = []
    columns: dict[str, Column] = {}
    for name in ("x", "y", "pos", "train_mask", "val_mask", "test_mask"):
        values = attribute(name)
        if values is None:
            continue
        if values.shape[:1] != (count,):
            notes.append(f"Left out {quoted(name)}, which has no row for each node.")
        elif name in ("x", "pos"):
            columns[name] = values if values.ndim == 2 else values.reshape(count, -1)
        else:
            columns[name] = _one_a_node(name, values.reshape(count, -1), notes)
    edge_columns = {}
    for name, key in (("edge_weight", "weight"), ("edge_attr", "edge_attr")):
        values = attribute(name)
        if values is not None and values.size == ends.shape[1]:
            edge_columns[key] = values.ravel().astype(float)
        elif values is not None and key == "edge_attr" and values.shape[:-1] == ends.shape[1:]:
            edge_columns[key] = values.astype(float)
        elif values is not None:
            notes.append(f"Left out {quoted(name)}, which has no entry for each edge.")

    sources, targets = ends.astype(np.int64)
    weights = edge_columns.get("weight", np.ones(len(sources)))
    matrix = sparse.csr_array((weights, (sources, targets)), shape=(count, count))
    ids = [str(node) for node in range(count)]
    document = Document("PyTorch Geometric Data", ids, sources, targets, columns, edge_columns)
    return replace(document, directed=bool((matrix != matrix.T).nnz), notes=tuple(notes))


def _one_a_node(name: str, values: np.ndarray, notes: list[str]) -> np.ndarray:
    if name != "y":
        if values.shape[1] > 1:
            notes.append(f"Used the first of the {values.shape[1]} splits in {quoted(name)}.")
        return values[:, 0].astype(float)
    if values.shape[1] == 1:
        # A negative class marks an unlabelled node, unless the classes are -1 and 1.
        signs = set(np.unique(values).tolist()) == {-1, 1}
        return np.where((values[:, 0] < 0) & (not signs), np.nan, values[:, 0])
    if not np.isin(values, (0, 1)).all() or (values.sum(axis=1) > 1).any():
        raise GnnvizError("y gives some nodes several classes. Give each node at most one.")
    return np.where(values.any(axis=1), values.argmax(axis=1), np.nan)


def _array(value: Any) -> Any:
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        value = value.float() if str(value.dtype).endswith("float16") else value
        if "sparse" in str(value.layout):
            entries = value.to_sparse_coo().coalesce()
            places = tuple(entries.indices().numpy())
            return sparse.csr_array((entries.values().numpy(), places), shape=tuple(value.shape))
    return (
        None if value is None else np.asarray(value.numpy() if hasattr(value, "numpy") else value)
    )
