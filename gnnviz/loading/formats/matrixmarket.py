"""Matrix Market, through SciPy, once the declared size is known to be within the limits."""

import io
import re
from dataclasses import replace

from scipy import sparse

from gnnviz.errors import GnnvizError
from gnnviz.loading.document import Document, broken
from gnnviz.loading.tables.adjacency import from_matrix
from gnnviz.storage import limits

_SIZE = re.compile(r"\s*+(.*)")
_SYMMETRIES = ("general", "symmetric", "skew-symmetric")


def read(content: str) -> Document:
    from scipy.io import mmread  # slow to import, and seldom needed

    start = content.index("%")
    banner_line = content.count("\n", 0, start) + 1
    banner = content[start : start + 200].partition("\n")[0].lower().split()[-3:]
    storage, kind, symmetry = ["", "", *banner][-3:]
    if storage not in ("coordinate", "array") or kind == "complex" or symmetry not in _SYMMETRIES:
        raise broken(
            banner_line,
            "the banner must describe a real matrix, "
            "as in '%%MatrixMarket matrix coordinate real general'.",
        )
    body = re.sub(r"(?m)^[ \t]*%.*", "", content).replace(",", ".")
    head = _SIZE.match(body)
    assert head
    size, line = head[1].split(), body.count("\n", 0, head.start(1)) + 1
    coordinate = storage == "coordinate"
    if len(size) != 2 + coordinate or not all(part.isdecimal() for part in size):
        wanted = "rows, columns and entries" if coordinate else "rows and columns"
        raise broken(line, f"expected the numbers of {wanted}.")
    rows, columns, *entries = (int(part[:18]) for part in size)
    limits.check("nodes", rows if rows == columns else rows + columns, line)
    limits.check(
        "edges" if coordinate else "values", entries[0] if entries else rows * columns, line
    )
    if symmetry != "general" and rows != columns:
        raise broken(line, "a symmetric matrix must be square.")

    # SciPy reads the leading digits of "1x" without complaint, and ignores surplus values.
    width = 1 if not coordinate else 2 if kind == "pattern" else 3
    number = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
    entry = r"[ \t]++".join([r"\d++", r"\d++", number][:width] if coordinate else [number])
    odd = re.compile(rf"\n(?![ \t]*+(?:{entry}[ \t]*+)?$)", re.MULTILINE | re.ASCII)
    if found := odd.search(body, head.end()):
        wanted = ("one number", "a row and a column", "a row, a column and a value")[width - 1]
        raise broken(body.count("\n", 0, found.end()) + 1, f"expected {wanted}.")

    # A stored triangle stays as it is, so that a file that lists both is not counted twice.
    triangle = coordinate and symmetry == "symmetric"
    words = storage, "pattern" if width == 2 else "real", "general" if triangle else symmetry
    lines = ["%%MatrixMarket matrix " + " ".join(words), *["%"] * (line - 2), " ".join(size)]
    cleaned = "\n".join(lines) + body[head.end() :].replace("+", "") + "\n"
    try:
        matrix = mmread(io.BytesIO(cleaned.encode()))
    except (ValueError, OverflowError) as error:
        raise GnnvizError(
            f"{str(error).rstrip('.')}. The entries must fit the size on line {line}."
        ) from None
    document = from_matrix("Matrix Market", sparse.coo_array(matrix), first=1)
    if symmetry == "symmetric":
        document = replace(document, directed=False, notes=())
    return replace(document, edge_columns={}) if kind == "pattern" else document
