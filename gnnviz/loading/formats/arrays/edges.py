"""Which of several arrays holds the edges, as a matrix or as a list."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import listed, plain
from gnnviz.loading.formats.arrays.names import EDGES, role, words
from gnnviz.params import quoted
from gnnviz.storage import limits

_ENDS = [("src", "dst"), ("source", "target"), ("sources", "targets"), ("row", "col")]
_ENDS += [("senders", "receivers")]
_WHOLE_GRAPH = ("edgeindex", "homo", "adjfull")  # beside which other matrices are parts or copies


def with_ends_stacked(arrays: Mapping[str, Any]) -> dict[str, Any]:
    """An array of sources and one of targets, as one list of edges."""
    found, names = dict(arrays), {name.lower(): name for name in arrays}
    for pair in _ENDS:
        ends = [found[names[end]] for end in pair if end in names]
        if len(ends) == 2 and all(_is_flat(end) and end.size == ends[0].size for end in ends):
            stacked = np.array([found.pop(names[end]).ravel() for end in pair])
            found["edge index"] = stacked
    return found


def choose(arrays: Mapping[str, Any]) -> str | None:
    """By its name or, failing that, as the only one of a fitting shape."""
    tables = {
        name: values
        for name, values in arrays.items()
        if np.ndim(values) == 2 and values.dtype.kind in "biuf"
    }
    found = [name for name in tables if role(name) == EDGES] or [
        name
        for name, values in tables.items()
        if role(name) is None
        and (values.shape[0] == values.shape[1] > 1 or is_list(values) or not name)
    ]
    found = [name for name in found if plain(name) in _WHOLE_GRAPH] or found
    if len(found) > 1:
        raise GnnvizError(
            f"{listed(found)} could each hold the edges. Save one of them under the name "
            "'edge_index', or without the others."
        )
    return found[0] if found else None


def is_list(values: Any) -> bool:
    """Whether its shape and numbers are those of a 2 × E or an E × 2 list, and of no matrix."""
    if sparse.issparse(values) or values.ndim != 2 or values.dtype.kind not in "iuf":
        return False
    narrow = 2 in values.shape and values.shape != (2, 2)
    return narrow and _are_nodes(values) and values.max(initial=0) > 1


def rows(name: str, values: Any) -> np.ndarray | None:
    """[edges, 2] or, with a value for each, [edges, 3]. None for an adjacency matrix."""
    said = set(words(name))
    is_named = bool(said & {"edge", "edges", "edgelist", "links"})
    if sparse.issparse(values) or not (is_named or is_list(values)):
        return None
    if values.shape == (2, 2) and "index" not in said:
        raise GnnvizError(
            f"{quoted(name)} is 2 × 2, so each edge may be a row or a column. "
            "Give each a column, under the name 'edge_index'."
        )
    by_column = len(values) == 2 and (values.shape != (2, 3) or "index" in said)
    if values.shape == (2, 3) and not by_column:
        by_column = _are_nodes(values)
    if not by_column and values.shape[1] not in (2, 3):
        if len(values) == values.shape[1]:
            return None
        raise GnnvizError(
            f"{quoted(name)} has the shape {list(values.shape)}. Give edges as 2 × E or E × 2."
        )
    found = values.T if by_column else values
    limits.check("edges", len(found))
    if not _are_nodes(found[:, :2]):
        raise GnnvizError(f"{quoted(name)} must name nodes by whole numbers, from 0 or 1.")
    return found


def _is_flat(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.size in values.shape


def _are_nodes(values: np.ndarray) -> bool:
    return bool(((values >= 0) & (values < 2**53) & (values == np.round(values))).all())
