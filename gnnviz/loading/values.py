"""Cells as text, numbers and vectors."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from gnnviz.loading.document import Column
from gnnviz.storage import limits

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "?", "<na>"})
MISSING |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}  # a spreadsheet's errors
_NO_NUMBER = MISSING | {"none", "-", "–", "—", "."}
_TRUTH = {"true": 1.0, "false": 0.0}

_COMMA_GROUPS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+),\d+([eE][-+]?\d+)?")
_POINT_GROUPS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+")
_SPACE_GROUPS = re.compile(r"(?<=\d)[\s'’](?=\d{3}(?!\d))")
_WHOLE = re.compile(r"(-?\d+)[.,]0+")
_SCIENTIFIC = re.compile(r"-?\d(\.\d+)?(e\+(0\d|1[0-4])|E\+0\d)")  # Excel rounds longer ones
_BETWEEN = re.compile(r"[\d.][,;| ]+[-\d.]")
_TO_SPACES = str.maketrans("[](){},;|", " " * 9)
# What Python prints around the numbers.
_CALL = re.compile(r"(?:tensor|array|np\.\w+)(?=\()|,\s*(?:dtype|device|grad_fn)=[^)]*")
_FULL_WIDTH = re.compile("[０-９Ａ-Ｚａ-ｚ]+")
_ENTRY = re.compile(r"\d{1,9}=")


class NotANumber(ValueError):
    """The first cell of a column that is no number, and why."""

    def __init__(self, row: int, reason: str = "is not a number") -> None:
        super().__init__(reason)
        self.row = row


def text(value: Any) -> str:
    """A cell as a person reads it: a stored 2.0 is "2", and a missing value is empty."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, float | np.floating):
        return "" if math.isnan(value) else str(value).removesuffix(".0")
    return "" if value is None else str(value)


def whole(name: str) -> str:
    """The name of a whole number without its ".0", or the exponent that R and NumPy give it."""
    if "+" in name and _SCIENTIFIC.fullmatch(name) and float(name).is_integer():
        return str(int(float(name)))
    match = _WHOLE.fullmatch(name)
    return match[1] if match else name


def seen(name: str) -> str:
    """One spelling for names that look the same on screen."""
    if name.isascii():
        return name
    if _FULL_WIDTH.fullmatch(name):
        return unicodedata.normalize("NFKC", name)
    return unicodedata.normalize("NFC", name).replace("\xa0", " ")


def loosely(name: str) -> str:
    """Equal for names that were probably meant to be equal."""
    return whole(unicodedata.normalize("NFKC", name).strip().casefold()).removesuffix(".")


def lookalikes(names: Iterable[str]) -> list[tuple[str, str]]:
    """Pairs of different names that were probably meant to be equal."""
    first: dict[str, str] = {}
    pairs = ((first.setdefault(loosely(name).replace(" ", ""), name), name) for name in names)
    return [(one, other) for one, other in pairs if one != other]


def natural(name: str) -> tuple[float, list[str]]:
    """Numbers by value, then text with "Group 2" before "Group 10"."""
    value = float(name) if re.fullmatch(r"-?\d+(\.\d+)?", name) else np.inf
    return value, [re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold()), name]


def is_number(cell: str) -> bool:
    try:
        return math.isfinite(_number(cell, decimal_comma=True))
    except ValueError:
        return False


def numbers(column: Column, decimal_comma: bool = False) -> np.ndarray:
    """Floats, NaN where missing. One column keeps to one meaning of the comma."""
    try:
        values = np.asarray(column, dtype=float)
        if values.ndim == 1:
            return values
    except (ValueError, TypeError, OverflowError):
        pass
    if is_block(column):
        raise NotANumber(0, "is a list, not one number")
    cells = [cell if type(cell) is str else text(cell) for cell in column]
    spelling = {cell: _tidy(cell) for cell in dict.fromkeys(cells)}
    grouped = {cell for cell, tidy in spelling.items() if _COMMA_GROUPS.fullmatch(tidy)}
    decimal = {cell for cell, tidy in spelling.items() if _DECIMAL_COMMA.fullmatch(tidy)}
    if decimal - grouped:
        decimal_comma = True
    elif grouped - decimal or (grouped and any("." in cell for cell in spelling)):
        decimal_comma = False
    elif grouped and not decimal_comma:
        row = next(row for row, cell in enumerate(cells) if cell in grouped)
        raise NotANumber(row, "is ambiguous: its comma may mark decimals or thousands")
    parsed = {}
    for cell, tidy in spelling.items():
        if decimal_comma and decimal and _POINT_GROUPS.fullmatch(tidy):
            tidy = tidy.replace(".", "")
        try:
            parsed[cell] = _number(tidy, decimal_comma)
        except ValueError:
            raise NotANumber(cells.index(cell)) from None
    return np.fromiter(map(parsed.__getitem__, cells), float, len(cells))


def _tidy(cell: str) -> str:
    return _SPACE_GROUPS.sub("", cell.strip().replace("−", "-").replace("．", "."))


def _number(cell: str, decimal_comma: bool) -> float:
    cell = _tidy(cell).lower()
    if cell in _NO_NUMBER:
        return math.nan
    if decimal_comma and _DECIMAL_COMMA.fullmatch(cell):
        return float(cell.replace(".", "").replace(",", "."))
    if _COMMA_GROUPS.fullmatch(cell):
        return float(cell.replace(",", ""))
    return _TRUTH[cell] if cell in _TRUTH else float(cell)


def is_block(column: Column) -> bool:
    """Whether the column is already a matrix with a row for each node."""
    return getattr(column, "ndim", 1) == 2


def vectors(column: Column, width: int | None = None) -> np.ndarray | sparse.csr_array | None:
    """The matrix of a column of lists, or of cells such as "0.5, 2, 1" or "3=1 17=0.5"."""
    if is_block(column):
        return column
    first = next((cell for cell in column if not isinstance(cell, str | None) or cell), None)
    try:
        if isinstance(first, str) and _ENTRY.match(first):
            return _sparse_rows(column, width)
        if isinstance(first, list) or (isinstance(first, str) and _are_lists(first, column[:100])):
            return _listed_rows(column)
    except (ValueError, TypeError, AttributeError, OverflowError):
        return None
    return None


def _are_lists(first: str, cells: Sequence[Any]) -> bool:
    """Without brackets, only where a list cannot be one number, such as 1,5 or 1 200."""
    listed = (cell for cell in map(text, cells) if _BETWEEN.search(cell))
    return first.startswith(("[", "(")) or not all(map(is_number, listed))


def _listed_rows(column: Sequence[Any]) -> np.ndarray | sparse.csr_array:
    rows = {}
    for node, cell in enumerate(column):
        if isinstance(cell, str):
            cell = _CALL.sub("", cell) if ")" in cell else cell
            cell = [] if cell.lower() in MISSING else cell.translate(_TO_SPACES).split()
        if isinstance(cell, Real):
            raise ValueError
        if cell:
            rows[node] = np.array(cell, dtype=float)
    lengths = np.zeros(len(column), int)
    lengths[list(rows)] = list(map(len, rows.values()))
    flat, width = np.concatenate(list(rows.values())), int(lengths.max())
    if len(flat) == width * len(rows):
        limits.check("values", len(column) * width)
        filled = np.full((len(column), width), np.nan)
        filled[list(rows)] = flat.reshape(-1, width)
        return filled
    # Lists of different lengths are the places of a row's ones.
    if flat.ndim > 1 or not np.all((flat >= 0) & (flat < limits.LIMITS["nodes"]) & (flat % 1 == 0)):
        raise ValueError
    owners = np.arange(len(column)).repeat(lengths)
    shape = (len(column), int(flat.max()) + 1)
    return sparse.csr_array((np.ones(len(flat)), (owners, flat.astype(int))), shape).sign()


def _sparse_rows(column: Sequence[Any], width: int | None) -> sparse.csr_array:
    cells = [cell or "" for cell in column]
    starts = np.cumsum([0] + [cell.count("=") for cell in cells])
    entries = np.array(" ".join(cells).replace("=", " ").split(), dtype=float)
    places, values = entries.reshape(starts[-1], 2).T
    if not np.all((places >= 0) & (places < limits.LIMITS["nodes"])):
        raise ValueError
    shape = (len(cells), max(width or 0, int(places.max()) + 1))
    matrix = sparse.csr_array((values.copy(), places.astype(np.int64), starts), shape=shape)
    matrix.sum_duplicates()
    return matrix
