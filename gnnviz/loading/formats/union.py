"""Several graphs' documents as one."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from gnnviz.loading.document import Column, Document
from gnnviz.loading.formats.saved import cells
from gnnviz.params import counted
from gnnviz.storage import limits

_MOST_NOTES = 6


def union(graphs: Sequence[Document], labels: Document, notes: Sequence[str]) -> Document:
    """Side by side, in this order. Columns of one name join up, whatever their letter case."""
    sizes = np.array([len(graph.ids) for graph in graphs])
    edge_counts = [len(graph.sources) for graph in graphs]
    shifts = (sizes.cumsum() - sizes).repeat(edge_counts)
    directions = {graph.directed for graph in graphs}
    two_way = np.concatenate(
        [
            np.full(count, not graph.directed) if graph.two_way is None else graph.two_way
            for graph, count in zip(graphs, edge_counts, strict=True)
        ]
    )
    said = Counter(note for graph in graphs for note in graph.notes)
    remarks = [f"In {counted(n, 'file')}: {note}" for note, n in said.most_common(_MOST_NOTES)]
    if len(said) > _MOST_NOTES:
        remarks.append(f"Single files gave {counted(len(said) - _MOST_NOTES, 'further remark')}.")
    return Document(
        f"collection of {' and '.join(sorted({graph.format for graph in graphs}))} files",
        [name for graph in graphs for name in graph.ids],
        np.concatenate([graph.sources for graph in graphs]).astype(np.int64) + shifts,
        np.concatenate([graph.targets for graph in graphs]).astype(np.int64) + shifts,
        _stacked([graph.node_columns for graph in graphs], sizes.tolist()),
        _stacked([graph.edge_columns for graph in graphs], edge_counts),
        directed=True if True in directions else None if None in directions else False,
        two_way=two_way if True in directions and two_way.any() else None,
        position_columns=tuple({name for graph in graphs for name in graph.position_columns}),
        notes=(*notes, *labels.notes, *remarks),
        decimal_comma=any(graph.decimal_comma for graph in graphs),
        layout=graphs[0].layout,
        graph_of=np.arange(len(graphs)).repeat(sizes),
        graphs=labels,
    )


def _stacked(tables: Sequence[dict[str, Column]], heights: Sequence[int]) -> dict[str, Column]:
    names = {name.casefold(): name for table in reversed(tables) for name in table}
    limits.check("values", len(names) * sum(heights))
    stacked: dict[str, Column] = {name: [] for name in names.values()}
    for table, height in zip(tables, heights, strict=True):
        own = {name.casefold(): column for name, column in table.items()}
        for key, name in names.items():
            stacked[name] += cells(own[key]) if key in own else [None] * height
    return stacked
