"""The table that a file's classes are read from: of its nodes, its edges or its graphs."""

from dataclasses import replace

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.loading import Document
from gnnviz.loading.document import items, named
from gnnviz.loading.formats.saved import GRAPH, cells, restore
from gnnviz.loading.profile import cells_of
from gnnviz.loading.values import is_block, is_number, text
from gnnviz.params import counted, quoted

KIND = "kind"
_KINDS = (KIND, "element", "symbol", "atom", "type", "label", "name")


def edges(document: Document, graph: Graph, column: str, notes: list[str]) -> Document:
    """A row for each of the graph's listed edges, from the first row of the file that gave it."""
    if is_block(document.edge_columns[column]):
        raise GnnvizError(f"{quoted(column)} holds several values an edge. Choose another column.")
    count, listed = graph.node_count, graph.listed
    ends = np.column_stack([document.sources, document.targets])
    rows = np.arange(len(ends))
    if not graph.directed:
        ends = np.sort(ends, axis=1)
    elif document.two_way is not None:
        ends = np.vstack([ends, ends[document.two_way, ::-1]])
        rows = np.concatenate([rows, rows[document.two_way]])
    places = np.searchsorted((graph.receivers * count + graph.senders)[listed], ends @ (1, count))
    classes = np.array(cells_of(document.edge_columns[column]), dtype=object)[rows]
    known = classes != ""
    order = np.argsort(~known, kind="stable")
    first = order[np.unique(places[order], return_index=True)[1]]
    columns = {}
    for name, own in document.edge_columns.items():
        if not is_block(own):
            columns[name] = list(map(cells(own).__getitem__, rows[first].tolist()))
    disputed = np.unique(places[known & (classes != classes[first][places])])
    for place in disputed:
        columns[column][place] = None
    if len(disputed):
        notes.append(f"Repeats disagree on {quoted(column)} for {counted(len(disputed), 'edge')}.")
    names = list(map(str, range(len(listed))))
    return items("edge", names, columns, decimal_comma=document.decimal_comma)


def saved_collection(document: Document) -> Document:
    """gnnviz saves a graph's name, class and part on each of its nodes."""
    columns = dict(document.node_columns)
    if GRAPH not in columns:
        raise GnnvizError(f"The column '{GRAPH}' is missing, which says where each node belongs.")
    owners = list(map(text, columns.pop(GRAPH)))
    numbers = {name: number for number, name in enumerate(dict.fromkeys(owners))}
    graph_of = np.array(list(map(numbers.__getitem__, owners)))
    if (graph_of[document.sources] != graph_of[document.targets]).any():
        raise GnnvizError(f"An edge joins two graphs. Remove it, or mend the column '{GRAPH}'.")
    firsts = np.unique(graph_of, return_index=True)[1].tolist()
    moved = {name: columns.pop(name) for name in named(columns, ("class", "split"))}
    table = {name: [column[node] for node in firsts] for name, column in moved.items()}
    graphs = items("graph", list(map(restore, numbers)), table)
    return replace(document, node_columns=columns, graph_of=graph_of, graphs=graphs)


def graph_by_graph(document: Document) -> Document:
    """With each graph's nodes together, and a column of kinds, such as atoms, named as one."""
    assert document.graph_of is not None
    order, columns = np.argsort(document.graph_of, kind="stable"), dict(document.node_columns)
    for name in [] if document.saved else named(columns, _KINDS):
        kinds = [] if is_block(columns[name]) else cells_of(columns[name])
        # A label that is unique within each graph names its node, however often it recurs.
        if len(set(zip(document.graph_of.tolist(), kinds, strict=False))) < len(kinds):
            given = cells(columns.pop(name))  # in which "Na" is sodium, and no missing value
            kinds = [cell if cell == "Na" else k for cell, k in zip(given, kinds, strict=True)]
            columns[KIND] = [f"#{kind}" if is_number(kind) else kind for kind in kinds]
            break
    if (order != np.arange(len(order))).any():
        columns = {
            name: list(map(cells(c).__getitem__, order.tolist())) for name, c in columns.items()
        }
    place = order.argsort()
    return replace(
        document,
        ids=list(map(document.ids.__getitem__, order.tolist())),
        sources=place[document.sources],
        targets=place[document.targets],
        node_columns=columns,
        positions=None,
        graph_of=document.graph_of[order],
    )
