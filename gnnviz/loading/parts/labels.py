"""A document's classes, or its numbers to predict."""

import re
from collections.abc import Sequence

import numpy as np

from gnnviz.datasets.features import communities
from gnnviz.datasets.task import UNLABELLED
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.loading import NONE, Choices, Document
from gnnviz.loading.document import Column, find_column, listed, named, plain
from gnnviz.loading.formats.saved import Description
from gnnviz.loading.values import (
    MISSING,
    NotANumber,
    is_block,
    is_number,
    loosely,
    natural,
    numbers,
    seen,
    text,
    whole,
)
from gnnviz.params import counted, quoted

MOST_CLASSES = 1000
_MOST_GRADES = 12  # more different fractions than this are measurements, not classes
CLASS_NAMES = (
    *("class", "classname", "classlabel", "classid", "y", "target", "groundtruth", "gt", "clase"),
    *("classe", "klasse", "category", "club", "faction", "team", "party", "subject", "group"),
    *("community", "cluster", "block", "partition", "modularityclass"),
)
DETECTED = re.compile("louvain|leiden|modularity|communit|cluster")
DRAWING = re.compile(
    r"(fill|font|border|background|label)?colou?r|viz.*|graphics.*|labelgraphics.*|selected|suid"
    r"|sharedname|font(name|size)|style|fixedsize|penwidth|peripheries|url|href|tooltip|image"
    r"|index|([fv]|gnnviz)[xy]|hidden|timeset|unnamed\d+|id|nodeid"
)
NOT_GIVEN = (
    "No column gives classes, so they are communities detected by Louvain's method: "
    "a pattern in the edges, not ground truth."
)

_SAVED = ("class", "edgeclass")
PARTS = dict.fromkeys(("train", "training"), 0) | dict.fromkeys(("test", "testing"), 2)
PARTS |= dict.fromkeys(("validation", "val", "valid", "validate", "dev"), 1)


def repeats(cells: Sequence[str]) -> bool:
    """Whether the values recur, as categories do and names do not."""
    filled = [cell for cell in cells if cell]
    return len(set(filled)) <= min(max(2, len(filled) / 2), len(filled) - 1)


def cells_of(column: Column) -> list[str]:
    """Text, empty where missing, with 1.0 and 1 spelled alike."""
    cells = [text(cell) for cell in (column.tolist() if isinstance(column, np.ndarray) else column)]
    spelling = {
        c: "" if c.strip().lower() in MISSING else whole(seen(c.strip())) for c in set(cells)
    }
    return list(map(spelling.__getitem__, cells))


def class_column(document: Document, choices: Choices, saved: Description | None) -> str | None:
    """The class column; NONE for communities; None for a saved graph without classes."""
    columns = document.node_columns
    if choices.label is not None:
        return choices.label and find_column(choices.label, columns, "the class")
    if saved:
        return next(iter(named(columns, ("class",))), NONE if saved.detected else None)
    ranked = []
    for name, column in columns.items():
        key = plain(name)
        if is_block(column) or name in document.position_columns or DRAWING.fullmatch(key):
            continue
        first = next((cell for cell in column if cell is not None), None)
        hinted = key in CLASS_NAMES or key in ("label", "value") or DETECTED.search(key)
        if isinstance(first, list) or not (hinted or not is_number(text(first))):
            continue
        cells = cells_of(column)
        kinds = set(cells) - {""}
        if not 2 <= len(kinds) <= MOST_CLASSES or is_split(kinds) or key == "shape":
            continue
        counts = all(kind.lstrip("-").isdecimal() and len(kind) < 10 for kind in kinds)
        if all(map(is_number, kinds)) and not counts and key not in CLASS_NAMES:
            continue
        if key in CLASS_NAMES and not any(is_number(k) and "." in k for k in kinds):
            ranked.append((CLASS_NAMES.index(key), name))
        elif not repeats(cells) or len(kinds) > 50 or key == "name":
            continue
        elif key == "label":
            ranked.append((CLASS_NAMES.index("category") - 1, name))
        elif not any(map(is_number, kinds)) or (hinted and key != "value"):
            ranked.append((len(CLASS_NAMES) + bool(hinted), name))
        elif hinted and counts and len(kinds) > np.ptp([float(kind) for kind in kinds]):
            # "value" is a class in Newman's files and a size in others. Codes have no gaps.
            ranked.append((len(CLASS_NAMES) + 2, name))
    return min(ranked, key=lambda entry: entry[0])[1] if ranked else NONE


def values_to_predict(
    document: Document,
    name: str | None,
    choices: Choices,
    saved: Description | None,
    notes: list[str],
) -> np.ndarray | None:
    """The class column's numbers, if the task is a regression."""
    wanted = choices.regression
    if wanted is None and saved and plain(name or "") in _SAVED:
        wanted = saved.regression
    if wanted and not name:
        raise GnnvizError("Regression needs a column of numbers. Choose one as the class column.")
    if wanted is False or not name or is_block(column := document.node_columns[name]):
        return None
    try:
        values = numbers(column, document.decimal_comma)
    except NotANumber as error:
        if not wanted:
            return None
        raise GnnvizError(
            f"Regression needs numbers, but {quoted(column[error.row])} in {quoted(name)} {error}."
        ) from None
    known = np.unique(values[np.isfinite(values)])
    if not len(known) or not (wanted or (len(known) > _MOST_GRADES and (known % 1).any())):
        return None
    notes.append(f"{quoted(name)} holds numbers to predict, so the task is a regression.")
    if gaps := int((~np.isfinite(values)).sum()):
        notes.append(f"Left {counted(gaps, document.item)} without a value.")
    return np.where(np.isfinite(values), values, np.nan)


def classes(
    document: Document, graph: Graph, name: str | None, saved: Description | None, notes: list[str]
) -> tuple[np.ndarray, tuple[str, ...]]:
    if name == NONE:
        notes.append(NOT_GIVEN)
        targets, names = communities(graph)
        if len(names) == 1:
            notes.append("The whole graph is one community, so there is nothing to learn yet.")
        return targets, names
    column = document.node_columns[name] if name else [None] * len(document.ids)
    if is_block(column):
        raise GnnvizError(
            f"{quoted(name)} holds several values a {document.item}. Choose another class column."
        )
    known = saved.classes if saved and plain(name or "class") in _SAVED else {}
    cells = list(map(text, column)) if known else cells_of(column)
    kinds = [*known, *sorted(set(cells) - {"", *known}, key=natural)]
    if len(kinds) > max(MOST_CLASSES, len(known)):
        raise GnnvizError(
            f"{quoted(name)} has {len(kinds):,} different values, past the limit of "
            f"{MOST_CLASSES:,} classes. Choose another class column."
        )
    index = {kind: place for place, kind in enumerate(kinds)}
    targets = np.array([index.get(cell, UNLABELLED) for cell in cells], dtype=np.int64)
    if name:
        notes.append(f"Classes come from {quoted(name)}.")
    if unlabelled := int((targets == UNLABELLED).sum()):
        marks = sorted({text(column[n]).strip() for n in np.flatnonzero(targets < 0)} - {""})
        reason = f", counting those marked {listed(marks)}" if marks else ""
        notes.append(f"Left {counted(unlabelled, document.item)} without a class{reason}.")
    if len(set(map(loosely, kinds))) < len(kinds):
        notes.append("Some classes differ only in letter case or a full stop, and were kept apart.")
    return targets, tuple(known.get(kind, kind) for kind in kinds)


def is_split(kinds: set[str]) -> bool:
    words = {kind.lower() for kind in kinds} - {"", "none", "unlabelled", "unlabeled"}
    return bool(words) and words <= PARTS.keys()
