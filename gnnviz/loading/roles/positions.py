"""Positions that a file keeps in ordinary node columns."""

from dataclasses import replace

import numpy as np

from gnnviz.loading.document import Document, named
from gnnviz.loading.formats.saved import Description
from gnnviz.loading.values import NotANumber, numbers, vectors
from gnnviz.params import quoted

_AXES = (
    (("x", "posx", "positionx", "xcoord", "xpos"), ("y", "posy", "positiony", "ycoord", "ypos")),
    (("longitude", "longitud", "lon", "lng", "long"), ("latitude", "latitud", "lat")),
    (("vizpositionx",), ("vizpositiony",)),
)


def with_positions(document: Document) -> Document:
    candidates = _candidates(document)
    if not candidates:
        return document
    used, found = candidates[0]
    if document.positions is not None:
        return replace(document, position_columns=used)
    notes = (*document.notes, f"Positions come from {' and '.join(map(quoted, used))}.")
    return replace(document, positions=found, position_columns=used, notes=notes)


def _candidates(document: Document) -> list[tuple[tuple[str, ...], np.ndarray]]:
    columns = document.node_columns
    if document.saved:
        columns = Description.loads(document.saved).usual("node", columns)
    found: list[tuple[tuple[str, ...], np.ndarray]] = []
    for across, up in _AXES:
        for pair in zip(named(columns, across), named(columns, up), strict=False):
            try:
                found.append((pair, np.column_stack([numbers(columns[n], True) for n in pair])))
            except NotANumber:
                continue
    for name in named(columns, ("pos", "position", "coordinates", "coords")):
        block = vectors(columns[name])
        if isinstance(block, np.ndarray) and block.shape[1] in (2, 3):
            found.append(((name,), block[:, :2].astype(float)))
    return found
