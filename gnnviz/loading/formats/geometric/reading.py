"""One Data or many as a Document, with the roles that PyTorch Geometric gives their attributes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import distinct
from gnnviz.loading.document import (
    NONE,
    Choices,
    Column,
    Document,
    Mask,
    find_column,
    forgiven,
    items,
    listed,
)
from gnnviz.loading.formats.geometric import masks, targets
from gnnviz.loading.formats.geometric.containers import each_data, generators_kept
from gnnviz.loading.formats.geometric.data import READ, Arrays, arrays_of
from gnnviz.loading.formats.mirror import is_mirrored
from gnnviz.storage import limits


def read(source: Any, choices: Choices, as_given: bool) -> Document:
    notes: list[str] = []
    graphs = _graphs(source, as_given, notes)
    document = _side_by_side(graphs, as_given, notes)
    sizes = np.concatenate([[g.count] if g.sizes is None else g.sizes for g in graphs])
    names = sorted({name for graph in graphs for name in graph.names} - READ)
    name = find_column(choices.label, names, "the class") if choices.label else "y"

    item = "graph" if len(sizes) > 1 and not choices.edge_class else "node"
    columns: dict[str, Column] = {}
    roles = Choices()
    with forgiven(as_given or bool(choices.edge_class), "the targets", notes):
        if found := choices.label != NONE and targets.find(graphs, name):
            item = "node" if choices.edge_class else found.item
            values, regression = targets.column(found, choices.regression, notes)
            columns = {name: values} if found.item == item else {}
            roles = roles if choices.edge_class else Choices(label=name, regression=regression)
    if choices.label == NONE:
        item = "node"
    split: dict[str, Mask] = {}
    with forgiven(as_given, "the split", notes):
        split = {} if choices.edge_class else masks.find(graphs, item, notes)

    if item == "graph":
        _check_collection(sizes, bool(columns), as_given)
        ids = [f"Graph {number + 1}" for number in range(len(sizes))]
        table = items("graph", ids, columns, masks=split)
        document = replace(document, graph_of=np.arange(len(sizes)).repeat(sizes), graphs=table)
    else:
        notes += [f"Read the {len(sizes):,} graphs side by side, as one."] * (len(sizes) > 1)
        document = replace(document, node_columns=document.node_columns | columns, masks=split)
    if as_given:
        features = ("x",) if "x" in document.node_columns else ()
        roles = replace(roles, label=roles.label or NONE, features=features)
    rest = [n for n in names if n != name and not masks.NAME.fullmatch(n) and n[-2:] != "_y"]
    notes += [f"Attributes that are not used: {listed(rest)}."] * bool(rest)
    return replace(document, roles=roles, notes=tuple(dict.fromkeys(notes)))


def _graphs(source: Any, keep_padding: bool, notes: list[str]) -> list[Arrays]:
    graphs, nodes, edges = [], 0, 0
    with generators_kept():
        for data in each_data(source, notes):
            graphs.append(graph := arrays_of(data, data is source, keep_padding, notes))
            limits.check("nodes", nodes := nodes + graph.count)
            limits.check("edges", edges := edges + graph.ends.shape[1])
    if not nodes:
        raise GnnvizError("The graph has no nodes. Add some.")
    return graphs


def _side_by_side(graphs: Sequence[Arrays], as_given: bool, notes: list[str]) -> Document:
    starts = np.cumsum([0, *(graph.count for graph in graphs)])
    ends = np.hstack([graph.ends + start for graph, start in zip(graphs, starts, strict=False)])
    nodes = _stacked([graph.node_columns for graph in graphs if graph.count], notes)
    edges = _stacked([graph.edge_columns for graph in graphs if graph.ends.size], notes)
    if as_given and "edge_attr" in edges and edges["edge_attr"].shape[1] > limits.MOST_EDGE_LABELS:
        notes.append(f"Left out 'edge_attr', which has over {limits.MOST_EDGE_LABELS} columns.")
        del edges["edge_attr"]
    count = int(starts[-1])
    # Repeats that carry nothing will merge, so they need not be as many both ways.
    pairs = ends.T if edges else np.column_stack(np.divmod(distinct(ends.T @ (count, 1)), count))
    return Document(
        "PyTorch Geometric Data",
        list(map(str, range(count))),
        ends[0],
        ends[1],
        nodes,
        {name: block[:, 0] if block.shape[1] == 1 else block for name, block in edges.items()},
        directed=not is_mirrored(pairs, count, *edges.values()),
    )


def _stacked(tables: Sequence[dict[str, Any]], notes: list[str]) -> dict[str, Any]:
    stacked = {}
    for name in dict.fromkeys(name for table in tables for name in table):
        blocks = [table[name] for table in tables if name in table]
        if len(blocks) < len(tables) or len({block.shape[1] for block in blocks}) > 1:
            if name == "x":
                raise GnnvizError("The graphs differ in x. Give each an x with as many columns.")
            notes.append(f"Left out '{name}', which not all of the graphs have alike.")
        elif any(map(sparse.issparse, blocks)):
            stacked[name] = sparse.vstack(list(map(sparse.csr_array, blocks)), format="csr")
        else:
            stacked[name] = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
    return stacked


def _check_collection(sizes: np.ndarray, labelled: bool, as_given: bool) -> None:
    if not sizes.all():
        raise GnnvizError(f"The graph at index {sizes.argmin()} has no nodes. Leave it out.")
    if not (labelled or as_given):
        raise GnnvizError("The graphs have no y. Give each one a class or a number to predict.")
    if len(sizes) == 1 and not as_given:
        raise GnnvizError(
            "This is one graph with one target, which is too little to learn from. "
            "Give the whole data set, a list of graphs or a Batch."
        )
