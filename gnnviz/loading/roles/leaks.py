"""Features that give the answer away."""

import numpy as np
from scipy import sparse

from gnnviz.graphs.graph import Matrix
from gnnviz.loading.document import plain
from gnnviz.loading.profile import Profile, Profiles
from gnnviz.loading.roles.target import same_classes
from gnnviz.loading.tables import headings

_ENOUGH = 20  # labelled items; among fewer, a feature may fit the classes by chance


def copies(columns: Profiles, target: Profile) -> list[str]:
    """The columns that are the class under other names, or one-hot."""
    labelled = target.codes >= 0
    sizes = np.bincount(target.codes[labelled])
    if len(sizes) < 2:
        return []
    plenty = labelled.sum() >= 3 * len(sizes)
    found, marks = [], {}
    for name, column in columns.items():
        key = plain(name)
        suspect = (
            key in headings.CLASSES or headings.DETECTED.search(key) or key.startswith(target.key)
        )
        if not (plenty or suspect) or column.block is not None:
            continue
        if abs((len(column.levels) or len(column.kinds)) - len(sizes)) < 2 and same_classes(
            column, target
        ):
            found.append(name)
        elif column.is_flag and (marked := _marked(column.numbers[:, None], target, sizes)):  # type: ignore[index]
            marks[name] = marked
            found += [name] * bool(suspect)
    # pandas may drop the first class's column.
    return (
        [*dict.fromkeys([*found, *marks])]
        if len(set().union(*marks.values())) >= len(sizes) - 1
        else found
    )


def gives_away(column: Profile, target: Profile, regression: bool) -> bool:
    """Whether the target can be read off this one column."""
    labelled = target.codes >= 0
    classes = target.codes[labelled]
    sizes = np.bincount(classes)
    if len(sizes) < 2 or len(classes) - sizes.max() < _ENOUGH / 4 or len(classes) < _ENOUGH:
        return False
    if column.block is not None:
        return not regression and len(_marked(column.block, target, sizes)) >= len(sizes) - 1
    if regression:
        if column.numbers is None or target.numbers is None:
            return False
        pairs = np.array([column.numbers, target.numbers])
        pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
        varies = pairs.shape[1] >= _ENOUGH and np.ptp(pairs, axis=1).all()
        return bool(varies and abs(np.corrcoef(pairs)[0, 1]) > 0.999)
    values = column.codes[labelled]
    order = np.lexsort((classes, values))
    new_value, new_class = np.diff(values[order]) != 0, np.diff(classes[order]) != 0
    if (new_class & ~new_value).any():
        return False
    # Each value has one class. That means something if values recur, or if thresholds part them.
    ranges = len(column.levels) > 0 and new_class.sum() < len(sizes) <= len(classes) / 5
    return bool(ranges or 5 * (new_value.sum() + 1) <= len(classes))


def _marked(block: Matrix, target: Profile, sizes: np.ndarray) -> set[int]:
    """The classes for which some column of the block is non-zero in just their rows."""
    rows = np.flatnonzero(target.codes >= 0)
    members = sparse.csr_array(
        (np.ones(len(rows)), (target.codes[rows], rows)), (len(sizes), block.shape[0])
    )
    counts = sparse.coo_array(members @ (block != 0))
    exact = (counts.data == sizes[counts.row]) & (counts.data == counts.sum(axis=0)[counts.col])
    return set(counts.row[exact].tolist())
