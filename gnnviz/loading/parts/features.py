"""A document's node columns as a matrix of features."""

from collections import defaultdict

import numpy as np
from scipy import sparse

from gnnviz.datasets.task import UNLABELLED
from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Matrix
from gnnviz.loading import Choices, Document
from gnnviz.loading.document import Column, find_column, listed, named, plain
from gnnviz.loading.formats.saved import EDGE_LABELS, Description
from gnnviz.loading.parts.labels import CLASS_NAMES, DETECTED, DRAWING, cells_of, repeats
from gnnviz.loading.values import NotANumber, is_number, numbers, vectors
from gnnviz.params import quoted
from gnnviz.storage import limits

_MOST_CATEGORIES = 100
_LARGE = 10  # numbers past this saturate a freshly initialised layer
_SIZES = {"size", "width", "height", "radius", "shape", "z"}
_BONDS = ("kind", "bond", "bondtype", "order", "attribute")  # edge labels, in a collection
_REMARKS = {
    "used": "Features come from {}.",
    "categories": "Each category of {} is a feature of its own.",
    "filled": "Missing values in {} were replaced by the column's mean.",
    "scaled": "Scaled {} to mean 0 and variance 1.",
    "class": "Not features, since they give the class away: {}.",
    "drawing": "Not features, since they identify or draw nodes: {}.",
    "constant": "Not features, since they never vary: {}.",
    "text": "Not features, since they are free text: {}.",
}


def build(
    document: Document,
    choices: Choices,
    label: str | None,
    targets: np.ndarray,
    taken: set[str | None],
    saved: Description | None,
    notes: list[str],
    as_given: bool = False,
) -> tuple[Matrix | None, tuple[str, ...]]:
    """The features, if any, and the columns that gave them. `taken` ones have another role."""
    columns, chosen = document.node_columns, choices.features is not None
    remarks: dict[str, list[str]] = defaultdict(list)
    if choices.features is None:
        names = [name for name in columns if name not in taken and name != label]
        remarks["drawing"] = [n for n in names if _draws(n, document)]
        barred = {*remarks["drawing"], *document.position_columns}
        names = [name for name in names if name not in barred]
    else:
        names = [
            name if name in columns else find_column(name, columns, "a feature")
            for name in choices.features
        ]
    blocks = []
    for name in dict.fromkeys(names):
        if name == label:
            remarks["class"].append(name)
            continue
        own = saved if name == "features" else None
        block = vectors(columns[name], own.feature_count if own else None)
        if own and block is None:
            raise GnnvizError(
                "The column 'features' is damaged. Mend it, or choose other features."
            )
        if block is not None:
            block, steps = _filled(_as_saved(block, own))
        elif not chosen and label and _reveals(name, columns[name], targets):
            steps = ["class"]
        else:
            block, steps = _encode(columns[name], name, document.decimal_comma, chosen, notes)
        if block is not None and block.shape[1]:
            blocks.append(block)
            steps.append("used")
        for step in steps:
            remarks[step].append(name)
    notes += [remark.format(listed(remarks[k])) for k, remark in _REMARKS.items() if remarks[k]]
    if not blocks:
        return None, ()
    features = _joined(blocks)
    doubles = as_given and document.roles.features and features.dtype == np.float64
    with np.errstate(over="ignore"):
        features = features.astype(
            saved.feature_type if saved else float if doubles else np.float32
        )
    if not np.isfinite(features.data if sparse.issparse(features) else features).all():
        raise GnnvizError("Some features are too large to compute with. Scale them down.")
    return features, tuple(remarks["used"])


def edge_labels(
    document: Document, choices: Choices, notes: list[str]
) -> tuple[np.ndarray | None, tuple[str, ...]]:
    """[edges as listed, channels], and the columns that gave them."""
    columns, wanted = document.edge_columns, choices.edge_labels
    if wanted is None:
        wanted = tuple(named(columns, (plain(EDGE_LABELS), *_BONDS * bool(document.graphs))))
    found = dict.fromkeys(find_column(name, columns, "an edge label") for name in wanted)
    names = tuple(name for name in found if name != choices.edge_class)
    blocks = []
    for name in names:
        block = vectors(columns[name])
        if block is None:
            block = _encode(columns[name], name, document.decimal_comma, True, notes)[0]
        if block is None or block.shape[1] > limits.MOST_EDGE_LABELS:
            raise GnnvizError(
                f"{quoted(name)} would give more than {limits.MOST_EDGE_LABELS} numbers for each "
                "edge. Choose a column with fewer different values."
            )
        limits.check("values", block.shape[0] * block.shape[1])
        blocks.append(_filled(sparse.csr_array(block).toarray())[0])
    if names:
        notes.append(f"Edge labels come from {listed(names)}.")
    return np.hstack(blocks).astype(float) if blocks else None, names


def _draws(name: str, document: Document) -> bool:
    key = plain(name)
    if key in ("r", "g", "b"):
        return {"r", "g", "b"} <= set(map(plain, document.node_columns))
    # A height is a feature in a table of people, and a box's in a drawing.
    drawn = document.positions is not None or document.format == "DOT"
    return bool(DRAWING.fullmatch(key)) or key in ("name", "label") or (drawn and key in _SIZES)


def _reveals(name: str, column: Column, targets: np.ndarray) -> bool:
    """Whether the column is the class under other names, as class_id is beside class."""
    labelled = np.flatnonzero(targets != UNLABELLED)
    for nodes in (labelled[:: len(labelled) // 100 + 1], labelled):  # most fail on a few nodes
        cells, classes = cells_of([column[node] for node in nodes]), targets[nodes].tolist()
        kinds = len(set(classes))
        if not len(set(zip(cells, classes, strict=True))) == len(set(cells)) == kinds:
            return False
    suspect = plain(name) in CLASS_NAMES or bool(DETECTED.search(plain(name)))
    return kinds > 1 and (suspect or len(labelled) >= 3 * kinds)


def _encode(
    column: Column, name: str, decimal_comma: bool, chosen: bool, notes: list[str]
) -> tuple[Matrix | None, list[str]]:
    """A column of single values as features, or None; and what was done or why not."""
    try:
        values = numbers(column, decimal_comma)
    except NotANumber as error:
        cells = cells_of(column)
        kinds = sorted(set(cells) - {""})
        mostly_numbers = 2 * sum(map(is_number, kinds)) > len(kinds)
        if mostly_numbers:
            reading = "was read as categories" if chosen else "is not a feature"
            notes.append(f"{quoted(name)} {reading}, since {quoted(cells[error.row])} {error}.")
        if not chosen:
            if mostly_numbers:
                return None, []
            if len(kinds) > _MOST_CATEGORIES or (len(kinds) > 1 and not repeats(cells)):
                return None, ["text"]
            if len(set(cells)) == 1:
                return None, ["constant"]
        index = {kind: place for place, kind in enumerate(kinds)}
        places = [index[cell] for cell in cells if cell]
        starts = np.cumsum([0, *map(bool, cells)])
        shape = (len(cells), len(kinds))
        return sparse.csr_array((np.ones(len(places)), places, starts), shape), ["categories"]
    known = values[np.isfinite(values)]
    if not chosen and (not len(known) or known.min() == known.max()):
        return None, ["constant"]
    block, steps = _filled(values[:, None])
    if (largest := np.abs(block).max()) > _LARGE:
        block = block / largest
        block = (block - block.mean()) / (block.std() or 1)
        steps.append("scaled")
    return block, steps


def _as_saved(block: Matrix, saved: Description | None) -> Matrix:
    if saved and not saved.sparse_features and isinstance(block, sparse.csr_array):
        limits.check("values", block.shape[0] * block.shape[1])
        return block.toarray()
    return block


def _filled(block: Matrix) -> tuple[Matrix, list[str]]:
    if not isinstance(block, np.ndarray) or (known := np.isfinite(block)).all():
        return block, []
    means = np.where(known, block, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    return np.where(known, block, means), ["filled"]


def _joined(blocks: list[Matrix]) -> Matrix:
    if len(blocks) == 1:
        return blocks[0]
    if all(isinstance(block, np.ndarray) for block in blocks):
        return np.hstack(blocks)
    joined = sparse.hstack([sparse.csr_array(block) for block in blocks], format="csr")
    return joined.toarray() if joined.shape[1] <= 32 else joined
