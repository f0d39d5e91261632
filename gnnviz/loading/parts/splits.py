"""A document's split: the one that it states, or else a new one."""

import numpy as np

from gnnviz.datasets.task import UNLABELLED, Split, folds, stratified_split
from gnnviz.loading import Document
from gnnviz.loading.document import listed, named, plain
from gnnviz.loading.formats.saved import Description
from gnnviz.loading.parts.labels import PARTS, cells_of, is_split
from gnnviz.loading.values import NotANumber, is_block, numbers
from gnnviz.params import counted, quoted


def build(
    document: Document,
    targets: np.ndarray,
    seed: int,
    saved: Description | None,
    notes: list[str],
    as_given: bool,
) -> tuple[tuple[Split, ...], list[str]]:
    """A split for each fold, and the columns that speak of one."""
    item, labelled = document.item, targets != UNLABELLED
    parts, used = (_from_masks if document.masks else _from_columns)(document, notes)
    parts = np.atleast_2d(parts)  # [folds, items]
    if as_given and not labelled.any():
        return (_split(parts[0], labelled),), used
    untrained = ~(labelled & (parts == 0)).any(axis=1, keepdims=True)
    rest = untrained & labelled & (parts < 0)
    if rest.any() and (as_given or (document.masks and (parts >= 0).any())):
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
            return tuple(_split(fold, labelled) for fold in parts), used
    if used:
        notes.append(f"Ignored {listed(used)}, which marks no {item} with a class for training.")
    if item == "graph":
        notes.append(f"The graphs were dealt into folds for cross-validation, with seed {seed}.")
        return folds(targets, seed), used
    notes.append(
        f"Each class was split 60:20:20 into training, validation and test, with seed {seed}."
    )
    if single := int((np.bincount(targets[labelled]) == 1).sum()):
        notes.append(f"Classes of one {item}, here {single:,}, are only in the training set.")
    return (stratified_split(targets, 0.6, 0.2, seed),), used


def _split(part: np.ndarray, labelled: np.ndarray) -> Split:
    return Split(*(np.flatnonzero(labelled & (part == place)) for place in range(3)))


def _from_masks(document: Document, notes: list[str]) -> tuple[np.ndarray, list[str]]:
    masks = sorted(document.masks.values(), key=lambda mask: mask.part)
    if (np.sum([mask.marks for mask in masks], axis=0) > 1).any():
        kind = document.item.capitalize()
        notes.append(f"{kind}s that two masks mark belong to the earlier part of the split.")
    parts = np.select([mask.marks for mask in masks], [mask.part for mask in masks], -1)
    return parts.T, list(document.masks)


def _from_columns(document: Document, notes: list[str]) -> tuple[np.ndarray, list[str]]:
    columns = document.node_columns
    part = np.full(len(document.ids), -1)
    for name in named(
        columns, ("split", "edgesplit", "set", "subset", "partition", "mask", "role", "fold")
    ):
        cells = [] if is_block(columns[name]) else cells_of(columns[name])
        kinds = set(cells) - {""}
        if kinds and (plain(name) == "split" or is_split(kinds)):
            if odd := sorted(kind for kind in kinds if kind.lower() not in PARTS):
                notes.append(f"Not train, validation or test, in {quoted(name)}: {listed(odd)}.")
            return np.array([PARTS.get(cell.lower(), -1) for cell in cells]), [name]
    used = []
    for name, column in columns.items():
        place = PARTS.get(plain(name).removeprefix("is").removesuffix("mask"))
        if place is None:
            continue
        try:
            marks = np.nan_to_num(numbers(column))
        except NotANumber:
            continue
        if np.isin(marks, (0, 1)).all():
            if (part[marks == 1] >= 0).any():
                notes.append("Nodes that two masks mark belong to the earlier part of the split.")
            part[(marks == 1) & ((part < 0) | (part > place))] = place
            used.append(name)
    return part, used
