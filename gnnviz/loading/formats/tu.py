"""The TU format for collections (Morris et al. 2020): a file of numbers for each kind of value."""

import re
from collections.abc import Mapping

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import distinct
from gnnviz.loading.document import Column, Document, broken, items
from gnnviz.loading.values import is_number, whole
from gnnviz.params import counted, quoted
from gnnviz.storage import limits

PART = re.compile(
    r"(.*?)_?(?<![^_/])(a|graph_indicator|(?:node|edge|graph)_(?:labels|attributes))\.txt", re.I
)
_SEPARATORS = str.maketrans(",;\t", "   ")


def read(texts: Mapping[str, str], prefix: str = "") -> Document:
    """`texts` holds each file by its part's name, such as "a" or "graph_labels"."""
    names = {part: f"{prefix}{'A' if part == 'a' else part}.txt" for part in texts}
    for part in ("A", "graph_indicator"):
        if part.lower() not in texts:
            raise GnnvizError(f"The file {prefix}{part}.txt is missing. Add it to the zip.")
    owners = _numbers(texts["graph_indicator"], names["graph_indicator"], 1, integers=True)[:, 0]
    limits.check("nodes", len(owners))
    ends = _numbers(texts["a"], names["a"], 2, integers=True) - 1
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
            table = _numbers(texts[part], names[part], 1 if is_label else None)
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
    codes = [whole(str(code)) for code in table[:, 0].tolist()]
    # The mark keeps a code from being taken for a quantity.
    return {"class": codes} if level == "graph" else {"kind": [f"#{code}" for code in codes]}


def _numbers(text: str, name: str, width: int | None, integers: bool = False) -> np.ndarray:
    limits.check("values", text.count("\n") + text.count(","))
    rows = [line.split() for line in text.translate(_SEPARATORS).splitlines()]
    filled = [row for row in rows if row]
    width = width or (len(filled[0]) if filled else 1)
    try:
        table = np.array(filled, dtype=float).reshape(len(filled), width)
        if np.isfinite(table).all() and not (integers and ((table % 1) + (abs(table) > 1e9)).any()):
            return table.astype(np.int64) if integers else table
    except ValueError:
        pass

    def fits(cell: str) -> bool:
        return whole(cell).isdecimal() and len(cell) < 10 if integers else is_number(cell)

    faults = (
        n for n, row in enumerate(rows) if row and (len(row) != width or not all(map(fits, row)))
    )
    line = next(faults, 0)
    wanted = counted(width, "whole number" if integers else "number")
    cause = broken(line + 1, f"{quoted(' '.join(rows[line]))} is not {wanted}. Mend or remove it.")
    raise GnnvizError(f"{name}: {cause}")
