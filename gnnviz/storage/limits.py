"""How much a file may hold."""

import numpy as np

from gnnviz.errors import GnnvizError

LIMITS = {
    "nodes": 500_000,
    "edges": 5_000_000,
    "columns": 20_000,
    "values": 50_000_000,
    "bytes when unpacked": 512 * 2**20,
    "files": 50_000,
    "levels of nesting": 64,
}
MOST_FOLDS = 100
MOST_CLASSES = 1000
MOST_EDGE_LABELS = 100  # numbers for each edge
_NO_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


def check(what: str, count: int, line: int | None = None) -> None:
    if count > LIMITS[what]:
        raise refusal(what, line)


def check_json(text: str) -> None:
    """Its nesting, before it is parsed."""
    if text.count("[") + text.count("{") > LIMITS["levels of nesting"]:
        unescaped = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"")
        codes = np.frombuffer(unescaped.translate(None, _NO_STRUCTURE), np.uint8)
        quotes = codes == ord('"')
        brackets = codes[~(quotes | np.logical_xor.accumulate(quotes))]  # outside the strings
        steps = np.where(np.isin(brackets, list(b"[{")), np.int8(1), np.int8(-1))
        check("levels of nesting", int(steps.cumsum(dtype=np.int32).max(initial=0)))


def refusal(what: str, line: int | None = None) -> GnnvizError:
    where = f"Line {line}: the graph" if line else "The graph"
    return GnnvizError(
        f"{where} is past the limit of {LIMITS[what]:,} {what}. Load a smaller or simpler one."
    )
