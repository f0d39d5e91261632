"""How much a file may hold."""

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


def check(what: str, count: int, line: int | None = None) -> None:
    if count > LIMITS[what]:
        raise refusal(what, line)


def refusal(what: str, line: int | None = None) -> GnnvizError:
    where = f"Line {line}: the graph" if line else "The graph"
    return GnnvizError(
        f"{where} is past the limit of {LIMITS[what]:,} {what}. Load a smaller or simpler one."
    )
