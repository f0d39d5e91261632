"""Text that holds only numbers, as the files of the TU and OGB layouts do."""

import io
import re
from contextlib import suppress

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import broken
from gnnviz.params import counted, quoted
from gnnviz.storage import limits

_SEPARATORS = str.maketrans(",;\t", "   ")
_EMPTY_CELL = re.compile(r'(?m)^(?=[,;\t])|(?<=[,;\t])(?=[,;\t]|$)|""')


def number_table(
    text: str, name: str, width: int | None = None, integers: bool = False, gaps: bool = False
) -> np.ndarray:
    """[lines, width]. With `gaps`, an empty cell or "nan" is NaN."""
    text = (_EMPTY_CELL.sub("nan", text) if gaps else text).translate(_SEPARATORS)
    first = re.search(r"\S.*", text)
    if not first:
        return np.zeros((0, width or 1), dtype=np.int64 if integers else float)
    width = width or len(first[0].split())
    limits.check("values", width * text.count("\n"))

    def parsed(part: str) -> np.ndarray | None:
        with suppress(ValueError):
            table = np.loadtxt(io.BytesIO(part.encode()), ndmin=2, comments=None)
            if table.shape[1] == width and (np.isfinite(table) | (gaps & np.isnan(table))).all():
                return None if integers and ((table % 1) + (abs(table) > 1e9)).any() else table
        return None

    if len(first[0].split()) == width and (table := parsed(text)) is not None:
        return table.astype(np.int64) if integers else table
    lines = text.split("\n")
    low, high = 0, len(lines)
    while high - low > 1:  # the first faulty line, by halving
        middle = (low + high) // 2
        part = "\n".join(lines[low:middle])
        low, high = (low, middle) if part.strip() and parsed(part) is None else (middle, high)
    wanted = counted(width, "whole number" if integers else "number")
    cause = f"{quoted(' '.join(lines[low].split()))} is not {wanted}. Mend or remove it."
    raise GnnvizError(f"{name}: {broken(low + 1, cause)}")
