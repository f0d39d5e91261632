"""The TU format for collections (Morris et al. 2020): a file of numbers for each kind of value."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import distinct
from gnnviz.loading.document import Column, Document, items
from gnnviz.loading.formats.numbertable import number_table
from gnnviz.loading.values import whole
from gnnviz.params import counted
from gnnviz.storage import limits

PART = re.compile(
    r"(.*?)_?(?<![^_/])(a|graph_indicator|(?:node|edge|graph)_(?:labels|attributes))\.txt", re.I
)


def recognises(paths: Iterable[str]) -> bool:
    """Labels of nodes alone may as well stand beside any edge list."""
    parts = {match[2].lower() for match in map(PART.fullmatch, paths) if match}
    return any(part.startswith("graph") for part in parts) or ("a" in parts and len(parts) > 1)


def read(texts: Mapping[str, str], prefix: str = "") -> Document:
    """`texts` holds each file by its part's name, such as "a" or "graph_labels"."""
    names = {part: f"{prefix}{'A' if part == 'a' else part}.txt" for part in texts}
    for part in ("A", "graph_indicator"):
        if part.lower() not in texts:
            raise GnnvizError(f"The file {prefix}{part}.txt is missing. Add it to the zip.")
    owners = number_table(texts["graph_indicator"], names["graph_indicator"], 1, integers=True)[
        :, 0
    ]
    limits.check("nodes", len(owners))
    ends = number_table(texts["a"], names["a"], 2, integers=True) - 1
    limits.check("edges", len(ends))
    if not len(owners) or (owners.min(), len(np.unique(owners))) != (1, owners.max()):
        raise GnnvizError(
            f"{names['graph_indicator']} must number the graphs 1, 2, 3 … with no gap."
        )
    if (outside := ((ends < 0) | (ends >= len(owners))).any(axis=1)).any():
        raise GnnvizError(
            f"{names['a']}: edge {outside.argmax() + 1} names a node outside 1 to {len(owners):,}. "
            "Nodes count from 1, across all graphs."
        )
    if (crossing := owners[ends[:, 0]] != owners[ends[:, 1]]).any():
        raise GnnvizError(
            f"{names['a']}: edge {crossing.argmax() + 1} joins two graphs. "
            "Nodes count from 1, across all graphs."
        )
    columns: dict[str, dict[str, Column]] = {"node": {}, "edge": {}, "graph": {}}
    for level, count in (("node", len(owners)), ("edge", len(ends)), ("graph", owners.max())):
        for part in sorted(texts.keys() & {f"{level}_labels", f"{level}_attributes"}, reverse=True):
            is_label = part.endswith("labels")
            table = number_table(texts[part], names[part])
            if len(table) != count:
                raise GnnvizError(
                    f"{names[part]} has {counted(len(table), 'line')} for "
                    f"{counted(count, level)}. Give one line for each."
                )
            columns[level] |= _columns(level, table, is_label)
    there, back = (distinct(ends @ way) for way in ((len(owners), 1), (1, len(owners))))
    one_way = not np.array_equal(there, back) and (ends[:, 0] != ends[:, 1]).any()
    return Document(
        "TU collection",
        [str(node + 1) for node in range(len(owners))],
        ends[:, 0],
        ends[:, 1],
        columns["node"],
        columns["edge"],
        directed=None if one_way else False,
        graph_of=owners - 1,
        graphs=items("graph", [f"Graph {n + 1}" for n in range(owners.max())], columns["graph"]),
    )


def _columns(level: str, table: np.ndarray, is_label: bool) -> dict[str, Column]:
    if not is_label:
        name = "target" if level == "graph" else "attribute"
        if table.shape[1] == 1:
            return {name: table[:, 0]}
        return {f"{name} {place}": column for place, column in enumerate(table.T, start=1)}
    # The mark keeps a code from being taken for a quantity.
    name, mark = ("class", "") if level == "graph" else ("kind", "#")
    return {
        f"{name} {place}" if place > 1 else name: [mark + whole(str(code)) for code in codes]
        for place, codes in enumerate(table.T.tolist(), start=1)
    }
