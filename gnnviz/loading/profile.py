"""What a column holds, worked out once for all who ask."""

from collections.abc import Mapping, Sequence

import numpy as np
from propcache.api import cached_property
from scipy import sparse

from gnnviz.graphs.graph import Matrix
from gnnviz.loading.document import Column, plain
from gnnviz.loading.values import MISSING, NotANumber, is_block, numbers, seen, text, vectors, whole
from gnnviz.params import quoted

Profiles = dict[str, "Profile"]

_MARKS = dict.fromkeys(("yes", "y", "t", "x"), 1.0) | dict.fromkeys(("no", "n", "f"), 0.0)


class Profile:
    def __init__(self, name: str, column: Column, decimal_comma: bool = False) -> None:
        self.name, self.key, self.column = name, plain(name), column
        self.decimal_comma, self.fault = decimal_comma, ""

    @cached_property
    def numbers(self) -> np.ndarray | None:
        """Or None, and then `fault` says why."""
        if is_block(self.column):
            self.fault = "a list is not one number"
            return None
        try:
            return numbers(self.column, self.decimal_comma)
        except NotANumber as error:
            self.fault = f"{quoted(self.column[error.row])} {error}"
            return None

    @cached_property
    def block(self) -> Matrix | None:
        """[items, values], if each item has several."""
        return vectors(self.column) if self.numbers is None else None

    @cached_property
    def levels(self) -> np.ndarray:
        """Its different numbers, in order."""
        if self.numbers is None:
            return np.zeros(0)
        return np.unique(self.numbers[np.isfinite(self.numbers)])

    @cached_property
    def is_whole(self) -> bool:
        return len(self.levels) > 0 and not (self.levels % 1).any()

    @cached_property
    def is_flag(self) -> bool:
        return 0 < len(self.levels) < 3 and set(self.levels.tolist()) <= {0, 1}

    @cached_property
    def marks(self) -> np.ndarray | None:
        """1 for yes, 0 for no and NaN for neither, if it holds nothing else."""
        if self.is_flag:
            return self.numbers
        words = self.numbers is None and {kind.lower() for kind in self.kinds}
        if not words or not words <= _MARKS.keys():
            return None
        return np.array([_MARKS.get(cell.lower(), np.nan) for cell in self.cells])

    @cached_property
    def counts_items(self) -> bool:
        """Whether these are the numbers of the rows, in some order."""
        return self.is_whole and len(self.levels) == len(self.codes) == np.ptp(self.levels) + 1

    @cached_property
    def cells(self) -> list[str]:
        return [] if is_block(self.column) else cells_of(self.column)

    @cached_property
    def kinds(self) -> set[str]:
        return set(self.cells) - {""}

    @cached_property
    def repeats(self) -> bool:
        return repeats(self.cells)

    @cached_property
    def codes(self) -> np.ndarray:
        """[items]: the rank of each value, or -1 where there is none."""
        if len(self.levels) and self.numbers is not None:
            return np.where(np.isfinite(self.numbers), self.levels.searchsorted(self.numbers), -1)
        index = {kind: place for place, kind in enumerate(sorted(self.kinds))}
        return np.array([index.get(cell, -1) for cell in self.cells], dtype=int)


def profiles(columns: Mapping[str, Column], decimal_comma: bool) -> Profiles:
    return {name: Profile(name, column, decimal_comma) for name, column in columns.items()}


def hot_classes(block: Matrix, names: Sequence[str] = ()) -> list[str | None]:
    """The class of each one-hot row, or None where a row has no one or several."""
    rows = sparse.csr_array(block == 1)
    names = names or list(map(str, range(rows.shape[1])))
    single = np.diff(rows.indptr) == 1
    return [
        names[rows.indices[at]] if one else None
        for at, one in zip(rows.indptr, single, strict=False)
    ]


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
