"""Sets the user's columns beside gnnviz's own, for a file to be saved."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from gnnviz.datasets.columns import Columns, unused, values_of
from gnnviz.loading.document import Column
from gnnviz.loading.formats import nodelink
from gnnviz.loading.formats.saved import DIRECTION, ESCAPED, KEY, LISTS, PLAIN, cells, protect
from gnnviz.loading.tables import savedcsv
from gnnviz.loading.values import text

_RESERVED: dict[str, Mapping[str, tuple[str, ...]]] = {
    "json": nodelink.RESERVED,
    "csv": savedcsv.RESERVED,
}


class Joined(NamedTuple):
    tables: dict[str, dict[str, Column]]  # of "node" and "edge"
    kept: dict[str, dict[str, tuple[str, str]]]  # as in Description
    moved: dict[str, str]


def joined(own: Mapping[str, Mapping[str, Column]], columns: Columns, file_kind: str) -> Joined:
    """The user's keep their names. One of gnnviz's gives way, or is left out if it is the same."""
    result = Joined({}, {}, {})
    for kind, given in (("node", columns.nodes), ("edge", columns.edges)):
        reserved = _RESERVED.get(file_kind, {}).get(kind, ())
        theirs: dict[str, Column] = {}
        kept = result.kept[kind] = {}
        for name, column in given.items():
            heading = protect(name)
            if heading.lower() in reserved:
                heading = unused(f"{heading} ({kind})", given)
            form, theirs[heading] = _spelled(column, file_kind)
            kept[heading] = (name, form)
        table = result.tables[kind] = {}
        for name, column in own[kind].items():
            rivals = [heading for heading in theirs if heading.lower() == name]
            if twins := [heading for heading in rivals if _same(theirs[heading], column)]:
                result.moved[name] = twins[0]
            elif rivals:
                result.moved[name] = unused(f"{KEY}_{name}", columns.nodes, columns.edges)
                table[result.moved[name]] = column
            else:
                table[name] = column
        table |= theirs
    if file_kind == "csv" and DIRECTION in map(str.lower, (*columns.nodes, *columns.edges)):
        result.moved[DIRECTION] = unused(f"{KEY}_{DIRECTION}", columns.nodes, columns.edges)
    return result


def _spelled(column: np.ndarray, file_kind: str) -> tuple[str, list[Any]]:
    values = values_of(column)
    types = set(map(type, values)) - {type(None)}
    if file_kind == "json" or types <= {int, float} or types == {bool}:
        return PLAIN, values
    if types & {list, dict}:
        spelled = (v if v is None else json.dumps(v, ensure_ascii=False) for v in values)
        return LISTS, [cell and protect(cell) for cell in spelled]
    return ESCAPED, [None if v is None else protect(text(v), lines=True) for v in values]


def _same(theirs: list[Any], own: Column) -> bool:
    # Each format spells a truth value in its own way.
    pairs = zip(theirs, cells(own), strict=True)
    return all(text(a) == text(b) and not isinstance(a, bool | list) for a, b in pairs)
