"""A zip of many graphs: in the TU format, or a file for each with a table of their labels."""

import re
from collections import Counter
from pathlib import PurePosixPath

from gnnviz.errors import GnnvizError
from gnnviz.loading import reading
from gnnviz.loading.document import Choices, Document, forgiven, items, listed
from gnnviz.loading.formats import archive, tu
from gnnviz.loading.formats.union import union
from gnnviz.loading.tables import graphtable
from gnnviz.loading.tables.grid import Grid
from gnnviz.loading.values import natural
from gnnviz.params import quoted
from gnnviz.storage import limits

_PROSE = re.compile(r"(readme|licen[cs]e|citation)\b.*|.*\.(md|pdf|png|jpe?g|py|ipynb|docx?)", re.I)
_MOST_TABLES_TRIED = 20
_TABLES = (".csv", ".tsv", ".txt", ".xlsx")


def read(
    data: bytes, table: bytes | None, table_name: str, choices: Choices, as_given: bool = False
) -> Document:
    """`table` holds the graphs' labels, if the zip does not. `as_given` can do without any."""
    files, notes = archive.files(data), list[str]()
    parts = {path: match for path in files if (match := tu.PART.fullmatch(path))}
    if any(match[2].lower() != "a" for match in parts.values()):
        if table is not None:
            raise GnnvizError("A TU collection has its labels inside. Remove the separate table.")
        return _tu(files, parts)
    prose = [path for path in files if _PROSE.fullmatch(PurePosixPath(path).name)]
    paths = sorted(files.keys() - prose, key=natural)
    if len(paths) < 2:
        raise GnnvizError(
            "This zip is neither an xlsx workbook nor a collection of several graphs. "
            "Unpack it, and load one file."
        )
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
    notes += [f"Not read: {listed(prose)}."] * bool(prose)
    return union(graphs, labels, notes)


def _tu(files: dict[str, bytes], parts: dict[str, re.Match[str]]) -> Document:
    if len(names := sorted({match[1].lower() for match in parts.values()})) > 1:
        raise GnnvizError(f"The zip holds several collections: {listed(names)}. Pack one alone.")
    texts = {}
    for path, match in parts.items():
        with reading.about(path):
            texts[match[2].lower()] = (
                reading.decoded(files[path], []) if files[path].strip() else ""
            )
    first = next(iter(parts.values()))
    return tu.read(texts, first.string[: first.start(2)].rpartition("/")[2])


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
        f"its file's name, such as {quoted(PurePosixPath(paths[0]).name)}, and its class."
    )


def _grid(data: bytes) -> Grid:
    opened = reading.opened(data, [])
    if isinstance(opened, Document):
        raise GnnvizError(f"This is {opened.format}. Give a table with a row for each graph.")
    return max(opened.values(), key=lambda grid: grid.height)
