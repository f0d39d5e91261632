"""A file's ids and columns in a parcel. Releases that do not know them pass them over."""

import json

import numpy as np

from gnnviz.datasets.columns import CLASS, NAME, WEIGHT, Columns, column_of, values_of
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.storage.parcel import MOST_BYTES, Parcel

VERSION = 1
# The run matters more, so columns that could crowd it out of its file stay behind.
_MOST_NUMBERS, _MOST_TEXT = MOST_BYTES // 4, MOST_BYTES // 16


def store(columns: Columns, graph: Graph, parcel: Parcel) -> None:
    tables = {"node": columns.nodes, "edge": columns.edges}
    entries = {
        "version": VERSION,
        "ids": None if columns.ids == graph.names else list(columns.ids),
        "ends": columns.ends if columns.edges else None,
        "roles": dict(columns.roles),
        **{f"{kind}s": list(table) for kind, table in tables.items()},
        **{
            f"{kind} {place}": values_of(column) if column.dtype == object else column
            for kind, table in tables.items()
            for place, column in enumerate(table.values())
        },
    }
    size = sum(entry.nbytes for entry in entries.values() if isinstance(entry, np.ndarray))
    lists = [entry for entry in entries.values() if isinstance(entry, list)]
    if size <= _MOST_NUMBERS and len(json.dumps(lists)) <= _MOST_TEXT:
        parcel.put(entries)


def restore(parcel: Parcel, graph: Graph) -> Columns | None:
    if "version" not in parcel:
        return None
    if parcel.get("version", int) > VERSION:
        raise GnnvizError("A later release of gnnviz stored this graph. Upgrade to open it.")
    count = graph.node_count
    ids = parcel.texts("ids", count) if "ids" in parcel else graph.names or ()
    parcel.require(len(set(ids)) == count, "ids")
    ends = parcel.indices("ends", count, None, 2) if "ends" in parcel else np.zeros((0, 2), int)
    nodes, edges = _table(parcel, "node", count), _table(parcel, "edge", len(ends))
    roles, tables = parcel.get("roles", dict), {NAME: nodes, CLASS: nodes, WEIGHT: edges}
    known = (type(name) is str and name in tables.get(role, ()) for role, name in roles.items())
    parcel.require(all(known), "roles")
    return Columns(ids, nodes, ends, edges, roles)


def _table(parcel: Parcel, kind: str, height: int) -> dict[str, np.ndarray]:
    table = {}
    for place, name in enumerate(parcel.texts(f"{kind}s")):
        entry = f"{kind} {place}"
        if isinstance(cells := parcel.entries.get(parcel.prefix + entry), list):
            parcel.require(len(cells) == height, entry)
            table[name] = column_of(cells, words=True)
        else:
            table[name] = parcel.floats(entry, height, gaps=True)
    return table
