"""CSV that a spreadsheet opens as it is meant."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

# A spreadsheet runs a cell that starts with one of these, or hides the apostrophe.
_RUNS = ("=", "+", "-", "@", "\t", "\r", "'")


def written(rows: Iterable[Sequence[Any]], guarded: tuple[str, ...] = _RUNS) -> bytes:
    """Text that starts with one of `guarded` gets an apostrophe before it."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(guarded) else cell for cell in row]
        for row in rows
    )
    # The byte-order mark tells Excel that the text is UTF-8.
    return out.getvalue().encode("utf-8-sig")
