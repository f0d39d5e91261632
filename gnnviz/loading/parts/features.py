"""The columns that are features or edge labels, as a matrix."""

from collections import defaultdict

import numpy as np
from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.graphs.graph import Matrix
from gnnviz.loading.document import listed
from gnnviz.loading.formats.saved import Description
from gnnviz.loading.profile import Profile
from gnnviz.loading.roles.assign import Roles
from gnnviz.loading.values import is_number, vectors
from gnnviz.params import quoted
from gnnviz.storage import limits

_LARGE = 10  # numbers past this saturate a freshly initialised layer
_REMARKS = {
    "used": "Features come from {}.",
    "categories": "Each category of {} is a feature of its own.",
    "filled": "Missing values in {} were replaced by the column's mean.",
    "scaled": "Scaled {} to mean 0 and variance 1.",
}


def build(
    roles: Roles, saved: Description | None, doubles: bool, notes: list[str]
) -> Matrix | None:
    """With `doubles`, features that have double precision keep it."""
    remarks: dict[str, list[str]] = defaultdict(list)
    blocks = []
    for name in roles.choices.features or ():
        if saved and name == "features":
            if (own := vectors(roles.nodes[name].column, saved.feature_count)) is None:
                raise GnnvizError(
                    "The column 'features' is damaged. Mend it, or choose other features."
                )
            block, steps = _filled(_as_saved(own, saved))
        else:
            block, steps = _encode(roles.nodes[name], notes)
        if block.shape[1]:
            blocks.append(block)
            steps.append("used")
        for step in steps:
            remarks[step].append(name)
    notes += [remark.format(listed(remarks[k])) for k, remark in _REMARKS.items() if remarks[k]]
    if not blocks:
        return None
    features = _joined(blocks)
    usual = float if doubles and features.dtype == np.float64 else np.float32
    with np.errstate(over="ignore"):
        features = features.astype(saved.feature_type if saved else usual)
    if not np.isfinite(features.data if sparse.issparse(features) else features).all():
        raise GnnvizError("Some features are too large to compute with. Scale them down.")
    return features


def edge_labels(roles: Roles, notes: list[str]) -> np.ndarray | None:
    """[edges as listed, channels]"""
    blocks = []
    for name in (names := roles.choices.edge_labels or ()):
        block = _encode(roles.edges[name], notes, name == roles.choices.relation)[0]
        if block.shape[1] > limits.MOST_EDGE_LABELS:
            raise GnnvizError(
                f"{quoted(name)} would give more than {limits.MOST_EDGE_LABELS} numbers for each "
                "edge. Choose a column with fewer different values."
            )
        limits.check("values", block.shape[0] * block.shape[1])
        blocks.append(sparse.csr_array(block).toarray())
    if names:
        notes.append(f"Edge features come from {listed(names)}.")
    return np.hstack(blocks).astype(float) if blocks else None


def _encode(column: Profile, notes: list[str], codes: bool = False) -> tuple[Matrix, list[str]]:
    """And what was done to it. With `codes`, numbers are categories too."""
    if column.block is not None:
        return _filled(column.block)
    if codes or column.numbers is None:
        kinds, known = column.kinds, column.codes >= 0
        if not codes and 2 * sum(map(is_number, kinds)) > len(kinds):
            notes.append(f"{quoted(column.name)} was read as categories, since {column.fault}.")
        entries = np.ones(known.sum()), column.codes[known], np.append(0, known.cumsum())
        return sparse.csr_array(entries, (len(known), column.codes.max(initial=-1) + 1)), [
            "categories"
        ]
    block, steps = _filled(column.numbers[:, None])
    if (largest := np.abs(block).max(initial=0)) > _LARGE:
        block = block / largest
        block = (block - block.mean()) / (block.std() or 1)
        steps.append("scaled")
    return block, steps


def _as_saved(block: Matrix, saved: Description) -> Matrix:
    if not saved.sparse_features and isinstance(block, sparse.csr_array):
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
