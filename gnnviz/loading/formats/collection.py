"""A zip of many graphs: a file for each, with a table of their labels."""

import re
from collections import Counter
from pathlib import PurePosixPath

from gnnviz.errors import GnnvizError
from gnnviz.loading import reading
from gnnviz.loading.document import Choices, Document, forgiven, items
from gnnviz.loading.formats.union import union
from gnnviz.loading.tables import graphtable
from gnnviz.loading.tables.grid import Grid
from gnnviz.loading.values import natural
from gnnviz.params import quoted
from gnnviz.storage import limits

_MOST_TABLES_TRIED = 20
_TABLES = (".csv", ".tsv", ".txt", ".xlsx")


def read(
    files: dict[str, bytes],
    table: bytes | None,
    table_name: str,
    choices: Choices,
    notes: list[str],
    as_given: bool,
) -> Document:
    """`table` holds the graphs' labels, if the zip does not. `as_given` can do without any."""
    paths = sorted(files, key=natural)
    grid = None
    if table is None:
        with forgiven(as_given, "the targets", notes):
            table_name, grid = _find_table(files, paths)
            paths.remove(table_name)
    else:
        with reading.about(table_name):
            grid = _grid(table)
    with reading.about(table_name):
        labels = items("graph", paths, {}) if grid is None else graphtable.join(paths, grid)
    graphs, nodes, edges = [], 0, 0
    for path in paths:
        graphs.append(reading.read(files[path], path, choices=choices))
        limits.check("nodes", nodes := nodes + len(graphs[-1].ids))
        limits.check("edges", edges := edges + len(graphs[-1].sources))
    notes += [f"The graphs' labels come from {quoted(table_name)}."] * (grid is not None)
    return union(graphs, labels, notes)


def names_files(table: bytes, paths: list[str]) -> bool:
    try:
        return 2 * graphtable.matches(paths, _grid(table), by_number=False) > len(paths)
    except GnnvizError:
        return False


def _find_table(files: dict[str, bytes], paths: list[str]) -> tuple[str, Grid]:
    """The table that names most of the other files. Files named unlike the rest are tried first."""
    shapes = {path: re.sub(r"\d+", "0", path) for path in paths}
    alike = Counter(shapes.values()) + Counter(PurePosixPath(path).suffix for path in paths)

    def rank(path: str) -> tuple[bool, int]:
        hinted = re.search("label|class|target|meta", PurePosixPath(path).name, re.I)
        return not hinted, alike[shapes[path]] + alike[PurePosixPath(path).suffix]

    for path in sorted(paths, key=rank)[:_MOST_TABLES_TRIED]:
        others = [other for other in paths if other != path]
        try:
            grid = _grid(files[path])
        except GnnvizError as error:
            if rank(path)[0] or PurePosixPath(path).suffix.lower() not in _TABLES:
                continue
            raise GnnvizError(f"{path[-100:]}: {error}") from None
        # Numbered nodes would match numbered files by chance, so numbers need a telling name.
        if 2 * graphtable.matches(others, grid, by_number=not rank(path)[0]) >= len(others):
            return path, grid
    raise GnnvizError(
        "No table in the zip names its graph files. Add labels.csv, with a row for each graph: "
        f"its file's name, such as {quoted(PurePosixPath(paths[0]).name)}, and its class. "
        "If the files are the parts of one graph, name one edges, and the others nodes, features "
        "or labels."
    )


def _grid(data: bytes) -> Grid:
    tables = reading.as_tables(reading.opened(data, []), "graph")
    return max(tables.values(), key=lambda grid: grid.height)
