"""The classes, or the numbers to predict, in the column that has that role."""

from collections.abc import Sequence

import numpy as np

from gnnviz.datasets.features import communities
from gnnviz.datasets.task import UNLABELLED
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Graph
from gnnviz.loading.document import listed
from gnnviz.loading.formats.saved import Description
from gnnviz.loading.profile import Profile, hot_classes
from gnnviz.loading.roles.target import NO_CLASS
from gnnviz.loading.values import lookalikes, natural, text
from gnnviz.params import counted, quoted
from gnnviz.storage.limits import MOST_CLASSES

NOT_GIVEN = (
    "No column gives classes, so they are communities detected by Louvain's method: "
    "a pattern in the edges, not ground truth."
)


def values_to_predict(column: Profile, item: str, notes: list[str]) -> np.ndarray:
    values = column.numbers
    if values is None or not len(column.levels):
        fault = column.fault or "there are none"
        raise GnnvizError(f"Regression needs numbers, but {fault} in {quoted(column.name)}.")
    notes.append(f"{quoted(column.name)} holds numbers to predict, so the task is a regression.")
    if gaps := int((~np.isfinite(values)).sum()):
        notes.append(f"Left {counted(gaps, item)} without a value.")
    return np.where(np.isfinite(values), values, np.nan)


def detected(graph: Graph, notes: list[str]) -> tuple[np.ndarray, tuple[str, ...]]:
    notes.append(NOT_GIVEN)
    targets, names = communities(graph)
    if len(names) == 1:
        notes.append("The whole graph is one community, so there is nothing to learn yet.")
    return targets, names


def classes(
    column: Profile, item: str, one_hot: Sequence[str], saved: Description | None, notes: list[str]
) -> tuple[np.ndarray, tuple[str, ...]]:
    """`one_hot` names the classes of a block's columns."""
    name = column.name
    if (block := column.block) is not None and not (saved and saved.classes):
        column = Profile(name, hot_classes(block, one_hot))
        if (abs(block) > 0).sum() > sum(map(bool, column.cells)):
            raise GnnvizError(
                f"{quoted(name)} holds several values for one {item}. Several classes or targets "
                "at once (multi-label) are not supported. Choose another class column with "
                "--label, or --label '' for communities."
            )
    known = saved.classes if saved and column.key in ("", "class", "edgeclass") else {}
    cells = list(map(text, column.column)) if known else column.cells
    kinds = [*known, *sorted(set(cells) - {"", *known}, key=natural)]
    if not known:
        kinds = _without_marks(kinds)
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
        marks = sorted({text(column.column[n]).strip() for n in np.flatnonzero(targets < 0)} - {""})
        reason = f", counting those marked {listed(marks)}" if marks else ""
        notes.append(f"Left {counted(unlabelled, item)} without a class{reason}.")
    if alike := lookalikes(kinds):
        notes.append(f"Classes that are spelled almost alike were kept apart: {listed(alike[0])}.")
    return targets, tuple(known.get(kind, kind) for kind in kinds)


def _without_marks(kinds: list[str]) -> list[str]:
    """Beside two classes or more, "unknown" and a lone -1 stand for none."""
    rest = [kind for kind in kinds if kind.lower() not in NO_CLASS]
    if rest[:1] == ["-1"] and len(rest) > 2 and all(kind.isdecimal() for kind in rest[1:]):
        rest = rest[1:]
    return rest if len(rest) > 1 else kinds
