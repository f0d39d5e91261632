"""Word vectors as text, as GloVe, word2vec and fastText write them: a word, then its numbers."""

import csv
import re
from collections.abc import Collection, Iterable
from itertools import chain, islice, product

import numpy as np

from gnnviz.errors import GnnvizError
from gnnviz.params import quoted

MOST_WIDTH = 4_096
_MOST_TITLE_LINES = 20
_HEADERS = ("word", "words", "token", "term", "0")
_SEPARATORS = "\t; ,"
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.I)


def read(lines: Iterable[str], wanted: Collection[str]) -> dict[str, np.ndarray]:
    """The wanted words' vectors. Other lines are only glanced at, since files run to gigabytes."""
    found: dict[str, np.ndarray] = {}
    rest = iter(lines)
    top = list(islice(rest, _MOST_TITLE_LINES))
    first, (separator, width) = _first_row(top)
    for number, line in enumerate(chain(top, rest), start=1):
        line = line.strip(" \t\r\n")
        if separator == " ":
            line = line.replace("\t", " ", 1)
        if not (line.startswith('"') or line.partition(separator)[0].strip(" ") in wanted):
            continue
        word, *cells = _cells(line, separator) or [""]
        cells = [cell.replace("−", "-") for cell in cells]
        numeric = sum(1 for cell in cells if _NUMBER.fullmatch(cell))
        is_title = number < first and (not numeric or _is_header(word, cells))
        # The largest GloVe file has a few words with spaces inside.
        longer_word = len(cells) > width and not _NUMBER.fullmatch(cells[-width - 1])
        if word not in wanted or is_title or longer_word or (number < first and len(cells) == 1):
            continue
        if (len(cells), numeric) != (width, width):
            raise GnnvizError(
                f"Line {number}: {quoted(word)} is not followed by {width} numbers, as on line "
                f"{first}. Mend or remove one of them."
            )
        found.setdefault(word, np.array([cell.replace(",", ".") for cell in cells], dtype=float))
    return found


def _first_row(top: list[str]) -> tuple[int, tuple[str, int]]:
    """Its number, its separator and its count of numbers. Titles and headers come before it."""
    for (number, line), separator in product(enumerate(top, start=1), _SEPARATORS):
        spaced = line.replace("\t", " ", 1) if separator == " " else line
        word, *cells = _cells(spaced.replace("−", "-"), separator) or [""]
        if len(cells) > 1 and all(map(_NUMBER.fullmatch, cells)) and not _is_header(word, cells):
            if len(cells) > MOST_WIDTH:
                raise GnnvizError(f"The vectors are past the limit of {MOST_WIDTH:,} numbers.")
            return number, (separator, len(cells))
    raise GnnvizError(
        "No line has a word and then its numbers. Give an unpacked UTF-8 text file, such as "
        "glove.6B.300d.txt."
    )


def _is_header(word: str, cells: list[str]) -> bool:
    counts = ([str(first + n) for n in range(len(cells))] for first in (0, 1))
    return word.lower() in _HEADERS and cells in counts


def _cells(line: str, separator: str) -> list[str]:
    quoting = separator in ";," and '"' in line and len(line) < csv.field_size_limit()
    cells = next(csv.reader([line], delimiter=separator)) if quoting else line.split(separator)
    return [cell for cell in (cell.strip(" \r\n") for cell in cells) if cell]
