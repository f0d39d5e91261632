"""Arrays with a row for each node, as columns: which are the features, and which the classes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import Choices, Column, Document, Doubt, listed, named
from gnnviz.loading.formats.arrays.names import CLASSES, FEATURES, role
from gnnviz.loading.roles.arrays import targets_and_inputs
from gnnviz.loading.values import text
from gnnviz.params import counted, quoted
from gnnviz.storage import limits

# The columns of Facebook100's local_info (Traud, Mucha and Porter 2012), in which 0 is unknown.
_FACEBOOK = ("status", "gender", "major", "second major", "dorm", "year", "high school")
_USUAL = ("y", "label", "labels", "nodelabels", "x", "features", "nodefeatures")


def height(arrays: Mapping[str, Any]) -> int | None:
    """How many nodes the classes or the features speak of."""
    given = [v for r in (CLASSES, FEATURES) for n, v in arrays.items() if role(n) == r and v.ndim]
    flat = [max(values.shape) for values in given if _is_flat(values)]
    return flat[0] if flat else given[0].shape[0] if given else None


def added(document: Document, arrays: dict[str, Any]) -> Document:
    """The arrays that are used are taken out of `arrays`."""
    count, notes, doubts = len(document.ids), list[str](), list[Doubt]()
    if "local_info" in arrays and arrays["local_info"].shape == (count, len(_FACEBOOK)):
        return _facebook(document, arrays.pop("local_info"))
    columns: dict[str, Column] = {}
    for name in [*named(arrays, _USUAL), *arrays]:
        if name in arrays and (column := rows(name, arrays[name], count, notes)) is not None:
            columns[name] = column
            del arrays[name]
    shown = {
        to: columns.pop(name)
        for to, customary in (("name", ("nodenames", "names")), ("pos", ("pos", "coords", "xy")))
        for name in named(columns, customary)[:1]
    } | {name: columns.pop(name) for name in named(columns, ("split",))}
    targets, inputs = targets_and_inputs(columns, doubts)
    if unused := [name for name in columns if name not in targets[:1] + inputs[:1]]:
        notes.append(f"Arrays that are used only if you choose them: {listed(unused)}.")
    for name in inputs:
        if not _is_text(columns[name]):
            columns[name] = columns[name].reshape(count, -1)
    label, one_hot = None, bool(targets) and columns[targets[0]].ndim == 2
    for place, name in enumerate(targets):
        own = _targets(name, columns.pop(name), doubts if not place else [])
        columns |= own
        unused += list(own)[1:]
        label = label or next(iter(own))
    if label and (spellings := named(arrays, ("classnames", "labelnames"))):
        columns[label] = _renamed(columns[label], arrays.pop(spellings[0]))
    regression = False if one_hot and label == targets[0] else None
    features = tuple(inputs[:1]) if inputs or unused else None
    return replace(
        document,
        node_columns={
            name: column.tolist() if np.ndim(column) == 1 and _is_text(column) else column
            for name, column in (columns | shown).items()
        },
        roles=Choices(label=label, regression=regression, features=features),
        notes=(*document.notes, *notes),
        doubts=(*document.doubts, *doubts),
    )


def _is_flat(values: Any) -> bool:
    return values.ndim == 1 or (values.ndim == 2 and 1 in values.shape)


def _is_text(column: Column) -> bool:
    return isinstance(column, np.ndarray) and column.dtype.kind == "U"


def rows(name: str, values: Any, count: int, notes: list[str]) -> Any:
    """With a row for each node, or None if it is about something else."""
    if _is_flat(values) and max(values.shape) == count:
        return (values.toarray() if sparse.issparse(values) else values).ravel()
    meant = role(name) in (CLASSES, FEATURES) and values.ndim > 0
    if values.ndim == 2 and not _is_text(values):
        if values.shape[0] == count and values.shape[1]:
            return values
        if meant and values.shape[1] == count:
            notes.append(f"{quoted(name)} has a column for each node, and was transposed.")
            return sparse.csr_array(values.T) if sparse.issparse(values) else values.T
    if meant:
        raise GnnvizError(
            f"{quoted(name)} has the shape {list(values.shape)}, but the graph has "
            f"{counted(count, 'node')}. Give it one row of numbers for each."
        )
    return None


def _targets(name: str, values: Any, doubts: list[Doubt]) -> dict[str, Column]:
    """The column to predict, then any others that the array offers."""
    if values.ndim == 1:
        return {name: values}
    limits.check("columns", values.shape[1])
    limits.check("values", values.shape[0] * values.shape[1])
    table = values.toarray() if sparse.issparse(values) else values
    each = {f"{name} {place}": column for place, column in enumerate(table.T)}
    if not np.isin(table, (0, 1)).all():
        said = f"{quoted(name)} holds {table.shape[1]:,} targets, of which the first is predicted."
        doubts.append(Doubt(said, {"label": f"{name} 1"}, {"label": f"{name} 0"}))
        return each
    marks = table.sum(axis=1)
    single = {name: np.where(marks == 1, table.argmax(axis=1), np.nan)}
    if not (several := int((marks > 1).sum())):
        return single
    said = (
        f"{quoted(name)} gives several classes to {counted(several, 'node')}, which is not "
        "supported, so those have none. One class can instead be predicted as yes or no."
    )
    doubts.append(Doubt(said, {"label": f"{name} 0"}, {"label": name}))
    return single | each


def _renamed(codes: np.ndarray, names: np.ndarray) -> Column:
    known = dict(enumerate(map(text, names.ravel().tolist()))) if _is_text(names) else {}
    used = set(codes.tolist())
    fits = used <= known.keys() and len({known[code] for code in used} - {""}) == len(used)
    return [known[code] for code in codes.tolist()] if fits else codes


def _facebook(document: Document, codes: Any) -> Document:
    codes = codes.toarray() if sparse.issparse(codes) else codes
    columns = {
        # The mark keeps a code from being taken for a quantity.
        name: [f"#{text(code)}" if code else None for code in column]
        for name, column in zip(_FACEBOOK, codes.T.tolist(), strict=True)
    }
    said = "'local_info' was read as Facebook100's seven columns, of which 'gender' is predicted."
    doubt = Doubt(said, {"label": "year"}, {"label": "gender"})
    doubts = (*document.doubts, doubt)
    return replace(document, node_columns=columns, roles=Choices(label="gender"), doubts=doubts)
