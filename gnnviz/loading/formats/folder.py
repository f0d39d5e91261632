"""A folder or a zip: an OGB data set, a collection, or the parts of one graph, told by name."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from gnnviz.errors import GnnvizError, about
from gnnviz.loading import reading
from gnnviz.loading.document import Choices, Document, Doubt, listed
from gnnviz.loading.formats import archive, collection, ogb, tu
from gnnviz.loading.formats.arrays import edges, masks, names
from gnnviz.loading.formats.arrays import reading as arrays
from gnnviz.loading.roles.positions import with_positions
from gnnviz.loading.tables import nodetable, sheets
from gnnviz.loading.tables.grid import Grid
from gnnviz.loading.values import NotANumber, is_number, numbers
from gnnviz.params import quoted
from gnnviz.storage import limits

_PROSE = re.compile(r"(readme|licen[cs]e|citation)\b.*|.*\.(md|pdf|png|jpe?g|py|ipynb|docx?)", re.I)
_OF_NODES = (names.NODES, names.FEATURES, names.CLASSES)
_MOST_PARTS = 120  # the splits of a hundred folds, and the rest


def read(
    data: bytes, table: bytes | None, table_name: str, choices: Choices, as_given: bool = False
) -> Document:
    """`table` has a row for each graph of a collection, or else for each node."""
    files = archive.files(data)
    prose = [path for path in files if _PROSE.fullmatch(PurePosixPath(path).name)]
    files = {path: content for path, content in files.items() if path not in prose}
    if not files:
        raise GnnvizError("There is no graph file in it. Choose another folder or zip.")
    notes = [f"Not read: {listed(prose)}."] * bool(prose)
    given = {} if table is None else {table_name or "The node table": table}
    if ogb.recognises(files):
        document = ogb.read(list(files), lambda path: _text(files, path))
        if document.graphs and given:
            raise GnnvizError("An OGB collection has its labels inside. Remove the separate table.")
        return _joined(document, _tables(given, notes), choices, [])
    if tu.recognises(files):
        if given:
            raise GnnvizError("A TU collection has its labels inside. Remove the separate table.")
        return _tu(files)
    if _is_one_graph(files, table):
        return _one_graph(files, given, choices, notes)
    return collection.read(files, table, table_name, choices, notes, as_given)


def _text(files: dict[str, bytes], path: str) -> str:
    with about(path):
        return reading.decoded(files[path], []) if files[path].strip() else ""


def _tu(files: dict[str, bytes]) -> Document:
    parts = {path: match for path in files if (match := tu.PART.fullmatch(path))}
    if len(found := sorted({match[1].lower() for match in parts.values()})) > 1:
        raise GnnvizError(f"The zip holds several collections: {listed(found)}. Pack one alone.")
    texts = {match[2].lower(): _text(files, path) for path, match in parts.items()}
    first = next(iter(parts.values()))
    return tu.read(texts, first.string[: first.start(2)].rpartition("/")[2])


def _stem(path: str) -> str:
    return PurePosixPath(path.removesuffix(".gz")).stem


def _role(path: str) -> str | None:
    """The ending may say it too, as in cora.cites and cora.content."""
    return names.role(PurePosixPath(path).suffix[1:]) or names.role(_stem(path))


def _is_one_graph(files: dict[str, bytes], table: bytes | None) -> bool:
    roles = {path: _role(path) for path in files}
    graphs = [path for path in files if roles[path] == names.EDGES]
    unnamed = [path for path in files if roles[path] is None]
    if len(graphs) + len(unnamed) <= 1:
        return True
    if len(files) > _MOST_PARTS or len(graphs) > 1:
        return False
    if not graphs:
        return sorted(_stem(path).lower() for path in unnamed) == ["dst", "src"]
    labels = [table] if table else [files[path] for path in files if roles[path] == names.CLASSES]
    return not any(collection.names_files(content, graphs + unnamed) for content in labels)


def _one_graph(
    files: dict[str, bytes], given: dict[str, bytes], choices: Choices, notes: list[str]
) -> Document:
    found, others = _arrays(files)
    by_role = defaultdict(list)
    for path in others:
        by_role[_role(path)].append(path)
    unnamed, of_nodes = by_role.pop(None, []), [p for r in _OF_NODES for p in by_role.pop(r, [])]
    split = {_stem(path): path for part in names.PARTS for path in by_role.pop(part, [])}
    tables: dict[str, Grid] = {}
    if not by_role[names.EDGES] and edges.choose(arrays.usable(found)) is not None:
        document, lists = arrays.read(arrays.NUMPY, found), {}
    else:
        candidates = by_role.pop(names.EDGES) or unnamed
        if len(candidates) != 1:
            raise GnnvizError(
                f"None of {listed(list(files))} is named like a graph's edges. Add edges.csv, "
                "edge_index.npy or the like, or give the file that holds them such a name."
            )
        document = _graph(path := candidates.pop(), files[path], choices, notes)
        notes.append(f"The edges come from {quoted(path)}.")
        lists = masks.among(found := arrays.usable(found))
        for name in [name for name in found if name not in lists]:
            if names.role(name) in _OF_NODES or (len(found) == 1 and not of_nodes):
                with about(name):
                    tables[name] = arrays.grid_of(found[name])
            else:
                by_role[None].append(name)
    if len(unnamed) == 1 and not (of_nodes or tables or document.node_columns):
        of_nodes.append(unnamed.pop())
    tables = _tables({path: files[path] for path in of_nodes} | given, notes) | tables
    document = _joined(document, tables, choices, notes)
    lists |= {name: _listed(files, path) for name, path in split.items()}
    if lists:
        own = masks.read(lists, _numbers(document), "node")
        document = replace(document, masks={**document.masks, **own})
    if rest := [*unnamed, *(path for paths in by_role.values() for path in paths)]:
        said = f"Not read: {listed(rest)}. To use a file, name it nodes, features or labels."
        document = replace(document, doubts=(*document.doubts, Doubt(said)))
    return document


def _arrays(files: dict[str, bytes]) -> tuple[dict[str, Any], list[str]]:
    """The arrays of all files by name, and the other files. A split that recurs gives folds."""
    found, others, size = defaultdict(list), [], 0
    for path, content in sorted(files.items()):
        with about(path):
            unpacked = arrays.unpacked(content)
        if unpacked is None:
            others.append(path)
            continue
        for name, values in unpacked[1].items():
            limits.check("values", size := size + np.size(values))
            lone = len(unpacked[1]) == 1 and not names.role(name)
            found[_stem(path) if lone else name].append(values)
    for name, copies in found.items():
        alike = len({np.shape(copy) for copy in copies}) == 1 and np.ndim(copies[0]) == 1
        if len(copies) > 1 and not (alike and names.role(name) in names.PARTS):
            raise GnnvizError(f"Several files hold an array {quoted(name)}. Keep one of them.")
    return {name: np.stack(c) if c[1:] else c[0] for name, c in found.items()}, others


def _graph(path: str, content: bytes, choices: Choices, notes: list[str]) -> Document:
    with about(path):
        found = reading.opened(content, notes)
        if isinstance(found, Document):
            return found
        return sheets.read(found, choices, notes, with_nodes=True)


def _tables(files: dict[str, bytes], notes: list[str]) -> dict[str, Grid]:
    tables: dict[str, Grid] = {}
    for path, content in files.items():
        with about(path):
            found = reading.as_tables(reading.opened_beside(content, notes), "node")
        tables |= {f"{path} {name}".strip(): grid for name, grid in found.items()}
    return tables


def _joined(
    document: Document, tables: dict[str, Grid], choices: Choices, notes: list[str]
) -> Document:
    document = replace(document, notes=(*dict.fromkeys(notes), *document.notes))
    for name, grid in tables.items():
        with about(name):
            document = nodetable.join(document, grid, choices, name)
    return with_positions(document)


def _numbers(document: Document) -> np.ndarray:
    if not all(name.isdecimal() and len(name) < 16 for name in document.ids):
        raise GnnvizError(
            "A split in files of its own needs numbered nodes. Number them, or give the node "
            "table a column 'split'."
        )
    return np.array(list(map(int, document.ids)))


def _listed(files: dict[str, bytes], path: str) -> np.ndarray:
    """A part of the split, as a column of nodes or of truth values."""
    cells = re.split(r"[\s,;]+", _text(files, path).strip())
    try:
        return numbers(cells[not is_number(cells[0]) :])
    except NotANumber:
        raise GnnvizError(f"{path}: give one node's number a line, and nothing else.") from None
