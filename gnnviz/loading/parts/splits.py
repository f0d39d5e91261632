"""A document's split: the one that it states, or else a new one."""

from collections.abc import Iterable

import numpy as np

from gnnviz.datasets.task import UNLABELLED, Split, folds, stratified_split
from gnnviz.errors import GnnvizError
from gnnviz.loading import Document
from gnnviz.loading.document import Mask, listed
from gnnviz.loading.formats.saved import Description
from gnnviz.loading.profile import Profile
from gnnviz.loading.tables.headings import PARTS, part_marked
from gnnviz.params import counted, quoted


def build(
    document: Document,
    columns: list[Profile],
    targets: np.ndarray,
    seed: int,
    saved: Description | None,
    notes: list[str],
    as_given: bool,
) -> tuple[Split, ...]:
    """A split for each fold, from the document's masks or from these columns."""
    item, labelled = document.item, targets != UNLABELLED
    if columns:
        parts = _from_columns(columns, item, notes)
    else:
        parts = _from_masks(document.masks.values(), len(targets), item, notes)
    used = [column.name for column in columns] or list(document.masks)
    marked = bool(document.masks) or any(column.marks is not None for column in columns)
    parts = np.atleast_2d(parts)  # [folds, items]
    if as_given and not labelled.any():
        return (_split(parts[0], labelled),)
    untrained = ~(labelled & (parts == 0)).any(axis=1, keepdims=True)
    rest = untrained & labelled & (parts < 0)
    if rest.any() and (as_given or (marked and (parts >= 0).any())):
        others = "other " * bool((parts >= 0).any())
        notes.append(
            f"No {item} is marked for training, so all {others}labelled ones count as such."
        )
        parts = np.where(rest, 0, parts)
    part = parts[0]
    if as_given or (saved and item != "graph") or (labelled & (part == 0)).any():
        if used:
            many = f", with {len(parts)} folds" * (len(parts) > 1)
            notes.append(f"The split comes from {listed(used)}{many}.")
        if dropped := int((~labelled & (part >= 0)).sum()):
            notes.append(f"Left {counted(dropped, item)} without a class out of the split.")
        if not saved and (left := int((labelled & (part < 0)).sum())):
            notes.append(f"The split leaves out {counted(left, item)} with a class.")
        # A saved graph without classes has an empty split, until communities are asked for.
        if not saved or (part >= 0).any() or saved.classes or not labelled.any():
            return tuple(_split(fold, labelled) for fold in parts)
    if used:
        notes.append(f"Ignored {listed(used)}, which marks no {item} with a class for training.")
    if item == "graph":
        notes.append(f"The graphs were dealt into folds for cross-validation, with seed {seed}.")
        return folds(targets, seed)
    notes.append(
        f"Each class was split 60:20:20 into training, validation and test, with seed {seed}."
    )
    if single := int((np.bincount(targets[labelled]) == 1).sum()):
        notes.append(f"Classes of one {item}, here {single:,}, are only in the training set.")
    return (stratified_split(targets, 0.6, 0.2, seed),)


def _split(part: np.ndarray, labelled: np.ndarray) -> Split:
    return Split(*(np.flatnonzero(labelled & (part == place)) for place in range(3)))


def _from_masks(given: Iterable[Mask], count: int, item: str, notes: list[str]) -> np.ndarray:
    if not (masks := sorted(given, key=lambda mask: mask.part)):
        return np.full(count, -1)
    if (np.sum([mask.marks for mask in masks], axis=0) > 1).any():
        kind = item.capitalize()
        notes.append(f"{kind}s that two masks mark belong to the earlier part of the split.")
    return np.select([mask.marks for mask in masks], [mask.part for mask in masks], -1).T


def _from_columns(columns: list[Profile], item: str, notes: list[str]) -> np.ndarray:
    masks = []
    for column in columns:
        name, place = quoted(column.name), part_marked(column.name)
        if column.block is not None:
            raise GnnvizError(f"{name} holds several values for one {item}. Choose another split.")
        if column.marks is None or (place is None and column.key == "split"):
            words = PARTS | ({"0": 0, "1": 1, "2": 2} if column.kinds == {"0", "1", "2"} else {})
            if odd := sorted(kind for kind in column.kinds if kind.lower() not in words):
                notes.append(f"Not train, validation or test, in {name}: {listed(odd)}.")
            return np.array([words.get(cell.lower(), -1) for cell in column.cells])
        masks.append(Mask(place or 0, column.marks == 1))
        if not place and len(columns) == 1:
            notes.append(f"Only {name} marks a part, so the other {item}s are the test set.")
            masks.append(Mask(2, column.marks == 0))
    return _from_masks(masks, len(masks[0].marks), item, notes)
